package dev.balboa.examples;

import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.tensor;

import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.layers.KeyValueCache;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Runs a transformer a token at a time, with one compiled plan for every position. */
final class TransformerDecoder {

  private final TransformerModel model;
  private final List<KeyValueCache> caches;
  private final Function<Tensor, Tensor> step;

  /** The tokens whose keys and values are in the caches. */
  private final List<Long> cached = new ArrayList<>();

  TransformerDecoder(TransformerModel model) {
    this.model = model;
    this.caches =
        model.blocks().stream()
            .map(block -> block.selfAttn().newCache(1, model.context()))
            .toList();
    this.step = jit(token -> model.logits(token.reshape(1, 1), caches).flatten());
  }

  /** Returns the tokens that follow a prompt. At a temperature of 0 each is the likeliest. */
  Tensor sample(Tensor prompt, int length, double temperature, Rng random) {
    prompt.get(":-1").longs().forEach(this::read);
    long token = prompt.getLong(-1);
    long[] tokens = new long[length];
    for (int i = 0; i < length; i++) {
      token = draw(read(token), temperature, random).getLong();
      tokens[i] = token;
    }
    return tensor(tokens);
  }

  private static Tensor draw(Tensor logits, double temperature, Rng random) {
    return temperature == 0 ? logits.argmax() : random.categorical(logits.div(temperature));
  }

  /** Takes the next token, and returns the logits of the one after it. */
  Tensor read(long token) {
    if (cached.size() == model.context()) {
      // Keys depend on their position, so the cache cannot slide. Its newer half is read again.
      List<Long> newer = List.copyOf(cached.subList(cached.size() / 2, cached.size()));
      cached.clear();
      caches.forEach(KeyValueCache::clear);
      newer.forEach(this::read);
    }

    cached.add(token);
    return step.apply(tensor(token));
  }
}
