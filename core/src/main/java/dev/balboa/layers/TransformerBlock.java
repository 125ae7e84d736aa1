package dev.balboa.layers;

import dev.balboa.Fixed;
import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.nn.Activations;
import dev.balboa.nn.AttentionOptions;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Attention and then a feed-forward layer, each added to its input, over {@code [batch, length,
 * width]}.
 *
 * @param norm1 the attention's norm
 * @param selfAttn the attention
 * @param norm2 the feed-forward layer's norm
 * @param mlp the feed-forward layer
 * @param dropout is applied to each of the two before it is added, or is null
 * @param placement where the norms stand
 */
public record TransformerBlock(
    Layer norm1,
    MultiHeadAttention selfAttn,
    Layer norm2,
    Layer mlp,
    @Nullable Dropout dropout,
    @Fixed NormPlacement placement)
    implements Layer, TorchLayout {
  /** Where a block's norms stand. */
  public enum NormPlacement {
    /** On each branch's input, as in GPT and Llama. */
    BEFORE,
    /** On each sum, as in BERT, and in PyTorch by default. */
    AFTER
  }

  /** Draws a block with layer norms before its branches, GELU, and no dropout. */
  public static TransformerBlock of(Rng random, int width, int heads, long hidden) {
    return of(
        LayerNorm.of(width),
        MultiHeadAttention.of(random, width, heads),
        LayerNorm.of(width),
        FeedForward.of(random, width, hidden, Activations::gelu));
  }

  /** Returns a block of some parts, with the norms before its branches, and no dropout. */
  public static TransformerBlock of(
      Layer norm1, MultiHeadAttention attention, Layer norm2, Layer mlp) {
    return new TransformerBlock(norm1, attention, norm2, mlp, null, NormPlacement.BEFORE);
  }

  /** Returns this block with causal attention. */
  public TransformerBlock causal() {
    return new TransformerBlock(norm1, selfAttn.causal(), norm2, mlp, dropout, placement);
  }

  /** Returns this block with dropout on its branches. */
  public TransformerBlock dropout(Rng random, double rate) {
    return new TransformerBlock(norm1, selfAttn, norm2, mlp, Dropout.of(random, rate), placement);
  }

  /** Returns this block with its norms in some place. */
  public TransformerBlock placement(NormPlacement place) {
    return new TransformerBlock(norm1, selfAttn, norm2, mlp, dropout, place);
  }

  @Override
  public Tensor apply(Tensor x) {
    return residual(residual(x, norm1, selfAttn), norm2, mlp);
  }

  /** Applies the block under options that may hide padding. */
  public Tensor apply(Tensor x, AttentionOptions options) {
    return residual(residual(x, norm1, y -> selfAttn.apply(y, y, options)), norm2, mlp);
  }

  /**
   * Applies the block to the tokens that follow those in a {@linkplain MultiHeadAttention#newCache
   * cache}.
   */
  public Tensor apply(Tensor x, KeyValueCache cache) {
    return residual(residual(x, norm1, y -> selfAttn.apply(y, cache)), norm2, mlp);
  }

  private Tensor residual(Tensor x, Layer norm, Layer branch) {
    Tensor change = branch.apply(placement == NormPlacement.BEFORE ? norm.apply(x) : x);
    Tensor sum = x.add(dropout == null ? change : dropout.apply(change));
    return placement == NormPlacement.BEFORE ? sum : norm.apply(sum);
  }

  /** Takes the names of {@code nn.TransformerEncoderLayer}, and of Llama's. */
  @Override
  public void fromTorch(Map<String, Tensor> entries) {
    Weights.move(entries, "linear1.", "mlp.up_proj.");
    Weights.move(entries, "linear2.", "mlp.down_proj.");
    Weights.move(entries, "input_layernorm.", "norm1.");
    Weights.move(entries, "post_attention_layernorm.", "norm2.");
  }
}
