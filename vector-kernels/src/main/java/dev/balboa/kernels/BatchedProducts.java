package dev.balboa.kernels;

import static dev.balboa.kernels.codegen.Loop.ADDRESS;
import static dev.balboa.kernels.codegen.Loop.COLUMN;
import static dev.balboa.kernels.codegen.Loop.DEPTH;
import static dev.balboa.kernels.codegen.Loop.FIELDS;

import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Scratch;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Multiplies many small matrices, with vectors across the batch. Each element is summed in the
 * order in which {@link PackedMatmul} sums it.
 */
public final class BatchedProducts {
  /** The longest side of a matrix. From here on, a matrix kernel's own vectors are full enough. */
  public static final int LONGEST_SIDE = 12;

  /** Fewer matrices would not fill the vectors. */
  public static final int FEWEST = 16;

  /** The copies of a tile's operands stay in the level 1 cache. */
  private static final int TILE_BYTES = 32 << 10;

  private static final Map<Element, BatchedProducts> KERNELS = new ConcurrentHashMap<>();

  private final int size;
  private final Twins mulAdd;

  /**
   * The sizes of one product.
   *
   * @param m the result's rows
   * @param n its columns
   * @param k the inner size
   */
  public record Sides(int m, int n, int k) {}

  private BatchedProducts(Element type) {
    size = type.size();
    mulAdd = DirectMatmul.mulAdd(type);
  }

  /** Returns the kernel for float32, float64, int32 or int64. */
  public static BatchedProducts of(Element type) {
    return KERNELS.computeIfAbsent(type, BatchedProducts::new);
  }

  /**
   * Computes every product, on the workers.
   *
   * @param batch the sizes of the batch, whose axes come before a matrix's two in each operand
   */
  public void run(long[] batch, Sides sides, Operand result, Operand a, Operand b) {
    int elements = sides.m * sides.n + sides.k * (sides.m + sides.n);
    int width = Math.max(Twins.WIDEST_FOLD, Integer.highestOneBit(TILE_BYTES / size / elements));
    Space.of(batch, new Operand[] {result, a, b})
        .forEachTile(
            1,
            width,
            0.1 * size * elements,
            (tile, _, count) ->
                runTile(
                    sides,
                    count,
                    new Stack(tile, 0, result),
                    new Stack(tile, 1, a),
                    new Stack(tile, 2, b)));
  }

  /** Where some matrices lie. */
  private record Stack(long address, long matrixStride, long rowStride, long columnStride) {
    Stack(long[] tile, int operand, Operand whole) {
      this(
          tile[operand * FIELDS + ADDRESS],
          tile[operand * FIELDS + COLUMN],
          whole.strides()[whole.strides().length - 2],
          whole.strides()[whole.strides().length - 1]);
    }

    /** Returns the elements from a row on, each with its values in all the matrices as a row. */
    Matrix elementsFrom(int row) {
      return new Matrix(address + row * rowStride, columnStride, matrixStride);
    }
  }

  private void runTile(Sides sides, int count, Stack result, Stack a, Stack b) {
    try (Scratch scratch = Scratch.open()) {
      Stack left = across(a, sides.m, sides.k, count, scratch);
      Stack right = across(b, sides.k, sides.n, count, scratch);
      Stack sums = dense(sides.m, sides.n, count, scratch);
      Memory.clear(sums.address, sides.m * sums.rowStride);
      for (int row = 0; row < sides.m; row++) {
        Matrix factors = new Matrix(left.elementsFrom(row).address(), 0, left.matrixStride);
        long[] tile = Matrix.tile(sums.elementsFrom(row), factors, right.elementsFrom(0));
        tile[FIELDS + DEPTH] = left.columnStride;
        tile[2 * FIELDS + DEPTH] = right.rowStride;
        mulAdd.run(tile, sides.n, count, sides.k);
      }
      copy(sides.m, sides.n, count, result, sums);
    }
  }

  /** Returns matrices in which an element's values lie side by side, or are all the same one. */
  private Stack across(Stack given, int rows, int columns, int count, Scratch scratch) {
    if (given.matrixStride == 0 || given.matrixStride == size) {
      return given;
    }
    Stack copy = dense(rows, columns, count, scratch);
    copy(rows, columns, count, copy, given);
    return copy;
  }

  private Stack dense(int rows, int columns, int count, Scratch scratch) {
    long bytes = TileCopy.spreadOverCache((long) count * size);
    return new Stack(scratch.allocate(bytes * rows * columns), size, columns * bytes, bytes);
  }

  private void copy(int rows, int columns, int count, Stack to, Stack from) {
    boolean joins =
        to.rowStride == columns * to.columnStride && from.rowStride == columns * from.columnStride;
    for (int row = 0; row < (joins ? 1 : rows); row++) {
      TileCopy.of(size)
          .copy(
              joins ? rows * columns : columns,
              count,
              to.elementsFrom(row),
              from.elementsFrom(row));
    }
  }
}
