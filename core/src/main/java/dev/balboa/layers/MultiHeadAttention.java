package dev.balboa.layers;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.variable;
import static dev.balboa.Balboa.zeros;

import dev.balboa.Fixed;
import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Types;
import dev.balboa.nn.AttentionOptions;
import dev.balboa.nn.Nn;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Attention over {@code [batch, length, width]}.
 *
 * {@snippet :
 * MultiHeadAttention.of(random, 512, 8).causal().rotary(10_000)
 * }
 *
 * @param qProj gives the queries of all heads
 * @param kProj gives the keys. If it is narrower, there are fewer heads of keys, each of which
 *     serves a run of the queries'
 * @param vProj gives the values, with the keys' heads
 * @param outProj joins the heads
 * @param depth the width of a head
 * @param isCausal whether a token sees only itself and those before it
 * @param rotary turns the queries and keys by their positions, or is null
 */
public record MultiHeadAttention(
    Linear qProj,
    Linear kProj,
    Linear vProj,
    Linear outProj,
    @Fixed int depth,
    @Fixed boolean isCausal,
    @Fixed @Nullable Rotary rotary)
    implements Layer, TorchLayout {
  /** Draws a layer in which every token sees every other. */
  public static MultiHeadAttention of(Rng random, int width, int heads) {
    return of(random, width, heads, heads);
  }

  /** Draws a layer with fewer heads of keys and values. */
  public static MultiHeadAttention of(Rng random, int width, int heads, int keyValueHeads) {
    if (heads < 1 || keyValueHeads < 1 || width % heads != 0 || heads % keyValueHeads != 0) {
      throw new IllegalArgumentException(
          "MultiHeadAttention: cannot divide a width of %s into %s heads, and those into %s runs."
              .formatted(width, heads, keyValueHeads));
    }
    int depth = width / heads;
    long narrow = (long) keyValueHeads * depth;
    return new MultiHeadAttention(
        Linear.of(random, width, width),
        Linear.of(random, width, narrow),
        Linear.of(random, width, narrow),
        Linear.of(random, width, width),
        depth,
        /* isCausal= */ false,
        null);
  }

  /** Returns this layer with each token seeing only itself and those before it. */
  public MultiHeadAttention causal() {
    return new MultiHeadAttention(
        qProj, kProj, vProj, outProj, depth, /* isCausal= */ true, rotary);
  }

  /** Returns this layer with {@linkplain Rotary#of rotary positions}. */
  public MultiHeadAttention rotary(double base) {
    return new MultiHeadAttention(
        qProj, kProj, vProj, outProj, depth, isCausal, Rotary.of(depth, base));
  }

  /** Returns this layer with no biases. */
  public MultiHeadAttention withoutBias() {
    return new MultiHeadAttention(
        qProj.withoutBias(),
        kProj.withoutBias(),
        vProj.withoutBias(),
        outProj.withoutBias(),
        depth,
        isCausal,
        rotary);
  }

  @Override
  public Tensor apply(Tensor x) {
    return apply(x, x, AttentionOptions.defaults());
  }

  /**
   * Lets some tokens attend to others, such as an encoder's, under options that may hide padding.
   */
  public Tensor apply(Tensor x, Tensor memory, AttentionOptions options) {
    Tensor query = turned(heads(qProj, x), null);
    Tensor key = turned(heads(kProj, memory), null);
    return joined(
        Nn.attention(query, key, heads(vProj, memory), isCausal ? options.causal() : options));
  }

  /**
   * Adds some tokens to a cache, and lets them attend to it. No gradient flows through a cache.
   *
   * @throws IllegalArgumentException if the cache is full, or the layer is not causal
   */
  public Tensor apply(Tensor x, KeyValueCache cache) {
    if (!isCausal) {
      throw new IllegalArgumentException(
          "MultiHeadAttention: only a causal layer can use a cache.");
    }
    Tensor start = cache.length().value();
    Tensor query = turned(heads(qProj, x), start);
    cache.append(turned(heads(kProj, x), start), heads(vProj, x));
    // The causal mask also hides whatever lies past the cache's length.
    return joined(
        Nn.attention(
                query,
                cache.keys().value(),
                cache.values().value(),
                AttentionOptions.defaults().causal(start))
            .cast(query.dtype()));
  }

  /** Returns an empty cache for so many sequences, each of up to so many tokens. */
  public KeyValueCache newCache(long batch, long capacity) {
    Tensor empty =
        zeros(
            Types.working(kProj.weight().dtype()),
            batch,
            kProj.weight().size(1) / depth,
            capacity,
            depth);
    return new KeyValueCache(
        variable("keys", empty), variable("values", empty), variable("length", tensor(0L)));
  }

  private Tensor heads(Linear projection, Tensor x) {
    return projection
        .apply(x)
        .unflatten(-1, projection.weight().size(1) / depth, depth)
        .swapAxes(-3, -2);
  }

  private Tensor turned(Tensor heads, @Nullable Tensor start) {
    if (rotary == null) {
      return heads;
    }
    Tensor positions = arange(Size.of(heads, heads.rank() - 2).tensor());
    return rotary.apply(heads, start == null ? positions : positions.add(start));
  }

  private Tensor joined(Tensor heads) {
    return outProj.apply(heads.swapAxes(-3, -2).flatten(-2, -1));
  }

  /** Takes the packed weights of {@code nn.MultiheadAttention}, and the names of Llama's. */
  @Override
  public void fromTorch(Map<String, Tensor> entries) {
    Weights.move(entries, "o_proj.", "out_proj.");
    List<String> names = List.of("q_proj", "k_proj", "v_proj");
    names.forEach(name -> Weights.rename(entries, name + "_weight", name + ".weight"));
    for (String kind : List.of("weight", "bias")) {
      Tensor packed = entries.get("in_proj_" + kind);
      if (packed != null && packed.rank() > 0 && packed.size(0) % names.size() == 0) {
        entries.remove("in_proj_" + kind);
        Iterator<Tensor> parts = packed.split(names.size(), 0).iterator();
        names.forEach(name -> entries.put(name + "." + kind, parts.next()));
      }
    }
  }
}
