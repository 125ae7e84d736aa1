package dev.balboa;

import static dev.balboa.internal.tensor.Axes.MAX_RANK;

import dev.balboa.internal.serial.SerialShape;
import dev.balboa.internal.tensor.SerialProxies;
import dev.balboa.tensorflow.wire.ShapeProtos;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serial;
import java.io.Serializable;
import java.util.Arrays;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The sizes of a tensor's axes: an immutable value.
 *
 * <p>In a graph, a shape may be known only in part. A size of -1 is an unknown size, and a rank of
 * -1 an unknown rank. A failed check throws {@link InvalidShapeException}.
 *
 * {@snippet :
 * Shape.of(2, 3).numElements()                    // 6
 * Shape.of(2, -1).mergeWith(Shape.of(-1, 3))      // [2, 3]
 * Shape.of(2, 3, 4).reshape(Shape.of(-1, 4))      // [6, 4]
 * }
 *
 * @serial exclude
 */
// Only its proxy is ever written. Error Prone does not know that a class may have that tag.
@SuppressWarnings({"serial", "InvalidBlockTag"})
public final class Shape implements Serializable {
  private static final int UNKNOWN = -1;
  private static final Shape SCALAR = new Shape(new long[0], 0, 1);
  private static final Shape UNKNOWN_RANK = new Shape(new long[0], UNKNOWN, UNKNOWN);

  private final long[] sizes;
  private final int rank;
  private final long numElements;

  private Shape(long[] sizes, int rank, long numElements) {
    this.sizes = sizes;
    this.rank = rank;
    this.numElements = numElements;
  }

  /**
   * Returns the shape with these sizes, in which -1 is an unknown size.
   *
   * @throws InvalidShapeException if there are more than 64 sizes, one is below -1, or the product
   *     of the positive ones does not fit a {@code long}
   */
  public static Shape of(long... sizes) {
    return owning(sizes.clone());
  }

  /** Returns the shape of rank 0, which has one element. */
  public static Shape scalar() {
    return SCALAR;
  }

  /** Returns the shape {@code [length]}. */
  public static Shape vector(long length) {
    return owning(new long[] {length});
  }

  /** Returns the shape {@code [rows, columns]}. */
  public static Shape matrix(long rows, long columns) {
    return owning(new long[] {rows, columns});
  }

  /** Returns the shape of unknown rank. */
  public static Shape unknown() {
    return UNKNOWN_RANK;
  }

  /** Returns a shape of {@code rank} unknown sizes, or {@link #unknown()} for a rank of -1. */
  public static Shape unknown(int rank) {
    if (rank == UNKNOWN) {
      return UNKNOWN_RANK;
    }
    requireRank(rank);
    requireWithinLimit(rank);
    long[] sizes = new long[rank];
    Arrays.fill(sizes, UNKNOWN);
    return owning(sizes);
  }

  /**
   * Reads a serialized TensorFlow {@code TensorShapeProto}.
   *
   * @throws InvalidShapeException if the bytes are not such a message, or hold no valid shape
   */
  public static Shape fromProto(byte[] bytes) {
    return ShapeProtos.fromBytes(bytes);
  }

  /** Checks the sizes and keeps the array, which no one else may hold. */
  private static Shape owning(long[] sizes) {
    requireWithinLimit(sizes.length);
    // Zero and unknown sizes stay out of the product, so that every stride of a valid shape, and
    // the count of any selection of its axes, fits a long.
    long product = 1;
    long smallest = 1;
    for (long size : sizes) {
      smallest = Math.min(smallest, size);
      if (size > 0) {
        if (Math.multiplyHigh(product, size) != 0 || product * size < 0) {
          throw new InvalidShapeException(
              "shape %s is too large: the product of its positive sizes must be below 2^63."
                  .formatted(describe(sizes)));
        }
        product *= size;
      }
    }
    if (smallest < UNKNOWN) {
      throw new InvalidShapeException(
          "shape %s has the negative size %s. A size is 0 or more, or -1 when unknown."
              .formatted(describe(sizes), smallest));
    }
    return new Shape(sizes, sizes.length, smallest > 0 ? product : smallest);
  }

  /** Returns the number of axes, or -1 if it is unknown. */
  public int rank() {
    return rank;
  }

