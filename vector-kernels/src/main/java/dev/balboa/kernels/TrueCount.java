package dev.balboa.kernels;

import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.machine.Memory;
import java.util.List;

/**
 * Counts the true bytes along some axes, as longs: eight at a time, where they lie side by side.
 */
public final class TrueCount implements AxisKernel {
  private static final int SHORTEST = 64;

  private final ReductionKernel bytes =
      ReductionKernel.of(
          "count", List.of(Element.UINT8), Element.INT64, List::getFirst, Expr::add, 0);

  /** The product has the sum of a long's bytes in its top one. */
  private final ReductionKernel words =
      ReductionKernel.of(
          "countWords",
          List.of(Element.INT64),
          Element.INT64,
          x -> x.getFirst().mul(0x0101_0101_0101_0101L).shiftRight(56),
          Expr::add,
          0);

  /** Makes a kernel. Its loops are generated on first use, so keep it. */
  public TrueCount() {}

  @Override
  public void run(long[] sizes, boolean[] reduced, long output, Operand... inputs) {
    long[] strides = inputs[0].strides().clone();
    long[] inWords = sizes.clone();
    long run = 1;
    int axis = sizes.length;
    for (; axis > 0 && reduced[axis - 1] && strides[axis - 1] == run; axis--) {
      run *= sizes[axis - 1];
      inWords[axis - 1] = 1;
    }
    if (run < SHORTEST || (run % Long.BYTES != 0 && axis > 0)) {
      bytes.run(sizes, reduced, output, inputs);
      return;
    }
    inWords[axis] = run / Long.BYTES;
    strides[axis] = Long.BYTES;
    words.run(inWords, reduced, output, new Operand(inputs[0].address(), strides));
    for (long at = run & -Long.BYTES; at < run; at++) {
      Memory.setLong(output, Memory.getLong(output) + Memory.getByte(inputs[0].address() + at));
    }
  }
}
