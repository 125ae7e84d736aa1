package dev.balboa.internal.cpu.fft;

import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Matrix;

/**
 * Stockham's transform, for a length whose factors are small. It goes to and fro between two
 * buffers, so that every pass reads and writes long runs, and none is needed to reorder the result.
 */
final class Stockham implements ComplexFft {
  private static final int[] RADICES = {7, 5, 3, 4, 2};

  /** The two buffers of some signals stay in the level 2 cache. */
  private static final int BUFFER_BYTES = 128 << 10;

  private final FftSteps steps;
  private final int length;
  private final Dense roots;

  Stockham(FftSteps steps, int length) {
    this.steps = steps;
    this.length = length;
    this.roots = Roots.table(steps.type, length, length, 1, turns -> turns);
  }

  static boolean takes(int length) {
    int rest = length;
    while (radixOf(rest) > 1) {
      rest /= radixOf(rest);
    }
    return rest == 1;
  }

  /** Returns how many signals of a length are best transformed together. */
  static int widthFor(int length, int size) {
    return Math.clamp(Integer.highestOneBit(BUFFER_BYTES / 2 / size / length), 64 / size, 256);
  }

  private static int radixOf(int length) {
    for (int radix : RADICES) {
      if (length % radix == 0) {
        return radix;
      }
    }
    return 1;
  }

  @Override
  public Signals run(Workspace work, Signals input, int width) {
    Signals[] buffers = {
      Signals.allocate(work, steps.size, length, width),
      Signals.allocate(work, steps.size, length, width)
    };
    Signals twiddles = Signals.ofTable(work, roots);
    Signals from = input;
    for (int done = 1, pass = 0; done < length; done *= radixOf(length / done), pass++) {
      runPass(buffers[pass % 2], from, twiddles, done, width);
      from = buffers[pass % 2];
    }
    return from;
  }

  /** Takes a pass after others whose radices multiply to some number, for as many points a run. */
  private void runPass(Signals to, Signals from, Signals twiddles, int done, int width) {
    int radix = radixOf(length / done);
    int runs = length / done / radix;
    Matrix[] operands = new Matrix[runs > 1 ? 6 * radix - 2 : 4 * radix];
    for (int j = 0; j < radix; j++) {
      put(operands, j, to.points((long) j * done, (long) radix * done));
      put(operands, radix + j, from.points((long) j * runs * done, done));
      if (j > 0 && runs > 1) {
        put(operands, 2 * radix + j - 1, twiddles.points(0, (long) j * done));
      }
    }
    steps.butterfly(radix, runs > 1).run(runs, done * width, operands);
  }

  private static void put(Matrix[] operands, int position, Signals signals) {
    operands[2 * position] = signals.real();
    operands[2 * position + 1] = signals.imaginary();
  }
}