  /** Returns whether the rank and every size are known. */
  public boolean isFullyDefined() {
    return numElements != UNKNOWN;
  }

  /** Returns the product of the sizes, or -1 unless {@linkplain #isFullyDefined fully defined}. */
  public long numElements() {
    return numElements;
  }

  /**
   * Returns the size of an axis, or -1 if it or the rank is unknown. A negative axis counts from
   * the end.
   *
   * @throws IndexOutOfBoundsException if the rank is known and there is no such axis
   */
  public long size(int axis) {
    if (rank == UNKNOWN) {
      return UNKNOWN;
    }
    if (axis < -rank || axis >= rank) {
      throw new IndexOutOfBoundsException(
          "size: axis %s is out of range for shape %s, of rank %s.".formatted(axis, this, rank));
    }
    return sizes[axis < 0 ? axis + rank : axis];
  }

  /**
   * Returns the sizes in a new array, with -1 for unknown ones.
   *
   * @throws InvalidShapeException if the rank is unknown
   */
  public long[] toArray() {
    if (rank == UNKNOWN) {
      throw new InvalidShapeException("toArray: a shape of unknown rank has no list of sizes.");
    }
    return sizes.clone();
  }

  /** Returns the sizes from axis {@code start} up to {@code end}: {@code slice(start, end, 1)}. */
  public Shape slice(int start, int end) {
    return slice(start, end, 1);
  }

  /**
   * Returns the size of every {@code step}th axis from {@code start} up to, but without, {@code
   * end}. Negative bounds count from the back, so a backward slice takes in axis 0 by ending at
   * {@code -rank() - 1}. Bounds are not clamped. With an unknown rank, the result has as many
   * unknown sizes as the slice is long.
   *
   * {@snippet :
   * Shape.of(2, 3, 4).slice(0, -1)        // [2, 3]
   * Shape.of(2, 3, 4).slice(-1, -4, -1)   // [4, 3, 2]
   * }
   *
   * @throws InvalidShapeException if a bound is out of range, the step is 0 or points away from the
   *     end, or the slice's length depends on an unknown rank
   */
  public Shape slice(int start, int end, int step) {
    if (step == 0) {
      throw badSlice(start, end, step, "the step must not be 0");
    }
    if (rank == UNKNOWN && (start < 0) != (end < 0)) {
      throw badSlice(start, end, step, "its length depends on the rank");
    }
    long from = start < 0 ? (long) start + rank : start;
    long to = end < 0 ? (long) end + rank : end;
    if (rank != UNKNOWN && !(isSliceBound(from, step) && isSliceBound(to, step))) {
      throw badSlice(start, end, step, "a bound is out of range for rank " + rank);
    }
    if (Long.signum(to - from) == -Integer.signum(step)) {
      throw badSlice(start, end, step, "the step points away from the end");
    }
    int length = (int) Math.ceilDiv(to - from, step);
    if (rank == UNKNOWN) {
      return unknown(length);
    }
    long[] picked = new long[length];
    Arrays.setAll(picked, i -> sizes[(int) from + i * step]);
    return owning(picked);
  }

  /** A bound may lie one place past the last axis that the step meets. */
  private boolean isSliceBound(long position, int step) {
    return step > 0 ? position >= 0 && position <= rank : position >= -1 && position < rank;
  }

  private InvalidShapeException badSlice(int start, int end, int step, String reason) {
    return new InvalidShapeException(
        "slice: cannot take %s:%s:%s of shape %s: %s.".formatted(start, end, step, this, reason));
  }

  /** Returns this shape with one more axis at the end. An unknown rank stays unknown. */
  public Shape append(long size) {
    return concatenateWith(vector(size));
  }

  /** Returns these sizes followed by the other's. The rank is unknown if either rank is. */
  public Shape concatenateWith(Shape other) {
    if (rank == UNKNOWN || other.rank == UNKNOWN) {
      return UNKNOWN_RANK;
    }
    long[] joined = Arrays.copyOf(sizes, rank + other.rank);
    System.arraycopy(other.sizes, 0, joined, rank, other.rank);
    return owning(joined);
  }

