package dev.balboa.internal.cpu.matmul;

import static dev.balboa.kernels.formula.Element.FLOAT32;

import dev.balboa.DType;
import dev.balboa.internal.cpu.ReductionKernels;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.AxisKernel;
import dev.balboa.kernels.Copies;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.ReductionKernel;
import dev.balboa.kernels.TileKernel;
import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Lane;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Workers;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * Multiplies a float16 matrix by a float32 vector, with two neighbouring halves to an int lane.
 * That takes half the instructions of converting each half, and those are what keeps the product
 * from the speed of memory.
 *
 * <p>A half's bits are only moved into a float's, which gives its value times 2^-112. The vector is
 * scaled up to make good for that, so each term is exact.
 */
final class PairedHalves {
  private static final double SCALE = 0x1p112;
  private static final int SIGN_AND_MAGNITUDE = 0x8fff_e000;

  /** With fewer elements, preparing the vector costs more than is saved. */
  private static final long FEWEST = 1 << 15;

  private static final long SHORTEST = 128;

  private static final AxisKernel SUM = ReductionKernels.SUM.kernel(DType.FLOAT32, DType.FLOAT32);
  private static final Elementwise SCALED =
      Elementwise.of("scale", List.of(FLOAT32), FLOAT32, x -> x.getFirst().mul(SCALE));
  private static final ReductionKernel DOT =
      ReductionKernel.of(
          "pairedDot",
          List.of(Element.INT32, FLOAT32, FLOAT32),
          FLOAT32,
          x -> terms(x.get(0), x.get(1), x.get(2)),
          Expr::add,
          0);

  /** Dense columns are added so many at a time, and so many of them give one partial sum. */
  private static final int COLUMNS = 4;

  private static final int PART = 128;

  /** Columns that are read together lie so far apart, since neighbours confuse the prefetcher. */
  private static final int GAP = PART / COLUMNS;

  private static final TileKernel ADD_COLUMNS =
      TileKernel.of(
          "pairedColumns",
          Codelet.of(
              Stream.of(
                      List.of(FLOAT32, FLOAT32),
                      Collections.nCopies(COLUMNS, Element.INT32),
                      Collections.nCopies(COLUMNS, FLOAT32))
                  .flatMap(List::stream)
                  .toList(),
              FLOAT32,
              PairedHalves::addColumns));

  private PairedHalves() {}

  private static Expr low(Expr pair) {
    return high(pair.shiftLeft(16));
  }

  private static Expr high(Expr pair) {
    return pair.shiftRight(3).and(SIGN_AND_MAGNITUDE).as(Lane.FLOAT);
  }

  /**
   * Gives NaN for a value if a half is not finite, which is where adding one to its exponent
   * carries.
   */
  private static Expr ifFinite(List<Expr> pairs, Expr value) {
    Expr carries =
        pairs.stream()
            .map(pair -> pair.and(0x7c00_7c00).add(0x0400_0400))
            .reduce(Expr::or)
            .orElseThrow();
    return carries.and(0x8000_8000).eq(0).select(value, value.like(Double.NaN));
  }

  private static Expr terms(Expr pair, Expr first, Expr second) {
    return ifFinite(List.of(pair), low(pair).mulAdd(first, high(pair).mul(second)));
  }

  /** Takes the even and the odd sums, some columns' pairs, and each column's factor. */
  private static List<Expr> addColumns(List<Expr> x) {
    List<Expr> pairs = x.subList(2, 2 + COLUMNS);
    Expr even = low(pairs.getFirst()).mul(x.get(2 + COLUMNS));
    Expr odd = high(pairs.getFirst()).mul(x.get(2 + COLUMNS));
    for (int i = 1; i < COLUMNS; i++) {
      even = low(pairs.get(i)).mulAdd(x.get(2 + COLUMNS + i), even);
      odd = high(pairs.get(i)).mulAdd(x.get(2 + COLUMNS + i), odd);
    }
    return List.of(x.get(0).add(ifFinite(pairs, even)), x.get(1).add(odd));
  }

