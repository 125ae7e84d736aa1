package dev.balboa.kernels;

import static dev.balboa.kernels.codegen.Loop.DEPTH;
import static dev.balboa.kernels.codegen.Loop.FIELDS;

import dev.balboa.kernels.codegen.DirectProductLoop;
import dev.balboa.kernels.codegen.Loop;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Formula;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A small matrix product on one thread, straight from its operands, since packing them would take
 * as long. Each element is summed in the order in which {@link PackedMatmul} sums it.
 */
public final class DirectMatmul {
  /** From here on, packing pays for itself: {@code bench --calls batch}, on an AMD Zen 5. */
  private static final int MOST_TERMS = 12_000;

  private static final int MOST_SCALAR_TERMS = 400;
  private static final int WIDEST_VECTOR_BYTES = 64;
  private static final int MOST_DEPTH = 256;

  private static final Map<Element, DirectMatmul> KERNELS = new ConcurrentHashMap<>();

  private final Twins mulAdd;
  private final Twins clear;
  private final Loop inTiles;

  private DirectMatmul(Element type) {
    mulAdd = mulAdd(type);
    clear = Twins.map("start", Formula.of(List.of(), type, _ -> Expr.constant(type.lane(), 0)));
    inTiles =
        mulAdd.lanes() == 1
            ? this::byFolds
            : new DirectProductLoop(type, mulAdd.lanes()).generate(this::byFolds);
  }

  /** Returns the fold that adds products to its output. */
  static Twins mulAdd(Element type) {
    return Twins.fold(
        "mulAdd",
        Formula.of(List.of(type, type, type), type, x -> x.get(1).mulAdd(x.get(2), x.get(0))));
  }

  /** Returns the kernel for float32, float64, int32 or int64. */
  public static DirectMatmul of(Element type) {
    return KERNELS.computeIfAbsent(type, DirectMatmul::new);
  }

  /**
   * Returns whether a product of elements of some size is tiny, or is small and its right operand's
   * rows fill vectors.
   */
  public static boolean suits(int size, long m, long n, long k, Matrix right) {
    double terms = (double) m * n * k;
    return (terms <= MOST_SCALAR_TERMS && k < Twins.WIDEST_FOLD)
        || (terms <= MOST_TERMS
            && m > 1
            && k <= MOST_DEPTH
            && n * size >= WIDEST_VECTOR_BYTES
            && right.columnStride() == size);
  }

  /**
   * Computes an {@code m} by {@code n} product that suits it, into a matrix whose rows are dense.
   */
  public void run(int m, int n, int k, Matrix result, Matrix left, Matrix right) {
    int lanes = n < mulAdd.lanes() ? 1 : mulAdd.lanes();
    runColumns(m, n & -lanes, k, result, left, right);
    if (n % lanes > 0) { // A whole vector does some columns again in less time than a tail takes.
      runColumns(m, lanes, k, result.from(0, n - lanes), left, right.from(0, n - lanes));
    }
  }

  private void runColumns(
      int rows, int columns, int depth, Matrix result, Matrix left, Matrix right) {
    int height = DirectProductLoop.HEIGHT;
    if (rows < height
        || columns < mulAdd.lanes()
        || right.columnStride() != result.columnStride()) {
      byFolds(tile(result, left, right), rows, columns, depth);
      return;
    }
    inTiles.run(tile(result, left, right), rows & -height, columns, depth);
    if (rows % height > 0) {
      inTiles.run(
          tile(result.from(rows - height, 0), left.from(rows - height, 0), right),
          height,
          columns,
          depth);
    }
  }

  private void byFolds(long[] tile, int rows, int columns, int depth) {
    clear.run(tile, rows, columns, 0);
    mulAdd.run(tile, rows, columns, depth);
  }

  private static long[] tile(Matrix result, Matrix left, Matrix right) {
    long[] tile =
        Matrix.tile(
            result,
            new Matrix(left.address(), left.rowStride(), 0),
            new Matrix(right.address(), 0, right.columnStride()));
    tile[FIELDS + DEPTH] = left.columnStride();
    tile[2 * FIELDS + DEPTH] = right.rowStride();
    return tile;
  }
}
