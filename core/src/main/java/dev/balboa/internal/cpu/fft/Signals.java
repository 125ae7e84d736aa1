package dev.balboa.internal.cpu.fft;

import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Copies;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.TileCopy;
import dev.balboa.kernels.TileKernel;
import java.util.Arrays;
import java.util.function.UnaryOperator;

/**
 * Complex signals that lie side by side: a row for each point, and a column for each signal. So a
 * step of a transform is one vector loop across them.
 *
 * @param real the real parts
 * @param imaginary the imaginary parts
 */
record Signals(Matrix real, Matrix imaginary) {
  /** Keeps the same point of two buffers out of the same set of the cache. */
  private static final int STAGGER = 320;

  /** Returns dense room for so many points of so many signals. */
  static Signals allocate(Workspace work, int size, long points, int width) {
    long bytes = points * width * size + STAGGER;
    long address = work.temporary(2 * bytes);
    return new Signals(
        new Matrix(address, (long) width * size, size),
        new Matrix(address + bytes, (long) width * size, size));
  }

  /** Returns a table of constants, each of which serves a point of every signal. */
  static Signals ofTable(Workspace work, Dense table) {
    int size = table.dtype().byteSize();
    long address = work.address(table);
    return new Signals(
        new Matrix(address, size, 0), new Matrix(address + table.size(1) * size, size, 0));
  }

  Signals map(UnaryOperator<Matrix> view) {
    return new Signals(view.apply(real), view.apply(imaginary));
  }

  /** Returns every so many points from one on. A negative step goes backwards. */
  Signals points(long first, long step) {
    return map(part ->
        new Matrix(part.from(first, 0).address(), part.rowStride() * step, part.columnStride()));
  }

  /** Exchanges the two parts. Done before and after a transform, that reverses its direction. */
  Signals swapped() {
    return new Signals(imaginary, real);
  }

  void copyFrom(Signals source, int size, int points, int width) {
    copy(real, source.real, size, points, width);
    copy(imaginary, source.imaginary, size, points, width);
  }

  static void copy(Matrix target, Matrix source, int size, int points, int width) {
    if (width == 1) {
      Copies.copy(size, new long[] {points}, line(target), line(source));
    } else {
      TileCopy.of(size).copy(points, width, target, source);
    }
  }

  private static Operand line(Matrix part) {
    return new Operand(part.address(), new long[] {part.rowStride()});
  }

  /** Runs a kernel at so many points. For a single signal, its vectors run along them. */
  static void apply(TileKernel kernel, int points, int width, Matrix... operands) {
    if (width == 1) {
      kernel.runLine(
          points, Arrays.stream(operands).map(Matrix::transposed).toArray(Matrix[]::new));
    } else {
      kernel.run(points, width, operands);
    }
  }
}
