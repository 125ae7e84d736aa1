package dev.balboa.internal.cpu.linalg;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.balboa.ffi.ComplexLapack;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.machine.Memory;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;

/** The complex factorisations from LAPACK. */
final class LapackComplexKernels implements ComplexKernels {
  @Override
  public List<ComplexMatrix> eig(ComplexMatrix a, boolean vectors) {
    int n = a.rows;
    if (a.isReal()) {
      return eigOfReal(a, vectors);
    }
    try (Workspace work = new Workspace()) {
      MemorySegment values = doubles(work, 2L * n);
      MemorySegment v = vectors ? doubles(work, 2L * n * n) : MemorySegment.NULL;
      if (!ComplexLapack.zgeev(n, copy(work, a.data), values, v)) {
        return List.of();
      }
      return vectors ? List.of(read(values, n, 1), read(v, n, n)) : List.of(read(values, n, 1));
    }
  }

  /** Real arithmetic takes a third of the time, and gives exact conjugates. */
  private static List<ComplexMatrix> eigOfReal(ComplexMatrix a, boolean vectors) {
    int n = a.rows;
    try (Workspace work = new Workspace()) {
      MemorySegment elements = doubles(work, (long) n * n);
      a.writePart(0, elements.address());
      MemorySegment real = doubles(work, n);
      MemorySegment imag = doubles(work, n);
      MemorySegment v = vectors ? doubles(work, (long) n * n) : MemorySegment.NULL;
      if (!ComplexLapack.dgeev(n, elements, real, imag, v)) {
        return List.of();
      }
      ComplexMatrix values = ComplexMatrix.ofReals(real.toArray(JAVA_DOUBLE));
      for (int i = 0; i < n; i++) {
        values.data[2 * i + 1] = imag.getAtIndex(JAVA_DOUBLE, i);
      }
      return vectors ? List.of(values, paired(values, v.toArray(JAVA_DOUBLE))) : List.of(values);
    }
  }

  private static ComplexMatrix paired(ComplexMatrix values, double[] columns) {
    int n = values.rows;
    ComplexMatrix vectors = new ComplexMatrix(n, n);
    for (int j = 0; j < n; j++) {
      int side = (int) Math.signum(values.get(j, 0).imag());
      int first = side < 0 ? j - 1 : j;
      for (int i = 0; i < n; i++) {
        vectors.data[2 * (j * n + i)] = columns[first * n + i];
        vectors.data[2 * (j * n + i) + 1] = side == 0 ? 0 : side * columns[(first + 1) * n + i];
      }
    }
    return vectors;
  }

  @Override
  public List<ComplexMatrix> eigh(ComplexMatrix a, boolean vectors) {
    try (Workspace work = new Workspace()) {
      MemorySegment v = copy(work, a.data);
      MemorySegment values = doubles(work, a.rows);
      if (!ComplexLapack.zheevd(a.rows, v, values, vectors)) {
        return List.of();
      }
      return vectors ? List.of(reals(values), read(v, a.rows, a.rows)) : List.of(reals(values));
    }
  }

  @Override
  public List<ComplexMatrix> svd(ComplexMatrix a, boolean vectors) {
    int k = Math.min(a.rows, a.columns);
    try (Workspace work = new Workspace()) {
      MemorySegment values = doubles(work, k);
      MemorySegment u = vectors ? doubles(work, 2L * a.rows * k) : MemorySegment.NULL;
      MemorySegment vh = vectors ? doubles(work, 2L * k * a.columns) : MemorySegment.NULL;
      if (!ComplexLapack.zgesdd(a.rows, a.columns, copy(work, a.data), values, u, vh)) {
        return List.of();
      }
      return vectors
          ? List.of(reals(values), read(u, a.rows, k), read(vh, k, a.columns).adjoint())
          : List.of(reals(values));
    }
  }

  @Override
  public List<ComplexMatrix> qr(ComplexMatrix a) {
    try (Workspace work = new Workspace()) {
      MemorySegment packed = copy(work, a.data);
      MemorySegment tau = doubles(work, 2L * a.columns);
      ComplexLapack.zgeqrf(a.rows, a.columns, packed, tau);
      ComplexMatrix r = read(packed, a.rows, a.columns).upperTriangle();
      ComplexLapack.zungqr(a.rows, a.columns, packed, tau);
      return List.of(read(packed, a.rows, a.columns), r);
    }
  }

  @Override
  public List<ComplexMatrix> slogdet(ComplexMatrix a) {
    try (Workspace work = new Workspace()) {
      MemorySegment lu = copy(work, a.data);
      MemorySegment pivots = doubles(work, a.rows);
      ComplexLapack.zgetrf(a.rows, lu, pivots);
      long swaps =
          IntStream.range(0, a.rows).filter(i -> pivots.getAtIndex(JAVA_INT, i) != i + 1).count();
      return JavaComplexKernels.slogdetOfTriangle(
          read(lu, a.rows, a.rows), swaps % 2 == 0 ? 1 : -1);
    }
  }

  private static MemorySegment doubles(Workspace work, long count) {
    return Memory.segment(work.temporary(count * Double.BYTES), count * Double.BYTES);
  }

  private static MemorySegment copy(Workspace work, double[] values) {
    return doubles(work, values.length).copyFrom(MemorySegment.ofArray(values));
  }

  private static ComplexMatrix read(MemorySegment elements, int rows, int columns) {
    return new ComplexMatrix(rows, columns, elements.toArray(JAVA_DOUBLE));
  }

  private static ComplexMatrix reals(MemorySegment values) {
    return ComplexMatrix.ofReals(values.toArray(JAVA_DOUBLE));
  }
}