  /** Writes the dense products, or returns false if they need the ordinary kernel. */
  static boolean tryMultiply(long result, Matrix halves, long rows, long columns, Matrix vector) {
    boolean hasDenseRows = halves.columnStride() == Short.BYTES;
    long dense = hasDenseRows ? columns : halves.rowStride() == Short.BYTES ? rows : 0;
    if (dense < SHORTEST
        || dense > Integer.MAX_VALUE
        || dense % 2 != 0
        || rows * columns < FEWEST
        || ByteOrder.nativeOrder() != ByteOrder.LITTLE_ENDIAN) {
      return false;
    }
    try (Workspace work = new Workspace()) {
      if (hasDenseRows) {
        alongRows(work, result, halves, rows, columns / 2, vector);
      } else {
        alongColumns(work, result, halves, rows / 2, columns, vector);
      }
      // An element of the vector that overflowed as it was scaled shows here too.
      long total = work.temporary(Float.BYTES);
      SUM.run(
          new long[] {rows},
          new boolean[] {true},
          total,
          new Operand(result, new long[] {Float.BYTES}));
      return Float.isFinite(Memory.getFloat(total));
    }
  }

  private static void alongRows(
      Workspace work, long result, Matrix halves, long rows, long pairs, Matrix vector) {
    Matrix scaled =
        new Matrix(work.temporary(2 * pairs * Float.BYTES), pairs * Float.BYTES, Float.BYTES);
    SCALED.run(
        new long[] {2, pairs},
        scaled.operand(),
        new Matrix(vector.address(), vector.columnStride(), 2 * vector.columnStride()).operand());
    DOT.run(
        new long[] {rows, pairs},
        new boolean[] {false, true},
        result,
        new Matrix(halves.address(), halves.rowStride(), Integer.BYTES).operand(),
        new Matrix(scaled.address(), 0, Float.BYTES).operand(),
        new Matrix(scaled.from(1, 0).address(), 0, Float.BYTES).operand());
  }

  private static void alongColumns(
      Workspace work, long result, Matrix halves, long pairs, long columns, Matrix vector) {
    long parts = Math.ceilDiv(columns, PART);
    long factors = work.temporary((columns + PART) * Float.BYTES);
    Memory.clear(factors + columns * Float.BYTES, PART * Float.BYTES);
    SCALED.run(
        new long[] {1, columns}, new Matrix(factors, 0, Float.BYTES).operand(), vector.operand());
    Matrix sums =
        new Matrix(
            work.temporary((parts + 1) * 2 * pairs * Float.BYTES),
            pairs * Float.BYTES,
            Float.BYTES);
    Workers.split(
        parts,
        0.2 * PART * pairs,
        (first, last) -> {
          Memory.clear(sums.from(2 * first, 0).address(), (last - first) * 2 * sums.rowStride());
          for (long part = first; part < last; part++) {
            addPart(part * PART, columns, (int) pairs, sums.from(2 * part, 0), halves, factors);
          }
        });
    Matrix totals = sums.from(2 * parts, 0);
    SUM.run(
        new long[] {parts, 2 * pairs},
        new boolean[] {true, false},
        totals.address(),
        new Matrix(sums.address(), 2 * sums.rowStride(), Float.BYTES).operand());
    Copies.copy(
        Float.BYTES,
        new long[] {pairs, 2},
        new Matrix(result, 2 * Float.BYTES, Float.BYTES).operand(),
        totals.transposed().operand());
  }

  /**
   * Adds the columns of a part to its sums. Where the matrix ends, the streams that have run out
   * read its last column again, with a factor of 0.
   */
  private static void addPart(
      long first, long columns, int pairs, Matrix sums, Matrix halves, long factors) {
    long end = Math.min(columns, first + GAP);
    // The last stream that has any columns may end before the others.
    long split = columns < first + PART ? first + (columns - first) % GAP : end;
    addStreams(first, split, columns, pairs, sums, halves, factors);
    addStreams(split, end, columns, pairs, sums, halves, factors);
  }

  private static void addStreams(
      long from, long to, long columns, int pairs, Matrix sums, Matrix halves, long factors) {
    Matrix[] operands = new Matrix[4 + 2 * COLUMNS];
    Arrays.setAll(operands, i -> new Matrix(sums.from(i % 2, 0).address(), 0, Float.BYTES));
    for (int i = 0; i < COLUMNS; i++) {
      long column = from + (long) i * GAP;
      operands[4 + i] =
          column < columns
              ? new Matrix(halves.from(0, column).address(), halves.columnStride(), Integer.BYTES)
              : new Matrix(halves.from(0, columns - 1).address(), 0, Integer.BYTES);
      operands[4 + COLUMNS + i] = new Matrix(factors + column * Float.BYTES, Float.BYTES, 0);
    }
    ADD_COLUMNS.run((int) (to - from), pairs, operands);
  }
}
