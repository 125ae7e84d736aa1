package dev.balboa.internal.cpu.matmul;

import dev.balboa.DType;
import dev.balboa.internal.cpu.ReductionKernels;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Copies;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.StreamedMatmul;
import dev.balboa.kernels.TileCopy;
import dev.balboa.kernels.machine.Cpu;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Workers;

/**
 * A few rows times a large matrix of float64 or of 16-bit floats, which is read from memory once,
 * where it lies. Packing or widening it would take longer than the product. No bit of the result
 * depends on the thread count.
 */
final class FewRows {
  /** With more, the arithmetic takes the time, and a packed product does that better. */
  private static final int MOST_ROWS = 12;

  /** A smaller matrix is packed from the cache. */
  private static final long LEAST_ELEMENTS = 1 << 18;

  /** Shorter runs of dense elements would not repay the start of a loop. */
  private static final long SHORTEST_RUN = 256;

  /** Nor would fewer, of which several are read at once. */
  private static final long FEWEST_RUNS = 32;

  /** A row of more floats leaves the level 1 cache, unless several columns share each load. */
  private static final long CACHED_ROW = 6000;

  /** So many terms from dense rows give one partial sum, as a long chain would lose digits. */
  private static final int PART = 512;

  /** Likewise for a dense column, whose terms are dealt out to the lanes. */
  private static final long LONGEST_PIECE = 8192;

  /** The sums of a band of columns stay in the level 2 cache. */
  private static final long WIDEST_BAND = 16_384;

  /** So does this much of the matrix, while each group of rows takes its turn. */
  private static final long BLOCK_BYTES = 256 << 10;

  /** A core reads a byte from memory in about this time. */
  private static final double NANOS_PER_BYTE = 0.04;

  private final StreamedMatmul kernel;
  private final DType type;
  private final int size;
  private final int storedSize;
  private final long m;

  /** The rows, with as many of zeros as fill the last group. */
  private final long height;

  private FewRows(Gemm product) {
    kernel = StreamedMatmul.of(Types.element(product.right()), product.m());
    type = product.type();
    size = type.byteSize();
    storedSize = product.right().byteSize();
    m = product.m();
    height = Math.ceilDiv(m, kernel.height()) * kernel.height();
  }

  static boolean suits(Gemm product, Matrix b) {
    DType stored = product.right();
    boolean hasDenseRows = b.columnStride() == stored.byteSize();
    return product.m() <= MOST_ROWS
        && stored.isFloating()
        && stored != DType.FLOAT32
        && product.n() * product.k() >= LEAST_ELEMENTS
        && (hasDenseRows || b.rowStride() == stored.byteSize())
        && (hasDenseRows ? fillsVectors(product.n()) : product.k() >= SHORTEST_RUN)
        && (hasDenseRows ? product.k() : product.n()) >= FEWEST_RUNS
        && (product.m() > 1 || suitsOneRow(stored, hasDenseRows, product.k()))
        && Cpu.VECTOR_BITS > 0;
  }

  /** The columns that the widest vectors leave over take a slow pass of their own. */
  private static boolean fillsVectors(long n) {
    return n >= SHORTEST_RUN && n % 16 <= n / 32;
  }

  /** Elsewhere a reduction, which has less to set up, reads as quickly. */
  private static boolean suitsOneRow(DType stored, boolean hasDenseRows, long k) {
    return hasDenseRows ? stored == DType.BFLOAT16 : stored != DType.FLOAT64 && k > CACHED_ROW;
  }

  /** What whole vectors and streams leave over goes to the ordinary kernels. */
  static void run(Gemm product, Matrix result, Matrix a, Matrix b) {
    FewRows rows = new FewRows(product);
    boolean hasDenseRows = b.columnStride() == rows.storedSize;
    int lanes = rows.kernel.lanes();
    long n = product.n() - product.n() % (hasDenseRows ? lanes : rows.kernel.streams());
    long k = product.k() - product.k() % (hasDenseRows ? rows.kernel.streams() : lanes);
    try (Workspace work = new Workspace()) {
      Matrix left = rows.padded(work, product.left(), a, k);
      if (hasDenseRows) {
        rows.byRows(work, n, k, result, left, b);
      } else {
        rows.byColumns(n, k, result, left, b);
      }
    }
    if (k < product.k()) {
      product.part(n, product.k() - k).runPacked(result, a.from(0, k), b.from(k, 0), true);
    }
    if (n < product.n()) {
      product
          .part(product.n() - n, product.k())
          .runPacked(result.from(0, n), a, b.from(0, n), false);
    }
  }

