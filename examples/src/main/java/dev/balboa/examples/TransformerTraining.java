package dev.balboa.examples;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.rng;
import static dev.balboa.DType.FLOAT32;

import dev.balboa.Index;
import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.examples.TransformerModel.Sizes;
import dev.balboa.io.Safetensors;
import dev.balboa.nn.AdamW;
import dev.balboa.nn.Gradients;
import dev.balboa.nn.Optimizer;
import dev.balboa.nn.OptimizerState;
import dev.balboa.nn.Schedules;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/**
 * All that training depends on but the text itself. With the optimiser's moments and the generator
 * in it, a run that resumes from its checkpoint goes on exactly as if it had never stopped.
 */
record TransformerTraining(
    Sizes sizes,
    Alphabet alphabet,
    long textChecksum,
    OptimizerState<TransformerModel> state,
    Rng random) {
  private static final int BATCH = 16;

  /** The rate depends on the step alone, so that a finished run can be given more steps. */
  private static final Optimizer OPTIMIZER =
      AdamW.of(
              Schedules.linearWarmup(
                  20, step -> step.cast(FLOAT32).div(200).add(1).pow(-0.5).mul(0.005)))
          .betas(0.9, 0.99);

  static TransformerTraining start(Sizes sizes, Alphabet alphabet, long textChecksum) {
    Rng random = rng(0);
    TransformerModel model = TransformerModel.random(random, sizes, alphabet.size());
    return new TransformerTraining(sizes, alphabet, textChecksum, OPTIMIZER.init(model), random);
  }

  /** Restoring takes a template of the right shapes, so what sets them is first read by its key. */
  static TransformerTraining restore(Path file) throws IOException {
    String characters = Safetensors.metadata(file).get("balboa.text/alphabet/characters");
    if (characters == null || characters.isEmpty()) {
      throw new IOException(file + ": is not a checkpoint of this example.");
    }
    Sizes sizes =
        new Sizes(
            size(file, "layers", Sizes.LARGEST.layers()),
            size(file, "heads", Sizes.LARGEST.heads()),
            size(file, "context", Sizes.LARGEST.context()));
    return TransformerCheckpoint.restore(file, start(sizes, new Alphabet(characters), 0));
  }

  private static int size(Path file, String name, int most) throws IOException {
    String key = "sizes/" + name;
    long[] size =
        Objects.requireNonNull(Safetensors.read(file, List.of(key)).get(key)).toLongArray();
    if (size.length != 1 || size[0] < 1 || size[0] > most) {
      throw new IOException("%s: %s must be one number from 1 to %s.".formatted(file, key, most));
    }
    return (int) size[0];
  }

  TransformerModel model() {
    return state.params();
  }

  long steps() {
    return state.step().getLong();
  }

  /** Learns from one batch of stretches, drawn from anywhere in the tokens. */
  TransformerTraining step(Tensor tokens) {
    Tensor starts = random.integers(0, tokens.size(0) - sizes.context(), Shape.of(BATCH, 1));
    Tensor batch = tokens.take(starts.add(arange(sizes.context() + 1L)));
    TransformerModel gradient = grad(model -> model.loss(batch), model());
    OptimizerState<TransformerModel> next =
        OPTIMIZER.update(state, Gradients.clipByGlobalNorm(gradient, 1));
    return new TransformerTraining(sizes, alphabet, textChecksum, next, random);
  }

  /** Returns the loss on the first stretches of some tokens. It draws nothing. */
  double loss(Tensor tokens) {
    long length = sizes.context() + 1L;
    long rows = Math.min(tokens.size(0) / length, 2 * BATCH);
    return model().loss(tokens.get(Index.sliceTo(rows * length)).reshape(rows, length)).item();
  }
}
