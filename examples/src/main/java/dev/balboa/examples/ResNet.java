package dev.balboa.examples;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.trace;
import static dev.balboa.DType.FLOAT32;

import dev.balboa.Frozen;
import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.data.Batches;
import dev.balboa.io.Checkpoints;
import dev.balboa.layers.BatchNorm;
import dev.balboa.layers.Conv;
import dev.balboa.layers.Dropout;
import dev.balboa.layers.Layer;
import dev.balboa.layers.Layers;
import dev.balboa.layers.Linear;
import dev.balboa.layers.Sequential;
import dev.balboa.nn.AdamW;
import dev.balboa.nn.ConvOptions;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Optimizer;
import dev.balboa.nn.OptimizerState;
import dev.balboa.tensorflow.GraphFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * Trains a residual network on digits, tunes its head on their mirror images, and exports it. A
 * second run goes on from the checkpoint.
 */
@Command(name = "resnet", description = "Train, resume, fine-tune and export a small ResNet.")
final class ResNet implements Callable<Integer> {
  private static final Optimizer ADAM = AdamW.of(0.003);

  @Spec CommandSpec command;

  @Option(names = "--out", paramLabel = "DIR", description = "Where to write (default: here).")
  Path out = Path.of("");

  @Option(names = "--epochs", paramLabel = "N", description = "The epoch to train up to.")
  int epochs = 8;

  record Residual(Layer inner) implements Layer {
    static Residual of(Rng random) {
      return new Residual(
          Sequential.of(convolution(random, 32), Tensor::relu, convolution(random, 32)));
    }

    @Override
    public Tensor apply(Tensor x) {
      return x.add(inner.apply(x)).relu();
    }
  }

  private static Layer convolution(Rng random, long in) {
    return Sequential.of(
        Conv.of(random, in, 32, ConvOptions.padded(1), 3, 3).withoutBias(), BatchNorm.of(32));
  }

  private static Layer network(Rng random) {
    Layer trunk =
        Sequential.of(
            convolution(random, 1),
            Tensor::relu,
            Residual.of(random),
            x -> Nn.avgPool2d(x, 2),
            Residual.of(random));
    return Sequential.of(
        trunk, x -> x.flatten(1, 3), Dropout.of(random, 0.2), Linear.of(random, 4 * 4 * 32, 10));
  }

  private <M> M train(M model, Function<M, Layer> whole, DigitsData data, Path file)
      throws IOException {
    Batches<DigitsData> batches = Batches.of(data, 32).shuffled(0);
    OptimizerState<M> state = ADAM.init(model);
    if (Files.exists(file)) {
      state = Checkpoints.restore(file, new Saved<>(state, batches.position())).state();
    }
    while (batches.epoch() < epochs) {
      for (DigitsData batch : batches) {
        state =
            scope(state, s -> ADAM.update(s, grad(m -> batch.loss(whole.apply(m)), s.params())));
      }
      Checkpoints.save(file, new Saved<>(state, batches.position()));
    }
    return state.params();
  }

  record Saved<M>(OptimizerState<M> state, Variable position) {}

  @Override
  public Integer call() throws IOException {
    Files.createDirectories(out.toAbsolutePath());
    DigitsData all = DigitsData.load();
    Layer trained =
        train(network(rng(0)), m -> m, all.otherFourFifths(), out.resolve("resnet.safetensors"));
    Frozen<Layer> frozen = Layers.freeze(trained, "layers/0");
    Path tuning = out.resolve("tuned-" + epochs + ".safetensors");
    Layer tuned =
        Layers.inference(
            train(frozen, Frozen::model, all.otherFourFifths().mirrored(), tuning).model());

    GraphFiles.write(
        trace(tuned, placeholder("images", FLOAT32, -1, 8, 8, 1)).graph().freeze(),
        out.resolve("resnet.pb"));
    command
        .commandLine()
        .getOut()
        .printf(
            Locale.ROOT,
            "accuracy %.3f upright, %.3f mirrored%n",
            all.heldOutFifth().accuracy(Layers.inference(trained)),
            all.heldOutFifth().mirrored().accuracy(tuned));
    return 0;
  }
}
