package dev.balboa.examples;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT64;

import dev.balboa.Balboa;
import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.Trees;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Padding;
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
  private static final double MOMENTUM = 0.9;

  @Spec CommandSpec command;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where to write digits.pb (default: here).")
  Path out = Path.of("");

  record Layer(Tensor weights, Tensor bias) {
    static Layer random(Rng random, Shape shape) {
      double inputs = (double) shape.numElements() / shape.size(-1);
      return new Layer(random.normal(0, Math.sqrt(2 / inputs), shape), zeros(shape.size(-1)));
    }

    Tensor convolve(Tensor images) {
      return Nn.conv2d(images, weights, Padding.SAME).add(bias).relu();
    }
  }

  record Network(Layer first, Layer second, Layer last) {
    static Network random(Rng random) {
      return new Network(
          Layer.random(random, Shape.of(3, 3, 1, 16)),
          Layer.random(random, Shape.of(3, 3, 16, 32)),
          Layer.random(random, Shape.of(4 * 4 * 32, 10)));
    }

    Tensor logits(Tensor images) {
      Tensor features = Nn.maxPool2d(second.convolve(first.convolve(images)), 2);
      return features.reshape(-1, 4 * 4 * 32).matmul(last.weights()).add(last.bias());
    }

    Tensor loss(DigitsData batch) {
      return logits(batch.images())
          .logSoftmax(1)
          .mul(batch.labels().oneHot(10))
          .sum(1)
          .mean()
          .neg();
    }
  }

  record Training(Network network, Network velocity) {
    Training step(DigitsData batch, double rate) {
      Network gradient = grad(n -> n.loss(batch), network);
      Network next = Trees.map((v, g) -> v.mul(MOMENTUM).add(g), velocity, gradient);
      return new Training(Trees.map((w, v) -> w.sub(v.mul(rate)), network, next), next);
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
    double accuracy = model.apply(test.images()).logits().argmax(1).eq(test.labels()).mean().item();
    Path file = out.resolve("digits.pb");
    GraphFiles.write(model.graph(), file);

    PrintWriter console = command.commandLine().getOut();
    console.printf("wrote %s: feed %s, fetch %s%n", file, model.inputNames(), model.outputNames());
    console.printf(Locale.ROOT, "test accuracy %.3f%n", accuracy);
    return 0;
  }

  static Network train(DigitsData data) {
    Rng random = rng(0);
    Network start = Network.random(random);
    Training state = new Training(start, Trees.map(Balboa::zerosLike, start));
    try (Progress progress = Progress.of(STEPS)) {
      for (int step = 0; step < STEPS; step++) {
        double rate = LEARNING_RATE * (STEPS - step) / STEPS;
        Tensor picks = random.random(BATCH).mul(data.labels().size(0)).cast(INT64);
        state = scope(state, s -> s.step(data.rows(picks), rate));
        progress.step();
      }
    }
    return state.network();
  }
}
