package dev.balboa.internal.loading;

import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** Reads the inputs of a loaded node that are axes, sizes or positions. */
public final class Inputs {
  private Inputs() {}

  /** Reads a few integers, in row-major order. */
  public static long[] longs(Tensor integers) {
    Dense values = Dispatch.values("an axis or size", integers);
    long[] longs = new long[Math.toIntExact(values.shape().numElements())];
    Arrays.setAll(longs, i -> Scalars.toLong(values.dtype(), values.bitsAt(i)));
    return longs;
  }

  /** Reads some axes. */
  public static int[] axes(Tensor integers) {
    return LongStream.of(longs(integers)).mapToInt(Inputs::narrowed).toArray();
  }

  /** Reads one integer. */
  public static long number(Tensor integer) {
    return longs(single(integer))[0];
  }

  /** Reads one axis, which may count from the end. */
  public static int axis(Tensor integer) {
    return narrowed(number(integer));
  }

  /** Reads an axis of a tensor, and counts it from the front. */
  public static int axis(String op, Tensor integer, Tensor of) {
    return Axes.resolve(op, of, axis(integer));
  }

  /** Returns an axis as an int. One that is too large stays out of range for any tensor. */
  public static int narrowed(long axis) {
    return Math.clamp(axis, Integer.MIN_VALUE, Integer.MAX_VALUE);
  }

  /** Returns a few integers in row-major order, each of which may be known only at run time. */
  public static List<Size> sizes(Tensor integers) {
    List<Size> sizes = new ArrayList<>();
    if (integers instanceof Dense) {
      LongStream.of(longs(integers)).forEach(size -> sizes.add(Size.of(size)));
    } else {
      vector(integers).unstack(0).forEach(size -> sizes.add(Size.of(size)));
    }
    return sizes;
  }

  /** As {@link #sizes(Tensor)}, where there must be so many. */
  public static List<Size> sizes(String subject, Tensor integers, int count) {
    List<Size> sizes = sizes(integers);
    if (sizes.size() != count) {
      throw new InvalidShapeException(
          "%s must be %s numbers, not %s.".formatted(subject, count, Spec.of(integers)));
    }
    return sizes;
  }

  /** Returns one integer, which may be known only at run time. */
  public static Size size(Tensor integer) {
    return sizes(single(integer)).getFirst();
  }

  /** Returns one integer that must not be negative. */
  public static Size count(String op, Tensor integer) {
    Size count = size(integer);
    return count.isKnown() && count.value() >= 0
        ? count
        : Size.of(
            RuntimeCheck.that(
                op, count.tensor().ge(0), "a count must not be negative", count.tensor()));
  }

  /** Returns sizes as the int64 vector that ops take. Old graphs give a single size as a scalar. */
  public static Tensor vector(Tensor integers) {
    if (integers instanceof Dense) {
      return Sizes.vector(longs(integers));
    }
    return Sizes.checked("sizes", integers.rank() == 1 ? integers : integers.flatten());
  }

  /** Returns a tensor of one element as a scalar. */
  public static Tensor single(Tensor x) {
    if (x.shape().numElements() != 1 && x.shape().isFullyDefined()) {
      throw new InvalidShapeException("expected a single number, not " + Spec.of(x) + ".");
    }
    return x.rank() == 0 ? x : x.reshape();
  }

  /** Returns a tensor whose rank must lie in a range. */
  public static Tensor ranked(Tensor x, int least, int most) {
    if (x.rank() < least || x.rank() > most) {
      String wanted =
          least == most ? "" + least : x.rank() < least ? least + " or more" : most + " or less";
      throw new InvalidShapeException(
          "expected a rank of %s, not %s.".formatted(wanted, Spec.of(x)));
    }
    return x;
  }

  /** Returns a tensor that must have at least so many axes. */
  public static Tensor ranked(Tensor x, int least) {
    return ranked(x, least, Integer.MAX_VALUE);
  }
}
