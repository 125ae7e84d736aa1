package dev.balboa.examples;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.Index.at;
import static dev.balboa.Index.slice;

import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.nn.AdamW;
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

  record Layer(Tensor weights, Tensor bias) {
    static Layer random(Rng random, long... sizes) {
      return new Layer(Initializers.heNormal(random, sizes), zeros(sizes[sizes.length - 1]));
    }

    /** Pooling before the bias and relu gives the same values, for a quarter of their work. */
    Tensor convolveAndHalve(Tensor images) {
      return Nn.maxPool2d(Nn.conv2d(images, weights, Padding.SAME), 2).add(bias).relu();
    }

    Tensor linear(Tensor rows) {
      return Nn.linear(rows, weights, bias);
    }
  }

  record Network(Layer first, Layer second, Layer hidden, Layer last) {
    static Network random(Rng random, Shape images, long classes) {
      long cells = (images.size(1) / 4) * (images.size(2) / 4);
      return new Network(
          Layer.random(random, 5, 5, 1, 16),
          Layer.random(random, 3, 3, 16, 32),
          Layer.random(random, cells * 32, 128),
          Layer.random(random, 128, classes));
    }

    Tensor logits(Tensor images) {
      Tensor pixels = images.div(255).expandDims(-1);
      Tensor features = second.convolveAndHalve(first.convolveAndHalve(pixels));
      return last.linear(hidden.linear(features.reshape(images.size(0), -1)).relu());
    }

    Tensor loss(MnistData batch) {
      return Losses.crossEntropy(logits(batch.images()), batch.labels());
    }

    double accuracy(MnistData data) {
      double right = 0;
      for (long start = 0; start < data.count(); start += TEST_BATCH) {
        MnistData batch = data.rows(slice(start, start + TEST_BATCH));
        right += scope(() -> logits(batch.images()).argmax(1).eq(batch.labels()).sum()).item();
      }
      return right / (double) data.count();
    }
  }

  /** All that changes between steps. What a compiled function captures is a constant. */
  record Step(OptimizerState<Network> state, MnistData batch) {
    OptimizerState<Network> take(Optimizer optimizer) {
      return optimizer.update(state, grad(network -> network.loss(batch), state.params()));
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
    long batches = Math.ceilDiv(training.count(), BATCH);
    Optimizer adam = AdamW.of(Schedules.cosine(LEARNING_RATE, 0, epochs * batches));
    Function<Step, OptimizerState<Network>> step = jit(s -> s.take(adam));

    Rng random = rng(seed);
    long classes = training.labels().max().getLong() + 1;
    OptimizerState<Network> state =
        adam.init(Network.random(random, training.images().shape(), classes));
    PrintWriter console = command.commandLine().getOut();
    for (int epoch = 1; epoch <= epochs; epoch++) {
      Tensor order = random.permutation(training.count());
      try (Progress progress = Progress.of(batches)) {
        for (long start = 0; start < training.count(); start += BATCH) {
          Tensor picks = order.get(slice(start, start + BATCH));
          state = scope(state, s -> step.apply(new Step(s, training.rows(at(picks)))));
          progress.step();
        }
      }
      double accuracy = state.params().accuracy(test);
      console.printf(Locale.ROOT, "epoch %d: test accuracy %.4f%n", epoch, accuracy);
    }
  }
}
