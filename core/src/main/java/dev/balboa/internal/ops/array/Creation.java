package dev.balboa.internal.ops.array;

import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.Cast;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Copies;
import java.math.BigInteger;

/** The factories. */
public final class Creation {
  private Creation() {}

  /** Returns a new tensor of a type that holds one number everywhere. */
  public static Tensor full(String op, DType type, long value, Tensor sizes) {
    return full(op, Scalars.of(op, type, value), sizes);
  }

  /** Returns a new tensor that holds a scalar everywhere. */
  public static Tensor full(String op, Tensor scalar, Tensor sizes) {
    Tensor checked = Sizes.checked(op, sizes);
    Sizes.shape(op, checked);
    return Cast.copy(new Broadcast(op).call(scalar, checked));
  }

  /** Returns a new tensor with another's type and shape that holds one number everywhere. */
  public static Tensor fullLike(String op, Tensor other, long value) {
    return full(op, Dispatch.usable(op, other).dtype(), value, other.shapeTensor());
  }

  /** Returns zeros with another tensor's type and shape, as a view that takes no memory. */
  public static Tensor zerosView(Tensor other) {
    return Broadcast.to(Scalars.zero(other.dtype()), other.shapeTensor());
  }

  /** Returns int64 values from a start up to, but without, a stop. */
  public static Tensor arange(long start, long stop, long step) {
    if (step == 0) {
      throw new IllegalArgumentException("arange: the step must not be 0.");
    }
    BigInteger span = BigInteger.valueOf(stop).subtract(BigInteger.valueOf(start));
    BigInteger stride = BigInteger.valueOf(step);
    BigInteger count =
        span.add(stride).subtract(BigInteger.valueOf(stride.signum())).divide(stride);
    if (count.signum() > 0 && count.bitLength() >= Long.SIZE) {
      throw new InvalidShapeException("arange: " + count + " elements are too many.");
    }
    Shape shape = Shape.vector(count.max(BigInteger.ZERO).longValue());
    return counting(shape, start, step);
  }

  /** Returns a new int64 vector of values in equal steps. */
  static Dense counting(Shape shape, long start, long step) {
    Dense result = Dense.allocate(DType.INT64, shape);
    try (Workspace work = new Workspace()) {
      Copies.count(Long.BYTES, work.output(result), shape.numElements(), start, step);
    }
    return result;
  }
}
