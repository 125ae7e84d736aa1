package dev.balboa.examples;

import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.variable;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.Index.all;
import static dev.balboa.Index.window;

import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.nn.AttentionOptions;
import dev.balboa.nn.Nn;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Runs a transformer a token at a time. The keys and values of earlier tokens are kept in
 * variables, which {@code jit} updates in place. The position is a tensor, so one plan serves all.
 */
final class TransformerDecoder {
  private record Cache(Variable keys, Variable values) {}

  private record Token(Tensor id, Tensor position) {}

  private final TransformerModel model;
  private final List<Cache> caches;
  private final Function<Token, Tensor> step = jit(this::logits);

  /** The tokens whose keys and values are in the caches. */
  private final List<Long> cached = new ArrayList<>();

  TransformerDecoder(TransformerModel model) {
    this.model = model;
    Tensor empty = zeros(1, model.heads(), model.context(), TransformerModel.HEAD_WIDTH);
    this.caches =
        model.blocks().stream().map(_ -> new Cache(variable(empty), variable(empty))).toList();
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
      newer.forEach(this::read);
    }
    Token next = new Token(tensor(token), tensor((long) cached.size()));
    cached.add(token);
    return step.apply(next);
  }

  private Tensor logits(Token token) {
    Tensor position = token.position();
    // The causal mask also hides whatever the caches hold past this position.
    AttentionOptions causal = AttentionOptions.defaults().causal(position);
    TransformerModel.Attention attention =
        (layer, query, key, value) -> {
          Tensor keys = store(caches.get(layer).keys(), position, key);
          Tensor values = store(caches.get(layer).values(), position, value);
          return Nn.attention(query, keys, values, causal);
        };
    return model.logits(token.id().reshape(1, 1), position, attention).flatten();
  }

  private static Tensor store(Variable cache, Tensor position, Tensor entry) {
    cache.assign(cache.value().at(all(), all(), window(position, 1)).set(entry));
    return cache.value();
  }
}
