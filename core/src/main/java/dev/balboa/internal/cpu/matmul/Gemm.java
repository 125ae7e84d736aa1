package dev.balboa.internal.cpu.matmul;

import dev.balboa.DType;
import dev.balboa.internal.cpu.ArithmeticKernels;
import dev.balboa.internal.cpu.Epilogue;
import dev.balboa.internal.cpu.ReductionKernels;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Copies;
import dev.balboa.kernels.DirectMatmul;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.PackedMatmul;
import dev.balboa.kernels.ReductionKernel;
import dev.balboa.kernels.machine.Workers;
import java.util.function.Consumer;

/**
 * One matrix product: it picks a kernel, and divides the work among the workers. No size is 0.
 *
 * @param left the left operand's type: float32, float64, int32, int64 or a 16-bit float
 * @param right the right one's, which is the same, but that 16-bit floats and float32 mix
 * @param m the result's rows
 * @param n the result's columns
 * @param k the inner size
 */
public record Gemm(DType left, DType right, long m, long n, long k) {
  /** Kernels add a block of terms at a time to the result, which loses digits over many blocks. */
  private static final int LONGEST_UNDIVIDED = 1 << 14;

  /** For a single row or column, oneDNN adds each term straight to the result. */
  private static final int LONGEST_CHAIN = 512;

  /** A core does some 25 multiply-adds of floats in a nanosecond. */
  private static final double NANOS_PER_TERM = 0.04;

  /** A product with no more elements than this, and long sums, is divided along those. */
  private static final int SMALL_RESULT = 128 * 128;

  /** A row is widened beforehand for a matrix of so many columns, and so many elements. */
  private static final int FEWEST_TO_WIDEN = 8;

  private static final int WORTH_WIDENING = 1 << 12;

  private static final int DEEP_PART = 1024;
  private static final int MOST_DEEP_PARTS = 16;

  /** A product of operands of one type. */
  public Gemm(DType type, long m, long n, long k) {
    this(type, type, m, n, k);
  }

  /** Returns the result's type, in which the terms are computed too. */
  DType type() {
    return Types.working(left);
  }

  /** Returns the product of the same rows with another number of columns and of terms. */
  Gemm part(long columns, long terms) {
    return new Gemm(left, right, m, columns, terms);
  }

  private Gemm transposed() {
    return new Gemm(/* left= */ right, /* right= */ left, /* m= */ n, /* n= */ m, k);
  }

  /**
   * Multiplies matrices of any strides into one whose rows are dense.
   *
   * @param adds whether the product is added to what the result holds
   */
  public void run(Matrix result, Matrix a, Matrix b, boolean adds) {
    if (adds) {
      runPacked(result, a, b, true);
    } else {
      run(result, a, b, Epilogue.NONE);
    }
  }

  void run(Matrix result, Matrix a, Matrix b, Epilogue epilogue) {
    if (isDirect(b)) {
      DirectMatmul.of(Types.element(type())).run((int) m, (int) n, (int) k, result, a, b);
    } else if (FewRows.suits(this, b)) {
      FewRows.run(this, result, a, b);
    } else if (m == 1) {
      runOneRow(result.address(), a, b.transposed());
    } else if (n == 1 && result.rowStride() == type().byteSize()) {
      Matrix row = new Matrix(result.address(), m * type().byteSize(), type().byteSize());
      transposed().run(row, b.transposed(), a.transposed(), Epilogue.NONE);
    } else if (FewRows.suits(transposed(), a.transposed())) {
      viaTranspose(result, sums -> FewRows.run(transposed(), sums, b.transposed(), a.transposed()));
    } else if (isDeep()) {
      runDeep(result, a, b);
    } else if (Sgemm.prefersTransposed(this, result, b)) {
      viaTranspose(result, sums -> transposed().runNarrow(sums, b.transposed(), a.transposed()));
    } else {
      runParts(result, a, b, false, epilogue);
      return;
    }
    epilogue.finish(result.address(), m, 0, n);
  }

  /** As {@link #run}, but always divided into parts of the result, and never along the sums. */
  public void runPacked(Matrix result, Matrix a, Matrix b, boolean adds) {
    runParts(result, a, b, adds, Epilogue.NONE);
  }

  private void runParts(Matrix result, Matrix a, Matrix b, boolean adds, Epilogue epilogue) {
    Grid grid = Grid.of(this);
    if (grid.count() == 1) {
      runAlone(result, a, b, adds);
      epilogue.finish(result.address(), m, 0, n);
      return;
    }
    Workers.split(
        grid.count(),
        nanos() / grid.count(),
        (first, last) -> {
          for (long index = first; index < last; index++) {
            long row = index / grid.across() * grid.height();
            long column = index % grid.across() * grid.width();
            Gemm part =
                new Gemm(
                    left,
                    right,
                    Math.min(grid.height(), m - row),
                    Math.min(grid.width(), n - column),
                    k);
            Matrix block = result.from(row, column);
            part.runAlone(block, a.from(row, 0), b.from(0, column), adds);
            epilogue.finish(block.address(), part.m, column, part.n);
          }
        });
  }

