package dev.balboa.kernels;

import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Functions;
import dev.balboa.kernels.formula.Logarithms;
import dev.balboa.kernels.machine.Scratch;
import dev.balboa.kernels.machine.Workers;
import java.util.List;

/** Softmax and its logarithm, a few rows at a time so that memory is read only once. */
public final class Softmax {
  /** The kernels for floats. */
  public static final Softmax FLOAT32 = new Softmax(Element.FLOAT32);

  /** The kernels for doubles. */
  public static final Softmax FLOAT64 = new Softmax(Element.FLOAT64);

  /** The input and output of one step stay in a level 2 cache. */
  private static final int STEP_BYTES = 128 << 10;

  /** Rows up to this length are summed in order, and so give the same bits when transposed. */
  private static final int SHORT_ROW = Twins.WIDEST_FOLD - 1;

  /** So many short rows are transposed at a time. */
  private static final int SHORT_STEP = 256;

  private static final boolean[] MIDDLE = {false, true, false};

  private final int size;
  private final ReductionKernel largest;
  private final ReductionKernel sum;
  private final Elementwise shiftedExp;
  private final Elementwise reciprocal;
  private final Elementwise product;
  private final Elementwise log;
  private final Elementwise shiftedTwice;

  private Softmax(Element type) {
    List<Element> one = List.of(type);
    List<Element> two = List.of(type, type);
    size = type.size();
    // Skipping NaN is quicker than Math.max, and the NaN still reaches its row through the sum.
    largest =
        ReductionKernel.of(
            "largest",
            one,
            type,
            List::getFirst,
            (best, x) -> x.gt(best).select(x, best),
            Double.NEGATIVE_INFINITY);
    sum = ReductionKernel.of("sum", one, type, List::getFirst, Expr::add, 0);
    shiftedExp = Elementwise.of("exp", two, type, x -> Functions.exp(x.get(0).sub(x.get(1))));
    reciprocal = Elementwise.of("reciprocal", one, type, x -> x.get(0).like(1).div(x.get(0)));
    product = Elementwise.of("scale", two, type, x -> x.get(0).mul(x.get(1)));
    log = Elementwise.of("log", one, type, x -> Logarithms.log(x.get(0)));
    shiftedTwice =
        Elementwise.of(
            "shift", List.of(type, type, type), type, x -> x.get(0).sub(x.get(1)).sub(x.get(2)));
  }

  /** Normalises the middle axis of a dense array of {@code outer * length * inner} elements. */
  public void run(long outer, long length, long inner, boolean logarithm, long output, long input) {
    long sliceBytes = length * inner * size;
    if (sliceBytes == 0) {
      return;
    }
    if (inner == 1 && length <= ReductionKernel.LONGEST_ROW) {
      runRows(outer, (int) length, logarithm, output, input);
      return;
    }
    long step = Math.max(1, STEP_BYTES / sliceBytes);
    Workers.split(
        outer,
        sliceBytes / 4.0,
        (start, end) -> {
          for (long at = start; at < end; at += step) {
            long[] sizes = {Math.min(step, end - at), length, inner};
            normalise(sizes, logarithm, output + at * sliceBytes, input + at * sliceBytes);
          }
        });
  }

  private void runRows(long count, int length, boolean logarithm, long output, long input) {
    Matrix x = new Matrix(input, (long) length * size, size);
    Matrix y = new Matrix(output, x.rowStride(), size);
    boolean isShort = length <= SHORT_ROW;
    long step = Math.min(count, isShort ? SHORT_STEP : STEP_BYTES / x.rowStride());
    Workers.split(
        count,
        x.rowStride() / 4.0,
        (start, end) -> {
          try (Scratch scratch = Scratch.open()) {
            long work = scratch.allocate(2 * step * size);
            for (long at = start; at < end; at += step) {
              int rows = (int) Math.min(step, end - at);
              if (isShort && rows >= SHORT_STEP / 8) {
                normaliseAcross(rows, length, logarithm, y.from(at, 0), x.from(at, 0));
              } else {
                normaliseRows(rows, length, logarithm, y.from(at, 0), x.from(at, 0), work);
              }
            }
          }
        });
  }

  /** Takes the same steps as {@link #normalise}, whose setting up would cost more than they do. */
  private void normaliseRows(
      int rows, int length, boolean logarithm, Matrix y, Matrix x, long work) {
    Matrix shift = new Matrix(work, size, 0);
    Matrix total = shift.from(rows, 0);
    largest.foldRows(rows, length, shift.address(), x);
    shiftedExp.runTile(rows, length, y, x, shift);
    sum.foldRows(rows, length, total.address(), y);
    (logarithm ? log : reciprocal).runTile(1, rows, total.transposed(), total.transposed());
    if (logarithm) {
      shiftedTwice.runTile(rows, length, y, x, shift, total);
    } else {
      product.runTile(rows, length, y, y, total);
    }
  }

  /** Takes those steps on the transpose of some short rows, so that vectors run across them. */
  private void normaliseAcross(int rows, int length, boolean logarithm, Matrix y, Matrix x) {
    try (Scratch scratch = Scratch.open()) {
      Matrix in = TileCopy.of(size).gather(length, rows, x.transposed(), scratch);
      Matrix out = new Matrix(scratch.allocate(length * in.rowStride()), in.rowStride(), size);
      Matrix shift = new Matrix(scratch.allocate((long) rows * size), 0, size);
      Matrix total = new Matrix(scratch.allocate((long) rows * size), 0, size);
      largest.foldColumns(length, rows, shift.address(), in);
      shiftedExp.runTile(length, rows, out, in, shift);
      sum.foldColumns(length, rows, total.address(), out);
      (logarithm ? log : reciprocal).runTile(1, rows, total, total);
      if (logarithm) {
        shiftedTwice.runTile(length, rows, out, in, shift, total);
      } else {
        product.runTile(length, rows, out, out, total);
      }
      TileCopy.of(size).copy(rows, length, y, out.transposed());
    }
  }

  private void normalise(long[] sizes, boolean logarithm, long output, long input) {
    Operand x = Operand.dense(input, sizes, size);
    Operand y = Operand.dense(output, sizes, size);
    long[] slices = {sizes[0], 1, sizes[2]};
    long[] perSlice = {sizes[2] * size, 0, size};
    try (Scratch scratch = Scratch.open()) {
      Operand shift = new Operand(scratch.allocate(sizes[0] * sizes[2] * size), perSlice);
      Operand total = new Operand(scratch.allocate(sizes[0] * sizes[2] * size), perSlice);
      largest.run(sizes, MIDDLE, shift.address(), x);
      shiftedExp.run(sizes, y, x, shift);
      sum.run(sizes, MIDDLE, total.address(), y);
      if (logarithm) {
        log.run(slices, total, total);
        shiftedTwice.run(sizes, y, x, shift, total);
      } else {
        reciprocal.run(slices, total, total);
        product.run(sizes, y, y, total);
      }
    }
  }
}
