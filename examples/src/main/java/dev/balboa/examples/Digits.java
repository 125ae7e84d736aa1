package dev.balboa.examples;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.trace;
import static dev.balboa.DType.FLOAT32;

import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.data.Batches;
import dev.balboa.layers.Conv;
import dev.balboa.layers.Layer;
import dev.balboa.layers.Linear;
import dev.balboa.layers.Sequential;
import dev.balboa.nn.ConvOptions;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Optimizer;
import dev.balboa.nn.OptimizerState;
import dev.balboa.nn.Padding;
import dev.balboa.nn.Schedules;
import dev.balboa.nn.Sgd;
import dev.balboa.plot.Progress;
import dev.balboa.tensorflow.GraphFiles;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Trains a small convolutional network on handwritten digits, and exports it for TensorFlow. */
@Command(name = "digits", description = "Train a digit classifier and export it as digits.pb.")
final class Digits implements Callable<Integer> {
  private static final int STEPS = 1200;
  private static final int BATCH = 32;
  private static final double LEARNING_RATE = 0.05;

  @Spec CommandSpec command;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where to write digits.pb (default: here).")
  Path out = Path.of("");

  record Network(Layer features, Linear last) {
    static Network random(Rng random) {
      ConvOptions same = ConvOptions.of(Padding.SAME);
      Layer features =
          Sequential.of(
              Conv.of(random, 1, 16, same, 3, 3),
              Tensor::relu,
              Conv.of(random, 16, 32, same, 3, 3),
              Tensor::relu,
              x -> Nn.maxPool2d(x, 2).flatten(1, 3));
      return new Network(features, Linear.of(random, 4 * 4 * 32, 10));
    }

    Tensor logits(Tensor images) {
      return last.apply(features.apply(images));
    }
  }

  record Prediction(Tensor logits) {}

  @Override
  public Integer call() throws IOException {
    Files.createDirectories(out.toAbsolutePath());
    DigitsData all = DigitsData.load();
    DigitsData test = all.heldOutFifth();
    Network network = train(all.otherFourFifths());

    Traced<Tensor, Prediction> model =
        trace(
            images -> new Prediction(network.logits(images)),
            placeholder("images", FLOAT32, -1, 8, 8, 1));
    double accuracy = test.accuracy(images -> model.apply(images).logits());
    Path file = out.resolve("digits.pb");
    GraphFiles.write(model.graph(), file);

    PrintWriter console = command.commandLine().getOut();
    console.printf("wrote %s: feed %s, fetch %s%n", file, model.inputNames(), model.outputNames());
    console.printf(Locale.ROOT, "test accuracy %.3f%n", accuracy);
    return 0;
  }

  static Network train(DigitsData data) {
    Optimizer sgd = Sgd.of(Schedules.cosine(LEARNING_RATE, 0, STEPS)).momentum(0.9);
    Batches<DigitsData> batches = Batches.of(data, BATCH).shuffled(0);
    OptimizerState<Network> state = sgd.init(Network.random(rng(0)));
    try (Progress progress = Progress.of(STEPS)) {
      for (int step = 0; step < STEPS; step++) {
        DigitsData batch = batches.next();
        state =
            scope(
                state,
                s -> sgd.update(s, grad(network -> batch.loss(network::logits), s.params())));
        progress.step();
      }
    }
    return state.params();
  }
}
