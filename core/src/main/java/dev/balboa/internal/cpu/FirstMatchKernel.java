package dev.balboa.internal.cpu;

import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;

import dev.balboa.DType;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.PerType;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Copies;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.ReductionKernel;
import dev.balboa.kernels.formula.Expr;
import java.util.List;

/**
 * Finds where a given value, or NaN, first occurs along an axis, as the least of those positions.
 */
public final class FirstMatchKernel {
  private static final PerType<PerType<ReductionKernel>> KERNELS =
      new PerType<>(type -> new PerType<>(position -> newKernel(type, position)));

  private FirstMatchKernel() {}

  /** Writes the positions, for wanted values that broadcast against x and all occur in it. */
  public static void find(Dense x, Dense wanted, int axis, Dense result) {
    long[] sizes = x.shape().toArray();
    boolean[] searched = new boolean[sizes.length];
    searched[axis] = true;
    DType position =
        x.dtype().byteSize() < Long.BYTES && sizes[axis] < Integer.MAX_VALUE ? INT32 : INT64;
    try (Workspace work = new Workspace()) {
      int size = position.byteSize();
      Operand numbers = new Operand(work.temporary(sizes[axis] * size), new long[sizes.length]);
      numbers.strides()[axis] = size;
      Copies.count(size, numbers.address(), sizes[axis], 0, 1);
      kernel(x.dtype(), position)
          .run(
              sizes,
              searched,
              work.output(result, position),
              work.operand(x),
              work.broadcast(wanted, x.rank()),
              numbers);
    }
  }

  /**
   * Returns the kernel, which takes the elements, the wanted values and the elements' positions.
   */
  public static ReductionKernel kernel(DType type, DType position) {
    return KERNELS.get(type).get(position);
  }

  private static ReductionKernel newKernel(DType type, DType position) {
    long never = position == INT32 ? Integer.MAX_VALUE : Long.MAX_VALUE;
    return ReductionKernel.of(
        "firstMatch",
        List.of(Types.element(type), Types.element(type), Types.element(position)),
        Types.element(position),
        x -> x.get(0).eq(x.get(1)).or(x.get(0).isNan()).select(x.get(2), x.get(2).like(never)),
        Expr::min,
        never);
  }
}
