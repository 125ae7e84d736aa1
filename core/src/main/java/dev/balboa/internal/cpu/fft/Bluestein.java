package dev.balboa.internal.cpu.fft;

import static dev.balboa.DType.FLOAT64;

import dev.balboa.Shape;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.machine.Memory;

/**
 * Bluestein's transform of any length: a convolution with a chirp, by transforms of a longer one.
 */
final class Bluestein implements ComplexFft {
  private final FftSteps steps;
  private final int length;
  private final int padded;
  private final ComplexFft inner;
  private final Dense chirp;

  /** The spectrum of the chirp's conjugate, over the padded length. */
  private final Dense response;

  Bluestein(FftSteps steps, int length, boolean isAlone) {
    this.steps = steps;
    this.length = length;
    this.padded = paddedLength(length);
    this.inner = ComplexFft.of(steps, padded, isAlone);
    this.chirp = Roots.table(steps.type, length, 2L * length, 1, this::square);
    this.response = response();
  }

  /**
   * Returns a length with small factors that holds the convolution, and is at most a quarter more.
   */
  static int paddedLength(int length) {
    int least = 2 * length - 1;
    int step = Integer.highestOneBit(least) / 4;
    return Math.ceilDiv(least, step) * step;
  }

  /** It is computed in float64, so that it adds no more than its own rounding. */
  private Dense response() {
    FftSteps wide = FftSteps.of(FLOAT64);
    Dense table = Dense.unscoped(new Spec(steps.type, Shape.matrix(2, padded)));
    Dense conjugate =
        Roots.table(
            FLOAT64, padded, 2L * length, 1.0 / padded, j -> -square(Math.min(j, padded - j)));
    try (Workspace work = new Workspace()) {
      Signals wrapped = Signals.ofTable(work, conjugate);
      Signals spectrum =
          ComplexFft.of(wide, padded, true).run(work, wrapped.map(Bluestein::oneSignal), 1);
      Matrix real = new Matrix(work.output(table, FLOAT64), Double.BYTES, Double.BYTES);
      new Signals(real, real.from(padded, 0)).copyFrom(spectrum, Double.BYTES, padded, 1);
    }
    return table;
  }

  private static Matrix oneSignal(Matrix part) {
    return new Matrix(part.address(), part.rowStride(), part.rowStride());
  }

  private long square(long j) {
    return j * j % (2L * length);
  }

  @Override
  public Signals run(Workspace work, Signals input, int width) {
    Signals chirps = Signals.ofTable(work, chirp);
    Signals signal = Signals.allocate(work, steps.size, padded, width);
    steps.multiply(length, width, signal, input, chirps);
    Signals padding = signal.points(length, 1);
    long bytes = (padded - length) * padding.real().rowStride();
    Memory.clear(padding.real().address(), bytes);
    Memory.clear(padding.imaginary().address(), bytes);
    try (Workspace forwards = new Workspace()) {
      steps.multiply(
          padded,
          width,
          signal,
          inner.run(forwards, signal, width),
          Signals.ofTable(forwards, response));
    }
    try (Workspace backwards = new Workspace()) {
      steps.multiply(
          length, width, signal, inner.run(backwards, signal.swapped(), width).swapped(), chirps);
    }
    return signal;
  }
}
