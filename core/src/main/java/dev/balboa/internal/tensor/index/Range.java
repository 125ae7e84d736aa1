package dev.balboa.internal.tensor.index;

import dev.balboa.Index;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Python's {@code start:stop:step}.
 *
 * @param start the first position, or null for the end of the axis that the step leads away from
 * @param stop the position to stop short of, or null to run off the axis
 * @param step the distance between positions, never 0
 */
public record Range(@Nullable Long start, @Nullable Long stop, long step) implements Index.Slice {
  /** Refuses a step of 0. */
  public Range {
    if (step == 0) {
      throw new IllegalArgumentException(
          "slice %s: the step must not be 0.".formatted(spell(start, stop, step)));
    }
  }

  @Override
  public Range step(long step) {
    return new Range(start, stop, step);
  }

  /**
   * Returns the first position taken from an axis of this size. When {@link #count} is 0 it may lie
   * just outside the axis, at -1 or {@code axisSize}.
   */
  public long first(long axisSize) {
    if (start == null) {
      return step > 0 ? 0 : axisSize - 1;
    }
    return clamp(start, axisSize);
  }

  /** Returns how many positions are taken from an axis of this size. */
  public long count(long axisSize) {
    return Math.max(0, Math.ceilDiv(end(axisSize) - first(axisSize), step));
  }

  private long end(long axisSize) {
    if (stop == null) {
      return step > 0 ? axisSize : -1;
    }
    return clamp(stop, axisSize);
  }

  private long clamp(long bound, long axisSize) {
    long position = bound < 0 ? bound + axisSize : bound;
    return step > 0 ? Math.clamp(position, 0, axisSize) : Math.clamp(position, -1, axisSize - 1);
  }

  @Override
  public String toString() {
    return spell(start, stop, step);
  }

  private static String spell(@Nullable Long start, @Nullable Long stop, long step) {
    String bounds = Objects.toString(start, "") + ":" + Objects.toString(stop, "");
    return step == 1 ? bounds : bounds + ":" + step;
  }
}