  /**
   * Returns whether one tensor could have both shapes: they agree wherever both are known. This is
   * not broadcasting, so {@code [1]} is not compatible with {@code [3]}.
   */
  public boolean isCompatibleWith(Shape other) {
    if (rank == UNKNOWN || other.rank == UNKNOWN) {
      return true;
    }
    if (rank != other.rank) {
      return false;
    }
    for (int axis = 0; axis < rank; axis++) {
      long mine = sizes[axis];
      long theirs = other.sizes[axis];
      if (mine != theirs && mine != UNKNOWN && theirs != UNKNOWN) {
        return false;
      }
    }
    return true;
  }

  /**
   * Returns all that the two shapes know: {@code [2, ?]} merged with {@code [?, 3]} is {@code [2,
   * 3]}.
   *
   * @throws InvalidShapeException if they are not {@linkplain #isCompatibleWith compatible}
   */
  public Shape mergeWith(Shape other) {
    assertIsCompatibleWith(other);
    if (other.rank == UNKNOWN || isFullyDefined()) {
      return this;
    }
    if (rank == UNKNOWN) {
      return other;
    }
    long[] merged = new long[rank];
    Arrays.setAll(merged, axis -> sizes[axis] == UNKNOWN ? other.sizes[axis] : sizes[axis]);
    return owning(merged);
  }

  /**
   * Returns {@code target}, with its one unknown size, if it has one, chosen to keep this shape's
   * number of elements.
   *
   * @throws InvalidShapeException if this shape is not fully defined, or the target does not single
   *     out a shape with as many elements
   */
  public Shape reshape(Shape target) {
    if (!isFullyDefined()) {
      throw badReshape(target, "the number of elements is unknown");
    }
    if (target.rank == UNKNOWN) {
      throw badReshape(target, "the target's rank is unknown");
    }
    if (!target.isFullyDefined()) {
      return withInferredSize(target);
    }
    if (target.numElements != numElements) {
      throw badReshape(
          target, "they have %s and %s elements".formatted(numElements, target.numElements));
    }
    return target;
  }

  private Shape withInferredSize(Shape target) {
    int open = -1;
    long others = 1;
    for (int axis = 0; axis < target.rank; axis++) {
      if (target.sizes[axis] != UNKNOWN) {
        others *= target.sizes[axis];
      } else if (open < 0) {
        open = axis;
      } else {
        throw badReshape(target, "only one size may be -1");
      }
    }
    if (others == 0) {
      throw badReshape(target, "a size of -1 cannot be inferred beside a size of 0");
    }
    if (numElements % others != 0) {
      throw badReshape(target, "%s elements do not divide by %s".formatted(numElements, others));
    }
    long[] resolved = target.sizes.clone();
    resolved[open] = numElements / others;
    return new Shape(resolved, resolved.length, numElements);
  }

  private InvalidShapeException badReshape(Shape target, String reason) {
    return new InvalidShapeException(
        "reshape: cannot reshape %s to %s: %s.".formatted(this, target, reason));
  }

  /**
   * Returns this shape, or {@code rank} unknown sizes if its rank is unknown.
   *
   * @throws InvalidShapeException if it has another rank
   */
  public Shape withRank(int rank) {
    assertHasRank(rank);
    return this.rank == UNKNOWN ? unknown(rank) : this;
  }

  /**
   * Returns this shape.
   *
   * @throws InvalidShapeException if its rank is known and below {@code rank}
   */
  public Shape withRankAtLeast(int rank) {
    assertRankAtLeast(rank);
    return this;
  }

  /** Throws {@link InvalidShapeException} if the rank is known and is not {@code rank}. */
  public void assertHasRank(int rank) {
    requireRank(rank);
    if (this.rank != UNKNOWN && this.rank != rank) {
      throw wrongRank("rank " + rank);
    }
  }

  /** Throws {@link InvalidShapeException} if the rank is known and below {@code rank}. */
  public void assertRankAtLeast(int rank) {
    if (this.rank != UNKNOWN && this.rank < rank) {
      throw wrongRank("a rank of at least " + rank);
    }
  }

  /** Throws {@link InvalidShapeException} if the rank is known and above {@code rank}. */
  public void assertRankAtMost(int rank) {
    if (this.rank != UNKNOWN && this.rank > rank) {
      throw wrongRank("a rank of at most " + rank);
    }
  }

