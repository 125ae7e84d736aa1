package dev.balboa.kernels;

import static dev.balboa.kernels.codegen.Loop.ADDRESS;
import static dev.balboa.kernels.codegen.Loop.FIELDS;

import dev.balboa.kernels.codegen.FormulaLoops;
import dev.balboa.kernels.codegen.Loop;
import dev.balboa.kernels.codegen.ProductLoop;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Formula;
import dev.balboa.kernels.machine.Cpu;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Scratch;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A matrix product on one thread, for operands of any strides.
 *
 * <p>Blocks of both operands are copied into the order in which {@link ProductLoop} reads them: a
 * strip of the left one stays in the level 1 cache while panels of the right one stream past it
 * from level 2. An element of the result does not depend on how the product was divided among
 * threads.
 */
public final class PackedMatmul {
  private static final int BLOCK_DEPTH = 256;
  private static final int RIGHT_BLOCK_BYTES = 256 << 10;
  private static final int LEFT_BLOCK_BYTES = 2 << 20;
  private static final Map<Element, PackedMatmul> KERNELS = new ConcurrentHashMap<>();

  private final int size;
  private final ProductLoop tile;
  private final Loop accumulate;
  private final Twins add;

  private PackedMatmul(Element type) {
    Formula sum = Formula.of(List.of(type, type), type, x -> x.get(0).add(x.get(1)));
    int lanes = FormulaLoops.lanes(sum.codelet());
    size = type.size();
    int rowBytes = (int) TileCopy.spreadOverCache((long) BLOCK_DEPTH * size);
    // The tile, one row of the right panel and one left element must fit 16 or 32 registers.
    tile = new ProductLoop(type, lanes, 6, Cpu.VECTOR_BITS == 512 ? 4 : 2, rowBytes);
    accumulate = tile.generate();
    add = Twins.map("addTile", sum);
  }

  /** Returns the kernel for float32, float64, int32 or int64. */
  public static PackedMatmul of(Element type) {
    return KERNELS.computeIfAbsent(type, PackedMatmul::new);
  }

  /**
   * Computes an {@code m} by {@code n} product, with {@code k} at least 1.
   *
   * @param result a matrix whose rows are dense
   * @param adds whether the product is added to what the result holds
   */
  public void run(long m, long n, long k, Matrix result, Matrix left, Matrix right, boolean adds) {
    int height = blockSize(m, LEFT_BLOCK_BYTES / tile.leftRowBytes(), tile.height());
    int width = blockSize(n, RIGHT_BLOCK_BYTES / BLOCK_DEPTH / size, tile.width());
    try (Scratch scratch = Scratch.open()) {
      Matrix packedLeft =
          new Matrix(
              scratch.allocate((long) height * tile.leftRowBytes()), tile.leftRowBytes(), size);
      long packedRight = scratch.allocate(Math.min(k, BLOCK_DEPTH) * width * size);
      Matrix edge = panel(scratch.allocate((long) tile.height() * tile.width() * size));
      for (long row = 0; row < m; row += height) {
        int rows = (int) Math.min(height, m - row);
        for (long at = 0; at < k; at += BLOCK_DEPTH) {
          int depth = (int) Math.min(BLOCK_DEPTH, k - at);
          packLeft(packedLeft, left.from(row, at), rows, depth);
          for (long column = 0; column < n; column += width) {
            Block block = new Block(rows, (int) Math.min(width, n - column), depth, adds || at > 0);
            packRight(packedRight, right.from(at, column), block);
            multiply(block, result.from(row, column), packedLeft, packedRight, edge);
          }
        }
      }
    }
  }

  private record Block(int rows, int columns, int depth, boolean adds) {}

  /** Divides a length into equal blocks of whole tiles, none much above a limit. */
  private static int blockSize(long length, int limit, int multiple) {
    long even = Math.ceilDiv(length, Math.ceilDiv(length, limit));
    return (int) Math.ceilDiv(even, multiple) * multiple;
  }

  private void packLeft(Matrix packed, Matrix left, int rows, int depth) {
    TileCopy.of(size).copy(rows, depth, packed, left);
    // What scratch held before could be subnormal, which is slow to multiply.
    for (int row = rows; row % tile.height() != 0; row++) {
      Memory.clear(packed.from(row, 0).address(), (long) depth * size);
    }
  }

  private void packRight(long packed, Matrix right, Block block) {
    for (int column = 0; column < block.columns(); column += tile.width()) {
      int width = Math.min(tile.width(), block.columns() - column);
      Matrix panel = panel(packed + (long) column * block.depth() * size);
      if (width < tile.width()) {
        Memory.clear(panel.address(), block.depth() * panel.rowStride());
      }
      TileCopy.of(size).copy(block.depth(), width, panel, right.from(0, column));
    }
  }

  private void multiply(Block block, Matrix result, Matrix left, long right, Matrix edge) {
    long[] operands = new long[3 * FIELDS];
    for (int row = 0; row < block.rows(); row += tile.height()) {
      int rows = Math.min(tile.height(), block.rows() - row);
      operands[FIELDS + ADDRESS] = left.address() + row * left.rowStride();
      for (int i = 0; i < rows && !block.adds(); i++) {
        Memory.clear(result.from(row + i, 0).address(), (long) block.columns() * size);
      }
      for (int column = 0; column < block.columns(); column += tile.width()) {
        int columns = Math.min(tile.width(), block.columns() - column);
        operands[2 * FIELDS + ADDRESS] = right + (long) column * block.depth() * size;
        if (rows == tile.height() && columns == tile.width()) {
          result.from(row, column).describe(operands, 0);
          accumulate.run(operands, 1, 1, block.depth());
        } else {
          edge.describe(operands, 0);
          Memory.clear(edge.address(), tile.height() * edge.rowStride());
          accumulate.run(operands, 1, 1, block.depth());
          Matrix corner = result.from(row, column);
          add.run(Matrix.tile(corner, corner, edge), rows, columns, 0);
        }
      }
    }
  }

  private Matrix panel(long address) {
    return new Matrix(address, (long) tile.width() * size, size);
  }
}
