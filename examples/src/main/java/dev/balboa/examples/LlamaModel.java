package dev.balboa.examples;

import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.rng;
import static dev.balboa.DType.FLOAT32;

import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.io.Safetensors;
import dev.balboa.layers.Embedding;
import dev.balboa.layers.FeedForward;
import dev.balboa.layers.KeyValueCache;
import dev.balboa.layers.Layers;
import dev.balboa.layers.Linear;
import dev.balboa.layers.MultiHeadAttention;
import dev.balboa.layers.RmsNorm;
import dev.balboa.layers.Rotary;
import dev.balboa.layers.StateDict;
import dev.balboa.layers.TransformerBlock;
import dev.balboa.nn.Activations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A Llama-style decoder. Its components have the names of the published weights, and with no {@code
 * lmHead} the embedding serves as one.
 */
record LlamaModel(
    Embedding embedTokens, List<TransformerBlock> layers, RmsNorm norm, @Nullable Linear lmHead) {
  /** Keeps the weights in the file's type. A product widens them as it goes. */
  static LlamaModel read(Path folder, LlamaConfig config) throws IOException {
    Path index = folder.resolve("model.safetensors.index.json");
    Map<String, Tensor> weights =
        Safetensors.open(Files.exists(index) ? index : folder.resolve("model.safetensors"));
    try {
      LlamaModel template =
          outline(
              config,
              weights.containsKey("lm_head.weight")
                  || !"true".equals(config.values().get("/tie_word_embeddings")));
      return StateDict.of(weights)
          .rename("^model[.]", "")
          .without("rotary_emb")
          .keepingTypes()
          .restore(template);
    } catch (IllegalArgumentException e) {
      throw new IOException(folder + ": " + e.getMessage(), e);
    }
  }

  private static LlamaModel outline(LlamaConfig config, boolean hasHead) throws IOException {
    int words = config.size("vocab_size");
    int width = config.size("hidden_size");
    int hidden = config.size("intermediate_size");
    int layers = config.size("num_hidden_layers");
    int heads = config.size("num_attention_heads");
    int depth = config.size("head_dim", width / heads);
    long queries = (long) heads * depth;
    long keys = (long) config.size("num_key_value_heads", heads) * depth;
    RmsNorm norm = RmsNorm.of(width, config.number("rms_norm_eps", 1e-6));
    Rotary rotary = config.rotary(depth);
    return Layers.outline(() -> {
      Rng unused = rng(0);
      Linear toKeys = Linear.of(unused, width, keys);
      MultiHeadAttention attention =
          new MultiHeadAttention(
              Linear.of(unused, width, queries),
              toKeys,
              toKeys,
              Linear.of(unused, queries, width),
              depth,
              /* isCausal= */ true,
              rotary);
      TransformerBlock block =
          TransformerBlock.of(
              norm,
              attention.withoutBias(),
              norm,
              FeedForward.gated(unused, width, hidden, Activations::silu));
      return new LlamaModel(
          Embedding.of(unused, words, width),
          Collections.nCopies(layers, block),
          norm,
          hasHead ? Linear.of(unused, width, words).withoutBias() : null);
    });
  }

  /** Returns a function that reads some more ids, and gives the logits of the token after them. */
  Function<Tensor, Tensor> decoder(long capacity) {
    List<KeyValueCache> caches =
        layers.stream().map(block -> block.selfAttn().newCache(1, capacity)).toList();
    return jit(ids -> {
      Tensor x = embedTokens.apply(ids.expandDims(0)).cast(FLOAT32);
      for (int i = 0; i < layers.size(); i++) {
        x = layers.get(i).apply(x, caches.get(i));
      }
      Tensor last = norm.apply(x.get("0, -1"));
      return lmHead == null ? embedTokens.weight().matmul(last) : lmHead.apply(last);
    });
  }
}
