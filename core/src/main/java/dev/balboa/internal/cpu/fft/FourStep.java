package dev.balboa.internal.cpu.fft;

import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.machine.Workers;

/**
 * Bailey's transform of one long signal, as a matrix: down the columns, a twiddle for each point,
 * and along the rows. Each of those short transforms has others beside it for the vectors and the
 * workers to take, and stays in the cache.
 */
final class FourStep implements ComplexFft {
  /** A shorter signal has too few rows or columns to fill the vectors. */
  static final int SHORTEST = 256;

  private final FftSteps steps;
  private final int rows;
  private final int columns;
  private final Stockham down;
  private final Stockham along;
  private final Dense twiddles;

  FourStep(FftSteps steps, int length) {
    int side = (int) Math.sqrt(length);
    while (length % side != 0) {
      side--;
    }
    this.steps = steps;
    this.rows = side;
    this.columns = length / side;
    this.down = new Stockham(steps, rows);
    this.along = new Stockham(steps, columns);
    this.twiddles = Roots.table(steps.type, length, length, 1, i -> i / columns * (i % columns));
  }

  @Override
  public Signals run(Workspace work, Signals input, int width) {
    int size = steps.size;
    Signals signal = asMatrix(input, columns);
    Signals factors = asMatrix(Signals.ofTable(work, twiddles), columns);
    Signals result = Signals.allocate(work, size, (long) rows * columns, 1);
    Signals turned = asMatrix(result, rows);
    forEachStrip(
        rows,
        columns,
        (strip, first, count) -> {
          Signals dense = Signals.allocate(strip, size, rows, count);
          dense.copyFrom(signal.map(part -> part.from(0, first)), size, rows, count);
          Signals done = down.run(strip, dense, count);
          steps.multiply(rows, count, done, done, factors.map(part -> part.from(0, first)));
          turned.map(part -> part.from(first, 0).transposed()).copyFrom(done, size, rows, count);
        });
    forEachStrip(
        columns,
        rows,
        (strip, first, count) -> {
          Signals place = turned.map(part -> part.from(0, first));
          place.copyFrom(along.run(strip, place, count), size, columns, count);
        });
    return result;
  }

  private static Signals asMatrix(Signals line, int width) {
    return line.map(part -> new Matrix(part.address(), part.rowStride() * width, part.rowStride()));
  }

  private interface StripTask {
    void run(Workspace work, long first, int count);
  }

  private void forEachStrip(int length, int count, StripTask task) {
    int width = Stockham.widthFor(length, steps.size);
    Workers.split(
        Math.ceilDiv(count, width),
        0.4 * steps.size * length * Math.min(count, width),
        (start, end) -> {
          for (long first = start * width; first < end * width; first += width) {
            try (Workspace work = new Workspace()) {
              task.run(work, first, (int) Math.min(width, count - first));
            }
          }
        });
  }
}
