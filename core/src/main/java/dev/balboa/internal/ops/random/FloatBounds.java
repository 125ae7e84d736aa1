package dev.balboa.internal.ops.random;

import dev.balboa.DType;
import dev.balboa.Tensor;

/**
 * The least and the largest float of some type in a range, which rounding must not take a draw
 * past. A range of one point has the float nearest to it.
 *
 * @param least the least
 * @param most the largest
 */
public record FloatBounds(double least, double most) {
  /** Returns the bounds of a range that leaves out its upper end. */
  public static FloatBounds halfOpen(String op, DType type, double low, double high) {
    return closed(op, type, low, low == high ? high : Math.nextDown(high));
  }

  /** Returns the bounds of a range with both of its ends. */
  static FloatBounds closed(String op, DType type, double low, double high) {
    if (type == DType.FLOAT64) {
      return new FloatBounds(low, high);
    }
    if (low == high) {
      return new FloatBounds((float) low, (float) high);
    }
    float least = (float) low < low ? Math.nextUp((float) low) : (float) low;
    float most = (float) high > high ? Math.nextDown((float) high) : (float) high;
    if (least > most) {
      throw new IllegalArgumentException(
          "%s: no float32 lies between %s and %s. Draw in float64 and scale that."
              .formatted(op, low, high));
    }
    return new FloatBounds(least, most);
  }

  /** Returns whether a number lies within them. */
  public boolean holds(double value) {
    return least <= value && value <= most;
  }

  /** Moves the draws that lie outside onto them. */
  public Tensor clip(Tensor draws) {
    return draws.clip(least, most);
  }
}
