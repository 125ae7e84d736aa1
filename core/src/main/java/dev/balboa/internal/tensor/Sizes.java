package dev.balboa.internal.tensor;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Lists of sizes, and the int64 vectors in which ops take them. */
public final class Sizes {
  /** Stands for an entry of a vector that is known only at run time. */
  public static final long UNKNOWN = Long.MIN_VALUE + 1;

  private Sizes() {}

  /** Returns a tensor's sizes, in a list that the caller may change. */
  public static List<Size> of(Tensor tensor) {
    List<Size> sizes = new ArrayList<>();
    for (int axis = 0; axis < tensor.rank(); axis++) {
      sizes.add(Size.of(tensor, axis));
    }
    return sizes;
  }

  /** Returns the product of some sizes. */
  public static Size product(List<Size> sizes) {
    Size product = Size.of(1);
    for (Size size : sizes) {
      product = product.times(size);
    }
    return product;
  }

  /** Returns numbers as an int64 vector. */
  public static Dense vector(long... values) {
    return Dense.ofBits(DType.INT64, Shape.vector(values.length), i -> values[(int) i]);
  }

  /** Returns sizes as an int64 vector. */
  public static Tensor vector(List<Size> sizes) {
    long[] known = new long[sizes.size()];
    for (int i = 0; i < known.length; i++) {
      if (!sizes.get(i).isKnown()) {
        return Balboa.stack(sizes.stream().map(Size::tensor).toList(), 0);
      }
      known[i] = sizes.get(i).value();
    }
    return vector(known);
  }

  /** Checks a user's vector of sizes, and returns it as int64. */
  public static Tensor checked(String op, Tensor sizes) {
    Dispatch.usable(op, sizes);
    if (!sizes.dtype().isInteger() || sizes.rank() != 1 || !sizes.shape().isFullyDefined()) {
      throw new InvalidShapeException(
          "%s: sizes must be a vector of integers whose length is known, not %s."
              .formatted(op, Spec.of(sizes)));
    }
    return sizes.cast(DType.INT64);
  }

  /** Returns the entries of an int64 tensor, with {@link #UNKNOWN} for those of run time. */
  public static long[] entries(Tensor vector) {
    long[] entries = new long[Math.toIntExact(vector.shape().numElements())];
    Dense known = vector instanceof Tracer tracer ? tracer.knownEntries() : (Dense) vector;
    for (int i = 0; i < entries.length; i++) {
      entries[i] = known == null ? UNKNOWN : known.bitsAt(i);
      if (entries[i] == UNKNOWN && vector instanceof Dense) {
        throw new InvalidShapeException(UNKNOWN + " is no size or position.");
      }
    }
    return entries;
  }

  /** Returns the shape that a vector of sizes stands for, and refuses negative ones. */
  public static Shape shape(String op, Tensor vector) {
    long[] sizes = entries(vector);
    for (long size : sizes) {
      if (size < 0 && size != UNKNOWN) {
        throw new InvalidShapeException(
            "%s: the sizes %s must not be negative. Where a size is unknown, pass a shapeTensor()."
                .formatted(op, describe(sizes)));
      }
    }
    Arrays.setAll(sizes, axis -> sizes[axis] == UNKNOWN ? -1 : sizes[axis]);
    return Shape.of(sizes);
  }

  /** Returns entries for a message. */
  public static String describe(long[] entries) {
    return Arrays.toString(entries).replace(Long.toString(UNKNOWN), "?");
  }
}
