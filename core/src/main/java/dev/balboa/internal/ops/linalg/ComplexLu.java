package dev.balboa.internal.ops.linalg;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.where;
import static dev.balboa.Index.all;
import static dev.balboa.Index.ellipsis;
import static dev.balboa.Index.sliceFrom;
import static dev.balboa.Index.sliceTo;

import dev.balboa.Balboa;
import dev.balboa.Index;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Broadcast;
import dev.balboa.internal.tensor.Sizes;
import java.util.List;

/**
 * The LU factors of complex matrices, as {@link LuOp} gives those of real ones. They are found in
 * tensor calls, by halving the columns, so that products do most of the work.
 *
 * @param packed the two factors in one matrix
 * @param permutation for each of its rows, the row that it came from
 */
record ComplexLu(Tensor packed, Tensor permutation) {
  /** Factorises matrices whose sizes are known. */
  static ComplexLu of(Tensor a) {
    long steps = Math.min(a.size(-2), a.size(-1));
    if (steps == 0) {
      return new ComplexLu(a, rowNumbers(a));
    }
    return a.size(-1) == 1 ? ofColumn(a) : inTwoParts(a, Math.ceilDiv(steps, 2));
  }

  /** As in LAPACK, the pivot has the largest sum of the magnitudes of its parts. */
  private static ComplexLu ofColumn(Tensor a) {
    Tensor plain = Balboa.stopGradient(a);
    Tensor best = plain.real().abs().add(plain.imag().abs()).argmax(-2);
    Tensor numbers = rowNumbers(a);
    Tensor order = where(numbers.eq(0), best, where(numbers.eq(best), 0, numbers));
    Tensor column = reordered(a, order);
    Tensor pivot = rows(column, sliceTo(1));
    Tensor multipliers = rows(column, sliceFrom(1)).div(pivot.add(pivot.eq(0)));
    return new ComplexLu(concat(List.of(pivot, multipliers), -2), order);
  }

  private static ComplexLu inTwoParts(Tensor a, long half) {
    ComplexLu left = of(a.get(ellipsis(), sliceTo(half)));
    Tensor right = reordered(a.get(ellipsis(), sliceFrom(half)), left.permutation);
    Tensor corner = rows(left.packed, sliceTo(half));
    Tensor multipliers = rows(left.packed, sliceFrom(half));
    Tensor upper =
        LinearSystems.solveTriangular(LuOp.lower(corner), rows(right, sliceTo(half)), true);
    ComplexLu rest = of(rows(right, sliceFrom(half)).sub(multipliers.matmul(upper)));
    Tensor top = concat(List.of(corner, upper), -1);
    Tensor bottom = concat(List.of(reordered(multipliers, rest.permutation), rest.packed), -1);
    Tensor later =
        left.permutation.get(ellipsis(), sliceFrom(half)).takeAlongAxis(rest.permutation, -1);
    return new ComplexLu(
        concat(List.of(top, bottom), -2),
        concat(List.of(left.permutation.get(ellipsis(), sliceTo(half)), later), -1));
  }

  private static Tensor rowNumbers(Tensor a) {
    return Broadcast.to(
        Balboa.arange(a.size(-2)), Sizes.vector(Sizes.of(a).subList(0, a.rank() - 1)));
  }

  private static Tensor rows(Tensor a, Index which) {
    return a.get(ellipsis(), which, all());
  }

  private static Tensor reordered(Tensor a, Tensor order) {
    return a.takeAlongAxis(order.expandDims(-1), -2);
  }
}
