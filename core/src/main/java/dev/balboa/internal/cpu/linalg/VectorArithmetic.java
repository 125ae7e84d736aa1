package dev.balboa.internal.cpu.linalg;

import dev.balboa.DType;
import dev.balboa.internal.cpu.ArithmeticKernels;
import dev.balboa.internal.cpu.matmul.MatrixProducts;
import dev.balboa.internal.tensor.PerType;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.AxisKernel;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.Extreme;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.ReductionKernel;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Formula;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Scratch;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/**
 * The arithmetic of factorisations in one float type, on elements and dense runs that are given by
 * address. Short runs take plain loops, since a batch of 3 by 3 matrices is all short runs.
 */
final class VectorArithmetic {
  private static final PerType<VectorArithmetic> ALL = new PerType<>(VectorArithmetic::new);

  /** From this length on, a vector loop repays the cost of calling it. */
  private static final int LONG_RUN = 40;

  /** A reduction costs more to call. */
  private static final int LONG_FOLD = 512;

  private final DType type;
  private final int size;
  private final long[] dense;
  private final long[] repeated = {0};
  private final Elementwise subtractMultiple;
  private final Elementwise divide;
  private final Elementwise negate;
  private final ReductionKernel dot;
  private final AxisKernel largest;

  private VectorArithmetic(DType type) {
    this.type = type;
    size = type.byteSize();
    dense = new long[] {size};
    subtractMultiple = map("subtractMultiple", 3, x -> x.get(0).sub(x.get(1).mul(x.get(2))));
    divide = map("divide", 2, x -> x.get(0).div(x.get(1)));
    negate = map("negate", 1, x -> x.get(0).neg());
    dot = MatrixProducts.dot(type, type);
    Element element = Types.element(type);
    largest =
        new Extreme(Formula.of(List.of(element), element, x -> x.getFirst().abs()), element, true);
  }

  /** Returns the arithmetic of float32 or float64. */
  static VectorArithmetic of(DType type) {
    return ALL.get(type);
  }

  DType type() {
    return type;
  }

  int size() {
    return size;
  }

  /** Returns the distance from 1 to the next float. */
  double epsilon() {
    return size == Float.BYTES ? Math.ulp(1f) : Math.ulp(1.0);
  }

  double get(long address) {
    return size == Float.BYTES ? Memory.getFloat(address) : Memory.getDouble(address);
  }

  void set(long address, double value) {
    if (size == Float.BYTES) {
      Memory.setFloat(address, (float) value);
    } else {
      Memory.setDouble(address, value);
    }
  }

  /** Subtracts from {@code y} the run {@code x} times the element at {@code factor}. */
  void subtractMultiple(long length, long y, long x, long factor) {
    if (length >= LONG_RUN) {
      Operand target = new Operand(y, dense);
      subtractMultiple.run(
          new long[] {length},
          target,
          target,
          new Operand(x, dense),
          new Operand(factor, repeated));
      return;
    }
    double multiple = get(factor);
    for (long at = 0; at < length * size; at += size) {
      set(y + at, get(y + at) - get(x + at) * multiple);
    }
  }

  /** Divides a run by an element outside it. A reciprocal could overflow, and would round twice. */
  void divide(long length, long y, long divisor) {
    if (length >= LONG_RUN) {
      Operand target = new Operand(y, dense);
      divide.run(new long[] {length}, target, target, new Operand(divisor, repeated));
      return;
    }
    double by = get(divisor);
    for (long at = 0; at < length * size; at += size) {
      set(y + at, get(y + at) / by);
    }
  }

  double dot(long length, long x, long y) {
    if (length >= LONG_FOLD) {
      return total(dot, new long[] {length}, new Operand(x, dense), new Operand(y, dense));
    }
    double sum = 0;
    for (long at = 0; at < length * size; at += size) {
      sum += get(x + at) * get(y + at);
    }
    return sum;
  }

  /** Returns the largest magnitude in a block, which is NaN if any element is. */
  double largest(MatrixView block) {
    if (block.rows() * block.columns() >= LONG_FOLD) {
      return total(largest, block.sizes(), block.matrix().operand());
    }
    // As integers, magnitudes keep their order, NaN is the largest, and comparing is quicker.
    long best = 0;
    for (long row = 0; row < block.rows(); row++) {
      for (long column = 0; column < block.columns(); column++) {
        best = Math.max(best, Double.doubleToRawLongBits(Math.abs(block.get(row, column))));
      }
    }
    return Double.longBitsToDouble(best);
  }

  void negate(MatrixView target, MatrixView source) {
    negate.run(source.sizes(), target.matrix().operand(), source.matrix().operand());
  }

  void multiply(MatrixView block, double factor) {
    MatrixView byRows = block.hasDenseRows() ? block : block.transposed();
    try (Scratch scratch = Scratch.open()) {
      Operand constant = new Operand(scratch.allocate(size), new long[2]);
      set(constant.address(), factor);
      Operand elements = byRows.matrix().operand();
      ArithmeticKernels.MUL.get(type).run(byRows.sizes(), elements, elements, constant);
    }
  }

  private double total(AxisKernel reduction, long[] sizes, Operand... inputs) {
    boolean[] all = new boolean[sizes.length];
    Arrays.fill(all, true);
    try (Scratch scratch = Scratch.open()) {
      long result = scratch.allocate(size);
      reduction.run(sizes, all, result, inputs);
      return get(result);
    }
  }

  private Elementwise map(String name, int inputs, Function<List<Expr>, Expr> formula) {
    Element element = Types.element(type);
    return Elementwise.of(name, Collections.nCopies(inputs, element), element, formula);
  }
}