  private Matrix padded(Workspace work, DType given, Matrix a, long k) {
    long rowBytes = TileCopy.spreadOverCache(k * size);
    Matrix copy = new Matrix(work.temporary(height * rowBytes), rowBytes, size);
    Types.converter(given, type).run(new long[] {m, k}, copy.operand(), a.operand());
    Memory.clear(copy.from(m, 0).address(), (height - m) * rowBytes);
    return copy;
  }

  /** Sums each part of the terms on its own, in bands of columns, and then adds the parts. */
  private void byRows(Workspace work, long n, long k, Matrix result, Matrix left, Matrix b) {
    long parts = Math.ceilDiv(k, PART);
    long wanted = Math.max(Math.ceilDiv(n, WIDEST_BAND), Math.ceilDiv(2L * Workers.count(), parts));
    long width = Math.ceilDiv(n, wanted * SHORTEST_RUN) * SHORTEST_RUN;
    long bands = Math.ceilDiv(n, width);
    long rowBytes = TileCopy.spreadOverCache(n * size);
    Matrix sums = new Matrix(work.temporary(parts * height * rowBytes), rowBytes, size);
    Workers.split(
        parts * bands,
        nanos(width * Math.min(k, PART)),
        (first, last) -> {
          for (long index = first; index < last; index++) {
            long part = index / bands;
            long column = index % bands * width;
            sumPart(
                (int) Math.min(width, n - column),
                (int) Math.min(PART, k - part * PART),
                sums.from(part * height, column),
                left.from(0, part * PART),
                b.from(part * PART, column));
          }
        });
    long[] strides = {height * rowBytes, rowBytes, size, 0};
    addUp(parts, n, 1, new Operand(sums.address(), strides), result);
  }

  private void sumPart(int n, int k, Matrix sums, Matrix left, Matrix b) {
    for (long row = 0; row < height; row++) {
      Memory.clear(sums.from(row, 0).address(), (long) n * size);
    }
    int gap = k / kernel.streams();
    int step = (int) rowsOfBlock(n) / kernel.streams();
    for (int at = 0; at < gap; at += step) {
      for (long row = 0; row < height; row += kernel.height()) {
        kernel.addTerms(
            n, Math.min(step, gap - at), gap, sums.from(row, 0), left.from(row, at), b.from(at, 0));
      }
    }
  }

  private void byColumns(long n, long k, Matrix result, Matrix left, Matrix b) {
    long width = rowsOfBlock(Math.min(k, LONGEST_PIECE));
    Workers.split(
        Math.ceilDiv(n, width),
        nanos(width * k),
        (first, last) -> {
          for (long column = first * width; column < Math.min(n, last * width); column += width) {
            int count = (int) Math.min(width, n - column);
            dots(count, k, result.from(0, column), left, b.from(0, column));
          }
        });
  }

  private void dots(int n, long k, Matrix result, Matrix left, Matrix b) {
    long[] sizes = {Math.ceilDiv(k, LONGEST_PIECE), height, n, kernel.lanes()};
    try (Workspace work = new Workspace()) {
      long address = work.temporary(sizes[0] * height * n * kernel.lanes() * size);
      Operand sums = Operand.dense(address, sizes, size);
      for (long at = 0; at < k; at += LONGEST_PIECE) {
        for (long row = 0; row < height; row += kernel.height()) {
          int terms = (int) Math.min(LONGEST_PIECE, k - at);
          kernel.partialSums(n, terms, address, left.from(row, at), b.from(at, 0));
          address += kernel.height() * sums.strides()[1];
        }
      }
      addUp(sizes[0], n, kernel.lanes(), sums, result);
    }
  }

  /** Returns how many dense runs of some length make a block. */
  private long rowsOfBlock(long length) {
    return Math.ceilDiv(BLOCK_BYTES, length * storedSize * kernel.streams()) * kernel.streams();
  }

  private double nanos(long elements) {
    return NANOS_PER_BYTE * elements * storedSize * height / kernel.height();
  }

  /** Adds up partial sums whose axes are the parts, the rows, the columns and the lanes. */
  private void addUp(long parts, long n, long lanes, Operand sums, Matrix result) {
    try (Workspace work = new Workspace()) {
      Matrix totals = new Matrix(work.temporary(m * n * size), n * size, size);
      boolean[] summed = {true, false, false, true};
      ReductionKernels.SUM
          .kernel(type, type)
          .run(new long[] {parts, m, n, lanes}, summed, totals.address(), sums);
      Copies.copy(size, new long[] {m, n}, result.operand(), totals.operand());
    }
  }
}
