package dev.balboa.examples;

import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.valueAndGrad;

import dev.balboa.Rng;
import dev.balboa.ValueAndGrad;
import dev.balboa.data.Batches;
import dev.balboa.layers.Gru;
import dev.balboa.layers.Layer;
import dev.balboa.layers.Linear;
import dev.balboa.layers.Sequential;
import dev.balboa.nn.Adam;
import dev.balboa.nn.Gradients;
import dev.balboa.nn.Optimizer;
import dev.balboa.nn.OptimizerState;
import dev.balboa.nn.Schedules;
import dev.balboa.plot.Progress;
import java.io.IOException;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Trains a recurrent network that reads each handwritten digit row by row, from the top. */
@Command(name = "rnn", description = "Train a recurrent network on digits read row by row.")
final class Rnn implements Callable<Integer> {
  private static final int BATCH = 64;
  private static final double LEARNING_RATE = 0.01;

  @Spec CommandSpec command;

  @Option(
      names = "--steps",
      paramLabel = "N",
      description = "How many batches to train on (default: ${DEFAULT-VALUE}).")
  int steps = 1000;

  @Option(
      names = "--hidden",
      paramLabel = "N",
      description = "The size of the network's state (default: ${DEFAULT-VALUE}).")
  int hidden = 64;

  @Override
  public Integer call() throws IOException {
    if (steps < 1 || hidden < 1) {
      throw new ParameterException(
          command.commandLine(), "--steps and --hidden must be 1 or more.");
    }
    DigitsData all = DigitsData.load();
    DigitsData test = all.heldOutFifth();
    double accuracy = test.accuracy(train(all.otherFourFifths()));
    command.commandLine().getOut().printf(Locale.ROOT, "test accuracy %.3f%n", accuracy);
    return 0;
  }

  private Layer train(DigitsData data) {
    Rng random = rng(0);
    Layer network =
        Sequential.of(
            images -> images.squeeze(-1),
            Gru.of(random, 8, hidden),
            states -> states.get(":, -1"),
            Linear.of(random, hidden, 10));
    Optimizer adam = Adam.of(Schedules.cosine(LEARNING_RATE, 0, steps));
    Batches<DigitsData> batches = Batches.of(data, BATCH).shuffled(0);
    OptimizerState<Layer> state = adam.init(network);
    try (Progress progress = Progress.of(steps)) {
      for (int step = 0; step < steps; step++) {
        state =
            scope(
                state,
                s -> {
                  ValueAndGrad<Layer> loss = valueAndGrad(batches.next()::loss, s.params());
                  progress.step("loss", loss.value().item());
                  return adam.update(s, Gradients.clipByGlobalNorm(loss.grad(), 1));
                });
      }
    }
    return state.params();
  }
}
