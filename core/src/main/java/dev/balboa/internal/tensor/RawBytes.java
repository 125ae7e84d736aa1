package dev.balboa.internal.tensor;

import static dev.balboa.DType.BFLOAT16;
import static dev.balboa.DType.COMPLEX128;
import static dev.balboa.DType.COMPLEX64;
import static dev.balboa.DType.FLOAT16;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT8;
import static dev.balboa.DType.UINT16;
import static dev.balboa.DType.UINT32;
import static dev.balboa.DType.UINT64;
import static dev.balboa.DType.UINT8;

import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.stream.LongStream;

/** Copies between tensors and buffers or segments of elements in row-major order. */
public final class RawBytes {
  private RawBytes() {}

  /** Copies elements that fill a segment. One size may be -1. */
  public static Tensor toTensor(MemorySegment source, ByteOrder order, DType type, long... sizes) {
    long count = source.byteSize() / type.byteSize();
    Shape asked = Shape.of(sizes);
    if (source.byteSize() % type.byteSize() != 0
        || (asked.isFullyDefined() && asked.numElements() != count)) {
      throw new InvalidShapeException(
          "tensor: %s bytes are not exactly a %s."
              .formatted(source.byteSize(), new Spec(type, asked)));
    }
    // Any byte but 0 is true, and the kernels rely on true being 1.
    Dense tensor =
        Dense.allocate(type == DType.BOOL ? DType.UINT8 : type, Shape.vector(count).reshape(asked));
    tensor.withBytes(bytes -> copy(source, order, bytes, ByteOrder.nativeOrder(), type));
    return ComplexTensor.unpacked(tensor).cast(type);
  }

  /** Copies a tensor's elements to the start of a segment, and returns how many bytes they took. */
  public static long copyTo(Tensor tensor, MemorySegment target, ByteOrder order) {
    Dense values = ComplexTensor.packed("copyTo", tensor);
    long bytes = Dense.byteSize(values.dtype(), values.shape());
    if (bytes > target.byteSize()) {
      throw new IllegalArgumentException(
          "copyTo: %s takes %s bytes, but there is room for %s."
              .formatted(Spec.of(tensor), bytes, target.byteSize()));
    }
    (values.isContiguous() ? values : (Dense) values.copy())
        .withBytes(source -> copy(source, ByteOrder.nativeOrder(), target, order, values.dtype()));
    return bytes;
  }

  /** Writes a tensor's elements at a buffer's position, in its order, and moves the position on. */
  public static void copyTo(Tensor tensor, ByteBuffer target) {
    long bytes = copyTo(tensor, MemorySegment.ofBuffer(target), target.order());
    target.position(target.position() + (int) bytes);
  }

  /** Returns the bits of a tensor's elements in row-major order, each read when it is asked for. */
  public static LongStream bits(String op, Tensor tensor) {
    Dense values = Dispatch.values(op, tensor);
    return LongStream.range(0, values.shape().numElements()).map(i -> values.claim(op).bitsAt(i));
  }

  /** Copies all the elements in a segment, from one byte order to another. It may be in place. */
  public static void copy(
      MemorySegment from, ByteOrder fromOrder, MemorySegment to, ByteOrder toOrder, DType type) {
    ValueLayout number = numberLayout(type);
    long count = from.byteSize() / number.byteSize();
    MemorySegment.copy(
        from, number.withOrder(fromOrder), 0, to, number.withOrder(toOrder), 0, count);
  }

  /** Returns the unit within which a byte order applies. An element may consist of several. */
  private static ValueLayout numberLayout(DType type) {
    return switch (type) {
      case BOOL, INT8, UINT8 -> ValueLayout.JAVA_BYTE;
      case INT16, UINT16, FLOAT16, BFLOAT16 -> ValueLayout.JAVA_SHORT_UNALIGNED;
      case INT32, UINT32, FLOAT32, COMPLEX64 -> ValueLayout.JAVA_INT_UNALIGNED;
      case INT64, UINT64, FLOAT64, COMPLEX128 -> ValueLayout.JAVA_LONG_UNALIGNED;
    };
  }
}
