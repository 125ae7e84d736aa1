package dev.balboa.examples;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.zerosLike;

import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Trees;
import dev.balboa.data.Batches;
import dev.balboa.layers.Conv;
import dev.balboa.layers.Layer;
import dev.balboa.layers.Linear;
import dev.balboa.layers.Sequential;
import dev.balboa.nn.AdamW;
import dev.balboa.nn.ConvOptions;
import dev.balboa.nn.Initializers;
import dev.balboa.nn.Losses;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Optimizer;
import dev.balboa.nn.OptimizerState;
import dev.balboa.nn.Padding;
import dev.balboa.nn.Schedules;
import dev.balboa.plot.Progress;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Trains a convolutional network on MNIST, with the whole training step under {@code jit}. */
@Command(name = "mnist", description = "Train a convolutional network on MNIST's IDX files.")
final class Mnist implements Callable<Integer> {
  private static final int BATCH = 64;
  private static final int TEST_BATCH = 250;
  private static final double LEARNING_RATE = 0.003;

  @Spec CommandSpec command;

  @Parameters(
      paramLabel = "DIR",
      description =
          "The folder with train-images-idx3-ubyte, train-labels-idx1-ubyte, and the same two for"
              + " t10k, each plain or as .gz. Nothing is downloaded.")
  Path folder = Path.of("");

  @Option(
      names = "--epochs",
      paramLabel = "N",
      description = "How often to go through the training images (default: ${DEFAULT-VALUE}).")
  int epochs = 2;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Sets the first weights and the images' order (default: ${DEFAULT-VALUE}).")
  long seed = 0;

  /** Pooling before the relu gives the same values, for a quarter of its work. */
  private static Layer network(Rng random, Shape images, long classes) {
    ConvOptions same = ConvOptions.of(Padding.SAME);
    Layer halve = x -> Nn.maxPool2d(x, 2).relu();
    long cells = (images.size(1) / 4) * (images.size(2) / 4);
    Layer network =
        Sequential.of(
            x -> x.div(255).expandDims(-1),
            Conv.of(random, 1, 16, same, 5, 5),
            halve,
            Conv.of(random, 16, 32, same, 3, 3),
            halve,
            x -> x.flatten(1, 3),
            Linear.of(random, cells * 32, 128),
            Tensor::relu,
            Linear.of(random, 128, classes));
    // He's weights learn sooner than the layers' own, behind a relu.
    return Trees.map(
        x -> x.rank() == 1 ? zerosLike(x) : Initializers.heNormal(random, x.shape().toArray()),
        network);
  }

  private static double accuracy(Layer network, MnistData data) {
    double right = 0;
    for (MnistData batch : Batches.of(data, TEST_BATCH)) {
      right += scope(() -> network.apply(batch.images()).argmax(1).eq(batch.labels()).sum()).item();
    }
    return right / (double) data.count();
  }

  /** All that changes between steps. What a compiled function captures is a constant. */
  record Step(OptimizerState<Layer> state, MnistData batch) {
    OptimizerState<Layer> take(Optimizer optimizer) {
      return optimizer.update(
          state,
          grad(
              network -> Losses.crossEntropy(network.apply(batch.images()), batch.labels()),
              state.params()));
    }
  }

  @Override
  public Integer call() throws IOException {
    Require.atLeast(command, "--epochs", epochs, 1);
    MnistData training = MnistData.read(folder, "train");
    MnistData test = MnistData.read(folder, "t10k");
    Shape size = training.images().shape().slice(1, 3);
    Shape testSize = test.images().shape().slice(1, 3);
    if (!size.equals(testSize) || Math.min(size.size(0), size.size(1)) < 4) {
      throw new IOException(
          "%s: the images must have one size, of at least [4, 4], but train has %s and t10k %s."
              .formatted(folder, size, testSize));
    }
    train(training, test);
    return 0;
  }

  private void train(MnistData training, MnistData test) {
    long steps = Math.ceilDiv(training.count(), BATCH);
    Optimizer adam = AdamW.of(Schedules.cosine(LEARNING_RATE, 0, epochs * steps));
    Function<Step, OptimizerState<Layer>> step = jit(s -> s.take(adam));
    Batches<MnistData> batches = Batches.of(training, BATCH).shuffled(seed);
    long classes = training.labels().max().getLong() + 1;
    OptimizerState<Layer> state = adam.init(network(rng(seed), training.images().shape(), classes));

    PrintWriter console = command.commandLine().getOut();
    while (batches.epoch() < epochs) {
      try (Progress progress = Progress.of(steps)) {
        for (MnistData batch : batches) {
          state = scope(state, s -> step.apply(new Step(s, batch)));
          progress.step();
        }
      }
      console.printf(
          Locale.ROOT,
          "epoch %d: test accuracy %.4f%n",
          batches.epoch(),
          accuracy(state.params(), test));
    }
  }
}