  /** A small result of long sums, such as a Gram matrix, is divided along them instead. */
  private boolean isDeep() {
    return m * n <= SMALL_RESULT
        && k >= 2 * DEEP_PART
        && k >= 16 * Math.max(m, n)
        && nanos() >= 4 * Grid.LEAST_SHARED_NANOS;
  }

  private boolean isDirect(Matrix b) {
    return left == type() && right == left && DirectMatmul.suits(left.byteSize(), m, n, k, b);
  }

  private void runDeep(Matrix result, Matrix a, Matrix b) {
    long parts = Long.highestOneBit(Math.min(MOST_DEEP_PARTS, k / DEEP_PART));
    int size = type().byteSize();
    long[] sizes = {parts, m, n};
    try (Workspace work = new Workspace()) {
      Matrix sums = new Matrix(work.temporary((parts + 1) * m * n * size), n * size, size);
      Workers.split(
          parts,
          nanos() / parts,
          (first, last) -> {
            for (long part = first; part < last; part++) {
              long start = k / parts * part;
              new Gemm(left, right, m, n, part == parts - 1 ? k - start : k / parts)
                  .runAlone(sums.from(part * m, 0), a.from(0, start), b.from(start, 0), false);
            }
          });
      Matrix total = sums.from(parts * m, 0);
      ReductionKernels.SUM
          .kernel(type(), type())
          .run(
              sizes,
              new boolean[] {true, false, false},
              total.address(),
              Operand.dense(sums.address(), sizes, size));
      Copies.copy(size, new long[] {m, n}, result.operand(), total.operand());
    }
  }

  /** Has the transpose of the product written to a dense matrix, and copies that to the result. */
  private void viaTranspose(Matrix result, Consumer<Matrix> product) {
    int size = type().byteSize();
    try (Workspace work = new Workspace()) {
      Matrix sums = new Matrix(work.temporary(n * m * size), m * size, size);
      product.accept(sums);
      Copies.copy(size, new long[] {m, n}, result.operand(), sums.transposed().operand());
    }
  }

  /** Multiplies by a dense copy of a narrow right operand. */
  private void runNarrow(Matrix result, Matrix a, Matrix b) {
    int size = right.byteSize();
    try (Workspace work = new Workspace()) {
      Matrix dense = new Matrix(work.temporary(k * n * size), n * size, size);
      Copies.copy(size, new long[] {k, n}, dense.operand(), b.operand());
      runPacked(result, a, dense, false);
    }
  }

  double nanos() {
    return NANOS_PER_TERM * m * n * k * type().byteSize() / Float.BYTES;
  }

  /** Each element of the matrix is used once, so packing it would only double the traffic. */
  private void runOneRow(long result, Matrix row, Matrix matrix) {
    if (left != type() && n >= FEWEST_TO_WIDEN && n * k >= WORTH_WIDENING) {
      runWidenedRow(result, row, matrix);
      return;
    }
    if (right == DType.FLOAT16
        && left == DType.FLOAT32
        && PairedHalves.tryMultiply(result, matrix, n, k, row)) {
      return;
    }
    ReductionKernel dot = MatrixProducts.dot(/* left= */ right, /* right= */ left);
    Operand repeated = new Operand(row.address(), new long[] {0, row.columnStride()});
    dot.run(new long[] {n, k}, new boolean[] {false, true}, result, matrix.operand(), repeated);
  }

  /** Widens a row of 16-bit floats once, and not again for each of the matrix's columns. */
  private void runWidenedRow(long result, Matrix row, Matrix matrix) {
    try (Workspace work = new Workspace()) {
      Matrix wide = new Matrix(work.temporary(k * Float.BYTES), k * Float.BYTES, Float.BYTES);
      Types.converter(left, type()).run(new long[] {1, k}, wide.operand(), row.operand());
      new Gemm(type(), right, 1, n, k).runOneRow(result, wide, matrix);
    }
  }

  void runAlone(Matrix result, Matrix a, Matrix b, boolean adds) {
    if (k > (m == 1 || n == 1 ? LONGEST_CHAIN : LONGEST_UNDIVIDED) && type() == DType.FLOAT32) {
      runInHalves(result, a, b, adds);
    } else if (left != type() || right != type()) {
      HalfGemm.run(this, result, a, b, adds);
    } else if (!adds && isDirect(b)) {
      DirectMatmul.of(Types.element(type())).run((int) m, (int) n, (int) k, result, a, b);
    } else if (Sgemm.suits(this, result)) {
      Sgemm.run(this, result, a, b, adds);
    } else if (Dgemm.suits(this, result)) {
      Dgemm.run(this, result, a, b, adds);
    } else {
      PackedMatmul.of(Types.element(type())).run(m, n, k, result, a, b, adds);
    }
  }

  /** Sums pairwise. */
  private void runInHalves(Matrix result, Matrix a, Matrix b, boolean adds) {
    long half = k / 2;
    part(n, half).runAlone(result, a, b, adds);
    try (Workspace work = new Workspace()) {
      Matrix rest = new Matrix(work.temporary(m * n * Float.BYTES), n * Float.BYTES, Float.BYTES);
      part(n, k - half).runAlone(rest, a.from(0, half), b.from(half, 0), false);
      ArithmeticKernels.ADD
          .get(DType.FLOAT32)
          .run(new long[] {m, n}, result.operand(), result.operand(), rest.operand());
    }
  }
}
