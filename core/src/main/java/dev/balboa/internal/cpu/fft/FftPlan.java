package dev.balboa.internal.cpu.fft;

import dev.balboa.DType;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.machine.Memory;
import org.jspecify.annotations.Nullable;

/**
 * One of the four transforms for one length, in terms of a complex forward one. A real signal of an
 * even length counts as a complex one of half that, whose spectrum is then untangled.
 */
final class FftPlan {
  private final FftSteps steps;
  private final FftKind kind;
  private final int length;
  private final ComplexFft complex;
  private final @Nullable Dense untangling;

  FftPlan(DType type, FftKind kind, int length, boolean isAlone) {
    this.steps = FftSteps.of(type);
    this.kind = kind;
    this.length = length;
    int points = complexLength(kind, length);
    this.complex = ComplexFft.of(steps, points, isAlone);
    // These are -i w / 2, or their conjugates over half the length.
    long sign = kind == FftKind.RFFT ? 1 : -1;
    this.untangling =
        points == length
            ? null
            : Roots.table(
                type,
                points,
                4L * length,
                sign > 0 ? 0.5 : 1.0 / length,
                k -> sign * (4 * k + length));
  }

  static int complexLength(FftKind kind, int length) {
    return (kind == FftKind.RFFT || kind == FftKind.IRFFT) && length % 2 == 0 ? length / 2 : length;
  }

  /** Transforms so many signals. Where they are real, the imaginary part is ignored. */
  void run(Signals output, Signals input, int width) {
    try (Workspace work = new Workspace()) {
      switch (kind) {
        case FFT ->
            output.copyFrom(
                complex.run(work, across(work, input, length, width), width),
                steps.size,
                length,
                width);
        case IFFT ->
            output.copyFrom(
                inverse(work, across(work, input, length, width), width),
                steps.size,
                length,
                width);
        case RFFT ->
            output.copyFrom(ofReal(work, input.real(), width), steps.size, length / 2 + 1, width);
        case IRFFT ->
            Signals.copy(
                output.real(),
                toReal(work, across(work, input, length / 2 + 1, width), width),
                steps.size,
                length,
                width);
      }
    }
  }

  private Signals across(Workspace work, Signals given, int points, int width) {
    return given.map(part -> across(work, part, points, width));
  }

  /** Returns signals that vectors can run across: these, or a copy. */
  private Matrix across(Workspace work, Matrix part, int points, int width) {
    if (width == 1 || part.columnStride() == steps.size) {
      return part;
    }
    Matrix copy = dense(work, points, width);
    Signals.copy(copy, part, steps.size, points, width);
    return copy;
  }

  private Matrix dense(Workspace work, int points, int width) {
    return new Matrix(
        work.temporary((long) points * width * steps.size), (long) width * steps.size, steps.size);
  }

  private Signals inverse(Workspace work, Signals spectrum, int width) {
    Signals signal = complex.run(work, spectrum.swapped(), width).swapped();
    Signals scaled = length == 1 ? Signals.allocate(work, steps.size, 1, width) : signal;
    Matrix factor = steps.constant(work, 1.0 / length);
    Signals.apply(steps.scale, length, width, scaled.real(), signal.real(), factor);
    Signals.apply(steps.scale, length, width, scaled.imaginary(), signal.imaginary(), factor);
    return scaled;
  }

  private Signals ofReal(Workspace work, Matrix given, int width) {
    Matrix zero = steps.constant(work, 0);
    Matrix real = across(work, given, length, width);
    Signals spectrum;
    if (untangling == null) {
      Matrix zeros = dense(work, length, width);
      Memory.clear(zeros.address(), length * zeros.rowStride());
      spectrum = Signals.allocate(work, steps.size, length / 2 + 1, width);
      spectrum.copyFrom(
          complex.run(work, new Signals(real, zeros), width), steps.size, length / 2 + 1, width);
    } else {
      int half = length / 2;
      Signals pairs = complex.run(work, new Signals(real, real.from(1, 0)).points(0, 2), width);
      spectrum = Signals.allocate(work, steps.size, half + 1, width);
      mix(work, spectrum, pairs, untangling, 0.5, width);
      steps.mixEnds.run(
          1,
          width,
          spectrum.real(),
          spectrum.real().from(half, 0),
          pairs.real(),
          pairs.imaginary(),
          steps.constant(work, 1));
      Signals.copy(spectrum.imaginary().from(half, 0), zero, steps.size, 1, width);
    }
    Signals.copy(spectrum.imaginary(), zero, steps.size, 1, width);
    return spectrum;
  }

  /** The imaginary parts of the first value, and of the last for an even length, are ignored. */
  private Matrix toReal(Workspace work, Signals spectrum, int width) {
    int half = length / 2;
    if (untangling == null) {
      Signals whole = Signals.allocate(work, steps.size, length, width);
      whole.copyFrom(spectrum, steps.size, half + 1, width);
      Signals.copy(whole.imaginary(), steps.constant(work, 0), steps.size, 1, width);
      Signals mirror = spectrum.points(half, -1);
      Signals.copy(whole.real().from(half + 1, 0), mirror.real(), steps.size, half, width);
      Signals.apply(
          steps.scale,
          half,
          width,
          whole.imaginary().from(half + 1, 0),
          mirror.imaginary(),
          steps.constant(work, -1));
      return inverse(work, whole, width).real();
    }
    Signals pairs = Signals.allocate(work, steps.size, half, width);
    mix(work, pairs, spectrum, untangling, 1.0 / length, width);
    steps.mixEnds.run(
        1,
        width,
        pairs.real(),
        pairs.imaginary(),
        spectrum.real(),
        spectrum.real().from(half, 0),
        steps.constant(work, 1.0 / length));
    Signals signal = complex.run(work, pairs.swapped(), width).swapped();
    Matrix real = dense(work, length, width);
    new Signals(real, real.from(1, 0)).points(0, 2).copyFrom(signal, steps.size, half, width);
    return real;
  }

  /** Mixes each point but the first with its mirror image. */
  private void mix(
      Workspace work, Signals target, Signals source, Dense table, double factor, int width) {
    int half = length / 2;
    Signals to = target.points(1, 1);
    Signals a = source.points(1, 1);
    Signals b = source.points(half - 1, -1);
    Signals c = Signals.ofTable(work, table).points(1, 1);
    Signals.apply(
        steps.mix,
        half - 1,
        width,
        to.real(),
        to.imaginary(),
        a.real(),
        a.imaginary(),
        b.real(),
        b.imaginary(),
        c.real(),
        c.imaginary(),
        steps.constant(work, factor));
  }
}
