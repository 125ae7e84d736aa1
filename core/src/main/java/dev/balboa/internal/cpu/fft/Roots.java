package dev.balboa.internal.cpu.fft;

import static dev.balboa.DType.FLOAT64;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Workers;
import java.util.function.LongUnaryOperator;

/** The roots of unity. Those on the axes are exact. */
final class Roots {
  private Roots() {}

  /** Returns the sine of so many nths of a turn, from an angle that is folded exactly. */
  static double sin(long turns, long n) {
    long quarters = 4 * Math.floorMod(turns, n);
    long quadrant = (quarters + n / 2) / n;
    double angle = Math.PI / 2 * ((double) (quarters - quadrant * n) / (double) n);
    double value = quadrant % 2 == 0 ? Math.sin(angle) : Math.cos(angle);
    return (quadrant & 2) == 0 ? value : 0 - value;
  }

  static double cos(long turns, long n) {
    return sin(4 * turns + n, 4 * n);
  }

  /**
   * Returns a table, in no scope, whose two rows are the parts of {@code scale * exp(-2 pi i t /
   * n)}.
   *
   * @param turns gives the t of each column
   */
  static Dense table(DType type, long count, long n, double scale, LongUnaryOperator turns) {
    Dense table = Dense.unscoped(new Spec(type, Shape.matrix(2, count)));
    try (Workspace work = new Workspace()) {
      long real = work.output(table, FLOAT64);
      Workers.split(
          count,
          40,
          (start, end) -> {
            for (long i = start; i < end; i++) {
              long t = turns.applyAsLong(i);
              Memory.setDouble(real + i * Double.BYTES, scale * cos(t, n));
              Memory.setDouble(real + (count + i) * Double.BYTES, scale * sin(-t, n));
            }
          });
    }
    return table;
  }
}
