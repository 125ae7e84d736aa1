package dev.balboa.internal.tensor;

import dev.balboa.Tensor;

/** Reads the bits of single elements by their indices, without allocating. */
public final class Elements {
  private static final String OP = "get";

  private Elements() {}

  /** Reads from a vector. */
  public static long bits(Tensor tensor, long i) {
    Dense values = withRank(tensor, 1);
    return values.bitsAt(step(values, 0, 0, i));
  }

  /** Reads from a matrix. */
  public static long bits(Tensor tensor, long i, long j) {
    Dense values = withRank(tensor, 2);
    return values.bitsAt(step(values, step(values, 0, 0, i), 1, j));
  }

  /** Reads from a tensor of rank 3. */
  public static long bits(Tensor tensor, long i, long j, long k) {
    Dense values = withRank(tensor, 3);
    return values.bitsAt(step(values, step(values, step(values, 0, 0, i), 1, j), 2, k));
  }

  /** Reads from a tensor of any rank. */
  public static long bits(Tensor tensor, long[] indices) {
    Dense values = withRank(tensor, indices.length);
    long position = 0;
    for (int axis = 0; axis < indices.length; axis++) {
      position = step(values, position, axis, indices[axis]);
    }
    return values.bitsAt(position);
  }

  private static Dense withRank(Tensor tensor, int rank) {
    if (tensor.rank() != rank) {
      throw new IndexOutOfBoundsException(
          "%s: an element of %s has %s indices, not %s."
              .formatted(OP, Spec.of(tensor), tensor.rank(), rank));
    }
    return Dispatch.values(OP, tensor);
  }

  private static long step(Dense values, long position, int axis, long index) {
    long size = values.shape().size(axis);
    if (index < -size || index >= size) {
      throw new IndexOutOfBoundsException(
          "%s: index %s is out of range for axis %s of %s."
              .formatted(OP, index, axis, Spec.of(values)));
    }
    return position * size + (index < 0 ? index + size : index);
  }
}
