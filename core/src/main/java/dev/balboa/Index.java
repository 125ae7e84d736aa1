package dev.balboa;

import dev.balboa.internal.tensor.index.At;
import dev.balboa.internal.tensor.index.Ellipsis;
import dev.balboa.internal.tensor.index.NewAxis;
import dev.balboa.internal.tensor.index.Pick;
import dev.balboa.internal.tensor.index.Range;
import dev.balboa.internal.tensor.index.Window;

/**
 * One entry of a NumPy subscript. The factories are meant for static import, and {@code toString}
 * gives NumPy's spelling.
 *
 * {@snippet :
 * a.get(sliceFrom(1), all().step(-1))   // a[1:, ::-1]
 * a.get(ellipsis(), at(-1), newAxis())  // a[..., -1, None]
 * }
 *
 * <p>Negative positions count from the end of the axis. A slice's bounds are clamped to the axis,
 * as in Python.
 */
public sealed interface Index permits Index.Slice, At, NewAxis, Ellipsis, Pick, Window {
  /** An index that takes evenly spaced positions, and keeps its axis. */
  sealed interface Slice extends Index permits Range {
    /**
     * Returns a slice with the same bounds and this step. With a negative step, an omitted start is
     * the last position, so {@code all().step(-1)} reverses an axis.
     *
     * @throws IllegalArgumentException if the step is 0
     */
    Slice step(long step);
  }

  /** Returns {@code :}, which takes a whole axis. */
  static Slice all() {
    return new Range(null, null, 1);
  }

  /** Returns the index that takes one position, and drops its axis. */
  static Index at(long position) {
    return new At(position);
  }

  /**
   * Returns the index that a tensor is. Integers pick positions along one axis, and broadcast with
   * the other index tensors. A bool tensor is a mask over as many axes as it has.
   */
  static Index at(Tensor indices) {
    return new Pick(indices);
  }

  /**
   * Returns the slice of some length whose start is an integer scalar, so that one trace serves
   * every start. Unlike a slice it is not clamped: it must lie within its axis.
   */
  static Index window(Tensor start, long length) {
    return new Window(start, length);
  }

  /** Returns {@code start:stop}, which leaves out {@code stop} itself. */
  static Slice slice(long start, long stop) {
    return new Range(start, stop, 1);
  }

  /**
   * Returns {@code start:stop:step}.
   *
   * @throws IllegalArgumentException if the step is 0
   */
  static Slice slice(long start, long stop, long step) {
    return new Range(start, stop, step);
  }

  /** Returns {@code start:}. */
  static Slice sliceFrom(long start) {
    return new Range(start, null, 1);
  }

  /** Returns {@code :stop}. */
  static Slice sliceTo(long stop) {
    return new Range(null, stop, 1);
  }

  /** Returns {@code None}, which inserts an axis of size 1. */
  static Index newAxis() {
    return new NewAxis();
  }

  /** Returns {@code ...}, which takes the whole of every axis that the other indices leave. */
  static Index ellipsis() {
    return new Ellipsis();
  }
}
