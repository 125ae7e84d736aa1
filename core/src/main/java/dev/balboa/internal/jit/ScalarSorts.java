package dev.balboa.internal.jit;

import dev.balboa.internal.tensor.Spec;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Lane;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Sorts of short lines of float32 or float64, unrolled as insertion sorts. Each returns null for
 * other types.
 *
 * @param checks gets masks that fail where there is a NaN
 */
record ScalarSorts(List<Expr> checks) {
  @Nullable ScalarTensor sort(ScalarTensor x) {
    return x.isPlainFloat() ? x.mapLines(x.lastAxis(), this::sorted) : null;
  }

  @Nullable ScalarTensor argsort(ScalarTensor x, boolean descends, Spec spec) {
    return x.isPlainFloat()
        ? new ScalarTensor(spec, x.mapLines(x.lastAxis(), line -> order(line, descends)).stored())
        : null;
  }

  private List<Expr> sorted(List<Expr> line) {
    List<Expr> keys = withoutNan(line);
    for (int end = 1; end < keys.size(); end++) {
      for (int i = end; i > 0; i--) {
        Expr left = keys.get(i - 1);
        keys.set(i - 1, left.min(keys.get(i)));
        keys.set(i, left.max(keys.get(i)));
      }
    }
    return keys;
  }

  /** Only unequal neighbours are exchanged, so equal elements keep their order. */
  private List<Expr> order(List<Expr> line, boolean descends) {
    List<Expr> keys = withoutNan(line);
    List<Expr> positions = new ArrayList<>();
    IntStream.range(0, keys.size()).forEach(i -> positions.add(Expr.constant(Lane.LONG, i)));
    for (int end = 1; end < keys.size(); end++) {
      for (int i = end; i > 0; i--) {
        Expr swaps = descends ? keys.get(i - 1).lt(keys.get(i)) : keys.get(i - 1).gt(keys.get(i));
        exchangeIf(swaps, keys, i);
        exchangeIf(swaps, positions, i);
      }
    }
    return positions;
  }

  private static void exchangeIf(Expr swaps, List<Expr> line, int right) {
    Expr left = line.get(right - 1);
    line.set(right - 1, swaps.select(line.get(right), left));
    line.set(right, swaps.select(left, line.get(right)));
  }

  private List<Expr> withoutNan(List<Expr> line) {
    line.forEach(x -> checks.add(x.eq(x)));
    return new ArrayList<>(line);
  }
}
