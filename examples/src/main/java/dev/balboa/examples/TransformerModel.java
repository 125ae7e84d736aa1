package dev.balboa.examples;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.tensor;

import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.layers.Embedding;
import dev.balboa.layers.FeedForward;
import dev.balboa.layers.KeyValueCache;
import dev.balboa.layers.Linear;
import dev.balboa.layers.MultiHeadAttention;
import dev.balboa.layers.RmsNorm;
import dev.balboa.layers.TransformerBlock;
import dev.balboa.nn.Activations;
import dev.balboa.nn.Losses;
import java.util.List;
import java.util.stream.Stream;

/** A decoder-only transformer, which gives the logits of each next token. */
record TransformerModel(
    Embedding tokens,
    Embedding positions,
    List<TransformerBlock> blocks,
    RmsNorm norm,
    Linear toLogits) {
  static final int HEAD_WIDTH = 16;

  /**
   * How large a model is.
   *
   * @param context the most tokens that it reads at once
   */
  record Sizes(int layers, int heads, int context) {
    /** About as much as a CPU trains in a few gigabytes. */
    static final Sizes LARGEST = new Sizes(12, 16, 256);

    int width() {
      return heads * HEAD_WIDTH;
    }
  }

  static TransformerModel random(Rng random, Sizes sizes, int alphabet) {
    int width = sizes.width();
    return new TransformerModel(
        Embedding.of(random, alphabet, width),
        Embedding.of(random, sizes.context(), width),
        Stream.generate(() -> block(random, width, sizes.heads())).limit(sizes.layers()).toList(),
        RmsNorm.of(width),
        Linear.of(random, width, alphabet).withoutBias());
  }

  private static TransformerBlock block(Rng random, int width, int heads) {
    return TransformerBlock.of(
        RmsNorm.of(width), MultiHeadAttention.of(random, width, heads).withoutBias().causal(),
        RmsNorm.of(width),
            FeedForward.of(random, width, 4L * width, Activations::silu).withoutBias());
  }

  long context() {
    return positions.weight().size(0);
  }

  /**
   * Returns {@code [batch, length, alphabet]} for whole rows of tokens, {@code [batch, length]}.
   */
  Tensor logits(Tensor rows) {
    Tensor x = embedded(rows, tensor(0L));
    for (TransformerBlock block : blocks) {
      x = block.apply(x);
    }
    return toLogits.apply(norm.apply(x));
  }

  /** The same for the tokens that follow those in each block's cache. */
  Tensor logits(Tensor rows, List<KeyValueCache> caches) {
    Tensor x = embedded(rows, caches.getFirst().length().value());
    for (int i = 0; i < blocks.size(); i++) {
      x = blocks.get(i).apply(x, caches.get(i));
    }
    return toLogits.apply(norm.apply(x));
  }

  private Tensor embedded(Tensor rows, Tensor start) {
    return tokens.apply(rows).add(positions.apply(arange(rows.size(1)).add(start)));
  }

  /** Returns the mean surprise, in nats, at each token of some rows but their first. */
  Tensor loss(Tensor rows) {
    return Losses.crossEntropy(logits(rows.get(":, :-1")), rows.get(":, 1:"));
  }
}
