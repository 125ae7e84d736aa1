package dev.balboa.examples;

import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Index.window;

import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.nn.Activations;
import dev.balboa.nn.AttentionOptions;
import dev.balboa.nn.Losses;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Norms;
import java.util.List;
import java.util.stream.Stream;

/**
 * A decoder-only transformer, which gives the logits of each next token.
 *
 * @param tokens {@code [alphabet, width]}
 * @param positions {@code [context, width]}
 */
record TransformerModel(
    Tensor tokens, Tensor positions, List<Block> blocks, Tensor norm, Tensor toLogits) {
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

  /** Attention over {@code [batch, heads, length, depth]}, which training and sampling each do. */
  @FunctionalInterface
  interface Attention {
    Tensor attend(int layer, Tensor queries, Tensor keys, Tensor values);
  }

  record Block(
      Tensor attentionNorm,
      Tensor toQueries,
      Tensor toKeys,
      Tensor toValues,
      Tensor fromHeads,
      Tensor hiddenNorm,
      Tensor toHidden,
      Tensor fromHidden) {
    static Block random(Rng random, long width) {
      return new Block(
          ones(width),
          weights(random, width, width),
          weights(random, width, width),
          weights(random, width, width),
          weights(random, width, width),
          ones(width),
          weights(random, width, 4 * width),
          weights(random, 4 * width, width));
    }

    Tensor attend(Tensor x, int layer, Attention attention) {
      Tensor normed = Norms.rmsNorm(x, attentionNorm);
      Tensor seen =
          attention.attend(
              layer, heads(normed, toQueries), heads(normed, toKeys), heads(normed, toValues));
      return seen.swapAxes(1, 2).reshape(x.shape()).matmul(fromHeads);
    }

    Tensor feedForward(Tensor x) {
      return Activations.silu(Norms.rmsNorm(x, hiddenNorm).matmul(toHidden)).matmul(fromHidden);
    }

    private static Tensor heads(Tensor x, Tensor weights) {
      return x.matmul(weights).reshape(x.size(0), x.size(1), -1, HEAD_WIDTH).swapAxes(1, 2);
    }
  }

  static TransformerModel random(Rng random, Sizes sizes, int alphabet) {
    int width = sizes.width();
    return new TransformerModel(
        weights(random, alphabet, width),
        weights(random, sizes.context(), width),
        Stream.generate(() -> Block.random(random, width)).limit(sizes.layers()).toList(),
        ones(width),
        weights(random, width, alphabet));
  }

  private static Tensor weights(Rng random, long rows, long columns) {
    return random.normal(0, 0.02, Shape.of(rows, columns));
  }

  long context() {
    return positions.size(0);
  }

  long heads() {
    return positions.size(1) / HEAD_WIDTH;
  }

  /**
   * Returns {@code [batch, length, alphabet]} for whole rows of tokens, {@code [batch, length]}.
   */
  Tensor logits(Tensor rows) {
    AttentionOptions causal = AttentionOptions.defaults().causal();
    return logits(rows, tensor(0L), (_, q, k, v) -> Nn.attention(q, k, v, causal));
  }

  /** The same for rows whose first token is at the position {@code start}. */
  Tensor logits(Tensor rows, Tensor start, Attention attention) {
    Tensor x = Nn.embedding(rows, tokens).add(positions.get(window(start, rows.size(1))));
    for (int layer = 0; layer < blocks.size(); layer++) {
      Block block = blocks.get(layer);
      x = x.add(block.attend(x, layer, attention));
      x = x.add(block.feedForward(x));
    }
    return Norms.rmsNorm(x, norm).matmul(toLogits);
  }

  /** Returns the mean surprise, in nats, at each token of some rows but their first. */
  Tensor loss(Tensor rows) {
    return Losses.crossEntropy(logits(rows.get(":, :-1")), rows.get(":, 1:"));
  }
}
