package dev.balboa.examples;

import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.scan;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.valueAndGrad;
import static dev.balboa.Balboa.zeros;

import dev.balboa.Rng;
import dev.balboa.Scanned;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.nn.Adam;
import dev.balboa.nn.Gradients;
import dev.balboa.nn.Initializers;
import dev.balboa.nn.Losses;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Optimizer;
import dev.balboa.nn.OptimizerState;
import dev.balboa.nn.Schedules;
import dev.balboa.plot.Progress;
import java.io.IOException;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Trains a recurrent network that reads each handwritten digit row by row, from the top. */
@Command(
    name = "rnn",
    description = "Train a recurrent network through scan, on digits read row by row.")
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

  record Network(Tensor fromRow, Tensor fromState, Tensor bias, Tensor toClass, Tensor classBias) {
    static Network random(Rng random, int hidden) {
      return new Network(
          Initializers.glorotUniform(random, 8, hidden),
          Initializers.glorotUniform(random, hidden, hidden),
          zeros(hidden),
          Initializers.glorotUniform(random, hidden, 10),
          zeros(10));
    }

    /** Gives the next state, and no further output. */
    Scanned<Tensor, @Nullable Void> read(Tensor state, Tensor row) {
      return new Scanned<>(Nn.linear(row, fromRow, bias).add(state.matmul(fromState)).tanh(), null);
    }

    Tensor logits(Tensor images) {
      Tensor rows = images.squeeze(-1).swapAxes(0, 1); // A scan runs along axis 0.
      Tensor last = scan(this::read, zeros(images.size(0), bias.size(0)), rows).state();
      return Nn.linear(last, toClass, classBias);
    }

    Tensor loss(DigitsData batch) {
      return Losses.crossEntropy(logits(batch.images()), batch.labels());
    }
  }

  @Override
  public Integer call() throws IOException {
    if (steps < 1 || hidden < 1) {
      throw new ParameterException(
          command.commandLine(), "--steps and --hidden must be 1 or more.");
    }
    DigitsData all = DigitsData.load();
    DigitsData test = all.heldOutFifth();
    Network network = train(all.otherFourFifths());

    double accuracy = network.logits(test.images()).argmax(1).eq(test.labels()).mean().item();
    command.commandLine().getOut().printf(Locale.ROOT, "test accuracy %.3f%n", accuracy);
    return 0;
  }

  private Network train(DigitsData data) {
    Rng random = rng(0);
    Optimizer adam = Adam.of(Schedules.cosine(LEARNING_RATE, 0, steps));
    OptimizerState<Network> state = adam.init(Network.random(random, hidden));
    try (Progress progress = Progress.of(steps)) {
      for (int step = 0; step < steps; step++) {
        state =
            scope(
                state,
                s -> {
                  DigitsData batch =
                      data.rows(random.integers(0, data.labels().size(0), Shape.of(BATCH)));
                  var loss = valueAndGrad((Network n) -> n.loss(batch), s.params());
                  progress.step("loss", loss.value().item());
                  return adam.update(s, Gradients.clipByGlobalNorm(loss.grad(), 1));
                });
      }
    }
    return state.params();
  }
}
