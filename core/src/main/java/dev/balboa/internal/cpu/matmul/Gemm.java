package dev.balboa.internal.cpu.matmul;

import dev.balboa.DType;
import dev.balboa.ffi.OneDnn;
import dev.balboa.internal.cpu.ArithmeticKernels;
import dev.balboa.internal.cpu.Epilogue;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.PackedMatmul;
import dev.balboa.kernels.ReductionKernel;
import dev.balboa.kernels.machine.Workers;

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

  /** Parts of a product start at multiples of this, which whole tiles of every kernel fill. */
  private static final int PART = 16;

  /** A core does some 25 multiply-adds of floats in a nanosecond. */
  private static final double NANOS_PER_TERM = 0.04;

  /** Below this, each thread's own packing of the shared operand eats what a second core gains. */
  private static final double LEAST_SHARED_NANOS = 20_000;

  /** A product of operands of one type. */
  public Gemm(DType type, long m, long n, long k) {
    this(type, type, m, n, k);
  }

  /** Returns the result's type, in which the terms are computed too. */
  DType type() {
    return Types.working(left);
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
    if (m == 1) {
      timesVector(result.address(), MatrixProducts.dot(right, left), b.transposed(), a);
    } else if (n == 1 && result.rowStride() == type().byteSize()) {
      timesVector(result.address(), MatrixProducts.dot(left, right), a, b.transposed());
    } else {
      runParts(result, a, b, false, epilogue);
      return;
    }
    epilogue.finish(result.address(), m, 0, n);
  }

  /** As {@link #run}, but an element's rounding does not depend on the number of rows. */
  public void runPacked(Matrix result, Matrix a, Matrix b, boolean adds) {
    runParts(result, a, b, adds, Epilogue.NONE);
  }

  private void runParts(Matrix result, Matrix a, Matrix b, boolean adds, Epilogue epilogue) {
    boolean byRows = m >= n;
    long length = byRows ? m : n;
    long parts =
        nanos() < LEAST_SHARED_NANOS ? 1 : Math.min(Workers.count(), Math.ceilDiv(length, PART));
    long each = Math.ceilDiv(length, parts * PART) * PART;
    Workers.split(
        Math.ceilDiv(length, each),
        nanos() / parts,
        (first, last) -> {
          // Joining parts when no worker is free would make oneDNN's rounding depend on timing.
          for (long start = first * each; start < last * each; start += each) {
            long count = Math.min(length - start, each);
            long row = byRows ? start : 0;
            long column = byRows ? 0 : start;
            Gemm part = new Gemm(left, right, byRows ? count : m, byRows ? n : count, k);
            Matrix block = result.from(row, column);
            part.runAlone(block, a.from(row, 0), b.from(0, column), adds);
            epilogue.finish(block.address(), part.m, column, part.n);
          }
        });
  }

  double nanos() {
    return NANOS_PER_TERM * m * n * k * type().byteSize() / Float.BYTES;
  }

  /** Each element of the matrix is used once, so packing it would only double the traffic. */
  private void timesVector(long result, ReductionKernel dot, Matrix matrix, Matrix row) {
    Operand repeated = new Operand(row.address(), new long[] {0, row.columnStride()});
    dot.run(new long[] {m * n, k}, new boolean[] {false, true}, result, matrix.operand(), repeated);
  }

  void runAlone(Matrix result, Matrix a, Matrix b, boolean adds) {
    if (k > (m == 1 || n == 1 ? LONGEST_CHAIN : LONGEST_UNDIVIDED) && type() == DType.FLOAT32) {
      runInHalves(result, a, b, adds);
    } else if (left != type() || right != type()) {
      HalfGemm.run(this, result, a, b, adds);
    } else if (type() == DType.FLOAT32 && OneDnn.hasFastSgemm()) {
      NativeGemm.run(this, result, a, b, adds);
    } else {
      PackedMatmul.of(Types.element(type())).run(m, n, k, result, a, b, adds);
    }
  }

  /** Sums pairwise. */
  private void runInHalves(Matrix result, Matrix a, Matrix b, boolean adds) {
    long half = k / 2;
    new Gemm(left, right, m, n, half).runAlone(result, a, b, adds);
    try (Workspace work = new Workspace()) {
      Matrix rest = new Matrix(work.temporary(m * n * Float.BYTES), n * Float.BYTES, Float.BYTES);
      new Gemm(left, right, m, n, k - half).runAlone(rest, a.from(0, half), b.from(half, 0), false);
      ArithmeticKernels.ADD
          .get(DType.FLOAT32)
          .run(new long[] {m, n}, result.operand(), result.operand(), rest.operand());
    }
  }
}
