package dev.balboa.layers;

import static dev.balboa.Balboa.full;

import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * The first values of parameters, which are drawn as PyTorch's are, and the conversion of published
 * ones.
 */
final class Weights {
  /** Bound within {@link Layers#outline}. */
  static final ScopedValue<Boolean> OUTLINE = ScopedValue.newInstance();

  private Weights() {}

  /** Draws evenly within {@code 1 / sqrt(fanIn)} of 0. */
  static Tensor uniform(Rng random, long fanIn, long... sizes) {
    double bound = 1 / Math.sqrt((double) Math.max(1, fanIn));
    return OUTLINE.isBound() ? blank(sizes) : random.uniform(-bound, bound, Shape.of(sizes));
  }

  static Tensor normal(Rng random, long... sizes) {
    return OUTLINE.isBound() ? blank(sizes) : random.standardNormal(sizes);
  }

  private static Tensor blank(long[] sizes) {
    return full(Shape.scalar(), Double.NaN).broadcastTo(sizes);
  }

  /** Draws a filter {@code [window..., inner / groups, outer]}. */
  static Tensor filter(String op, Rng random, int[] window, long inner, long outer, int groups) {
    if (window.length < 1 || window.length > 3 || inner % groups != 0 || outer % groups != 0) {
      throw new IllegalArgumentException(
          "%s: needs a window of 1 to 3 sizes, and channels that divide into %s groups, not %s, %s and %s."
              .formatted(op, groups, Arrays.toString(window), inner, outer));
    }
    long[] sizes =
        LongStream.concat(
                Arrays.stream(window).asLongStream(), LongStream.of(inner / groups, outer))
            .toArray();
    return uniform(random, fanIn(Shape.of(sizes)), sizes);
  }

  static Tensor biasOf(Rng random, Tensor weight, long size) {
    return uniform(random, fanIn(weight.shape()), size);
  }

  private static long fanIn(Shape weight) {
    return weight.slice(0, weight.rank() - 1).numElements();
  }

  /** PyTorch's filters are {@code [outer, inner, window...]}. */
  static Tensor filterFromTorch(Tensor theirs) {
    return theirs.rank() < 3 ? theirs : theirs.moveAxis(1, -1).moveAxis(0, -1).copy();
  }

  /** Renames an entry, if it is there and the new name is free. */
  static void rename(Map<String, Tensor> entries, String from, String to) {
    if (entries.containsKey(from) && !entries.containsKey(to)) {
      entries.put(to, entries.remove(from));
    }
  }

  /** Puts a prefix in place of the start of every name that has it. */
  static void move(Map<String, Tensor> entries, String start, String prefix) {
    List.copyOf(entries.keySet()).stream()
        .filter(name -> name.startsWith(start))
        .forEach(name -> rename(entries, name, prefix + name.substring(start.length())));
  }

  /** Converts the entries of a recurrent layer, or of its cell. */
  static void recurrentFromTorch(Map<String, Tensor> entries) {
    for (String name : List.of("weight_ih", "weight_hh", "bias_ih", "bias_hh")) {
      rename(entries, name + "_l0", name);
      entries.computeIfPresent(name, (_, theirs) -> theirs.transpose());
    }
  }
}