  /** Throws {@link InvalidShapeException} if both ranks are known and they differ. */
  public void assertSameRank(Shape other) {
    if (rank != UNKNOWN && other.rank != UNKNOWN && rank != other.rank) {
      throw wrongRank("the rank of " + other);
    }
  }

  private InvalidShapeException wrongRank(String wanted) {
    return new InvalidShapeException(
        "shape %s has rank %s, but must have %s.".formatted(this, rank, wanted));
  }

  private static void requireWithinLimit(int rank) {
    if (rank > MAX_RANK) {
      throw new InvalidShapeException(
          "a shape of rank %s is past the limit of %s axes.".formatted(rank, MAX_RANK));
    }
  }

  private static void requireRank(int rank) {
    if (rank < 0) {
      throw new InvalidShapeException("no shape has the negative rank " + rank + ".");
    }
  }

  /** Throws {@link InvalidShapeException} unless {@link #isCompatibleWith} holds. */
  public void assertIsCompatibleWith(Shape other) {
    if (!isCompatibleWith(other)) {
      throw new InvalidShapeException(
          "shapes %s and %s are not compatible: their %s differ."
              .formatted(this, other, rank == other.rank ? "sizes" : "ranks"));
    }
  }

  /** Throws {@link InvalidShapeException} unless the rank and every size are known. */
  public void assertFullyDefined() {
    if (!isFullyDefined()) {
      throw new InvalidShapeException("shape " + this + " must be fully defined.");
    }
  }

  /** Like {@link #assertFullyDefined()}, with {@code message} as the exception's message. */
  public void assertFullyDefined(String message) {
    if (!isFullyDefined()) {
      throw new InvalidShapeException(message);
    }
  }

  /** Returns this shape as a serialized TensorFlow {@code TensorShapeProto}. */
  public byte[] toProto() {
    return ShapeProtos.toBytes(this);
  }

  /**
   * Returns the sizes as an int32 vector, with -1 for an unknown one. In a trace it is a constant.
   *
   * @throws InvalidShapeException if the rank is unknown
   */
  public Tensor toTensor() {
    return toTensor(DType.INT32);
  }

  /**
   * Returns the sizes as a vector of some type, with -1 for an unknown one.
   *
   * @throws IllegalArgumentException if the rank is unknown, or the type cannot hold a size
   */
  public Tensor toTensor(DType dtype) {
    if (rank == UNKNOWN) {
      throw new InvalidShapeException("toTensor: a shape of unknown rank has no list of sizes.");
    }
    if (dtype == DType.INT32 && Arrays.stream(sizes).allMatch(size -> size == (int) size)) {
      // What TensorFlow's graphs ask for all the time, without the four kernels below.
      return Balboa.tensor(Arrays.stream(sizes).mapToInt(size -> (int) size).toArray());
    }
    Tensor exact = Balboa.tensor(sizes);
    Tensor result = exact.cast(dtype);
    if (!result.cast(DType.INT64).arrayEqual(exact) || !result.lt(0).arrayEqual(exact.lt(0))) {
      throw new IllegalArgumentException(
          "toTensor: %s cannot hold the sizes %s.".formatted(dtype, this));
    }
    return result;
  }

  /** Returns whether the other is a shape with the same sizes; unknown equals only unknown. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Shape that && rank == that.rank && Arrays.equals(sizes, that.sizes);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(sizes) + rank;
  }

  /** Returns text such as {@code [2, ?]}, {@code []} or {@code <unknown>}. */
  @Override
  public String toString() {
    return rank == UNKNOWN ? "<unknown>" : describe(sizes);
  }

  private static String describe(long[] sizes) {
    StringJoiner text = new StringJoiner(", ", "[", "]");
    for (long size : sizes) {
      text.add(size == UNKNOWN ? "?" : Long.toString(size));
    }
    return text.toString();
  }

  @Serial
  private Object writeReplace() {
    return new SerialShape(this);
  }

  @Serial
  private void readObject(ObjectInputStream unused) throws InvalidObjectException {
    throw SerialProxies.notAProxy("shape");
  }
}
