package dev.balboa.testing;

import static dev.balboa.Balboa.tensor;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * An array outside Balboa, as an oracle takes or gives it. Integers are small enough to be exact.
 *
 * @param type float64, int64 or bool
 * @param shape the shape
 * @param data the elements in row-major order
 */
@SuppressWarnings("ArrayRecordComponent")
public record Values(DType type, Shape shape, double[] data) {
  /** The types whose elements are one number each. */
  public static final List<DType> REAL_TYPES =
      Stream.of(DType.values()).filter(type -> !type.isComplex()).toList();

  /** Reads a tensor. */
  public static Values of(Tensor tensor) {
    DType type = wide(tensor.dtype());
    double[] data =
        type == DType.FLOAT64
            ? tensor.toDoubleArray()
            : LongStream.of(tensor.toLongArray()).asDoubleStream().toArray();
    return new Values(type, tensor.shape(), data);
  }

  /** Returns the widest type of the same kind. */
  public static DType wide(DType type) {
    return type.isFloating() ? DType.FLOAT64 : type == DType.BOOL ? type : DType.INT64;
  }

  /** Returns these values as a tensor of some type. */
  public Tensor toTensor(DType dtype) {
    return (type == DType.FLOAT64 ? tensor(data) : tensor(longs())).reshape(shape).cast(dtype);
  }

  /** Returns the elements as integers. */
  public long[] longs() {
    return Arrays.stream(data).mapToLong(value -> (long) value).toArray();
  }

  @Override
  public String toString() {
    return type
        + " "
        + shape
        + " "
        + Arrays.toString(Arrays.copyOf(data, Math.min(data.length, 40)));
  }
}
