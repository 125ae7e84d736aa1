package dev.balboa.kernels;

import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Formula;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Scratch;
import java.util.List;

/**
 * The mean of a formula's values along some axes. A sum can overflow where the mean does not, so
 * one that is not finite is taken again, of shrunken terms.
 */
public final class Average implements AxisKernel {
  /** No count of terms makes up for this factor, and it rounds none that matters to such a sum. */
  private static final double SHRINK = 0x1p-64;

  private static final Finish FLOATS = new Finish(Element.FLOAT32);
  private static final Finish DOUBLES = new Finish(Element.FLOAT64);

  private final ReductionKernel sum;
  private final ReductionKernel shrunkenSum;
  private final Finish finish;

  /** Makes a kernel that adds in float32 or float64. Its loops are generated on first use. */
  public Average(Formula terms, Element total) {
    Expr term = terms.output().decode(terms.body().as(terms.output().stored()));
    Formula shrunken = new Formula(terms.inputs(), total, term.to(total.lane()).mul(SHRINK));
    this.sum = ReductionKernel.of("mean", terms, total, Expr::add, 0);
    this.shrunkenSum = ReductionKernel.of("shrunkenMean", shrunken, total, Expr::add, 0);
    this.finish = total == Element.FLOAT32 ? FLOATS : DOUBLES;
  }

  @Override
  public void run(long[] sizes, boolean[] reduced, long output, Operand... inputs) {
    sum.run(sizes, reduced, output, inputs);
    divideSums(sizes, reduced, output, inputs);
  }

  @Override
  public Runnable bind(long[] sizes, boolean[] reduced, long output, Operand... inputs) {
    Runnable adding = sum.bind(sizes, reduced, output, inputs);
    return () -> {
      adding.run();
      divideSums(sizes, reduced, output, inputs);
    };
  }

  private void divideSums(long[] sizes, boolean[] reduced, long output, Operand[] inputs) {
    long terms = 1;
    long count = 1;
    for (int axis = 0; axis < sizes.length; axis++) {
      terms *= reduced[axis] ? sizes[axis] : 1;
      count *= reduced[axis] ? 1 : sizes[axis];
    }
    if (count == 1 && finish.isFinite(output)) {
      finish.divideOne(output, terms);
      return;
    }
    try (Scratch scratch = Scratch.open()) {
      long[] shape = {count};
      Operand sums = Operand.dense(output, shape, finish.size);
      Operand divisor = finish.constant(scratch, terms);
      if (finish.areFinite(scratch, shape, sums)) {
        finish.divide.run(shape, sums, sums, divisor);
      } else {
        Operand again = new Operand(scratch.allocate(count * finish.size), sums.strides());
        shrunkenSum.run(sizes, reduced, again.address(), inputs);
        finish.divideEither.run(shape, sums, sums, again, divisor);
      }
    }
  }

  /** The steps from sums of one type to means. */
  private static final class Finish {
    /** Fewer sums are checked one by one in less time than a kernel takes to set up. */
    private static final int FEW = 512;

    final int size;
    final Elementwise divide;
    final Elementwise divideEither;
    private final ReductionKernel total;

    Finish(Element type) {
      size = type.size();
      divide = Elementwise.of("divide", List.of(type, type), type, x -> x.get(0).div(x.get(1)));
      divideEither =
          Elementwise.of(
              "divideEither",
              List.of(type, type, type),
              type,
              x ->
                  x.get(0)
                      .abs()
                      .lt(Double.POSITIVE_INFINITY)
                      .select(x.get(0).div(x.get(2)), x.get(1).div(x.get(2)).mul(1 / SHRINK)));
      // Zero times a number is 0, and times anything else NaN.
      total = ReductionKernel.of("finite", List.of(type), type, x -> x.get(0).mul(0), Expr::add, 0);
    }

    Operand constant(Scratch scratch, long value) {
      long address = scratch.allocate(size);
      if (size == Float.BYTES) {
        Memory.setFloat(address, (float) value);
      } else {
        Memory.setDouble(address, (double) value);
      }
      return new Operand(address, new long[1]);
    }

    void divideOne(long address, long divisor) {
      if (size == Float.BYTES) {
        Memory.setFloat(address, Memory.getFloat(address) / (float) divisor);
      } else {
        Memory.setDouble(address, Memory.getDouble(address) / (double) divisor);
      }
    }

    boolean areFinite(Scratch scratch, long[] shape, Operand sums) {
      if (shape[0] > FEW) {
        long result = scratch.allocate(size);
        total.run(shape, new boolean[] {true}, result, sums);
        return isFinite(result);
      }
      boolean finite = true;
      for (long i = 0; i < shape[0]; i++) {
        finite &= isFinite(sums.address() + i * size);
      }
      return finite;
    }

    boolean isFinite(long address) {
      return size == Float.BYTES
          ? Float.isFinite(Memory.getFloat(address))
          : Double.isFinite(Memory.getDouble(address));
    }
  }
}
