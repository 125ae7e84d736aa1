package dev.balboa.layers;

import static dev.balboa.Balboa.tensor;

import dev.balboa.Fixed;
import dev.balboa.Index;
import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.internal.ops.array.RuntimeCheck;

/**
 * The keys and values of the tokens that one attention layer has read. Under {@code jit} it is
 * updated in place, and one plan serves every position.
 *
 * @param keys {@code [batch, heads, capacity, depth]}
 * @param values the same
 * @param length how many tokens it holds, an int64 scalar
 * @see MultiHeadAttention#newCache
 */
public record KeyValueCache(@Fixed Variable keys, @Fixed Variable values, @Fixed Variable length) {
  /** Forgets every token. */
  public void clear() {
    length.assign(tensor(0L));
  }

  void append(Tensor key, Tensor value) {
    Tensor end = length.value().add(key.size(2));
    long capacity = keys.shape().size(2);
    Tensor start =
        RuntimeCheck.that(
            "KeyValueCache",
            end.le(capacity),
            "it holds at most " + capacity + " tokens",
            length.value());
    Index[] place = {Index.all(), Index.all(), Index.window(start, key.size(2))};
    keys.assign(keys.value().at(place).set(key.cast(keys.dtype())));
    values.assign(values.value().at(place).set(value.cast(values.dtype())));
    length.assign(end);
  }
}
