package dev.balboa.internal.tensor;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.kernels.machine.Memory;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Copies between tensors and Java's primitive arrays. */
public final class JavaArrays {
  /** The longest array that every JVM can make. */
  private static final int LONGEST = Integer.MAX_VALUE - 8;

  private static final Map<Class<?>, DType> TYPES =
      Map.of(
          boolean.class, DType.BOOL,
          byte.class, DType.INT8,
          short.class, DType.INT16,
          int.class, DType.INT32,
          long.class, DType.INT64,
          float.class, DType.FLOAT32,
          double.class, DType.FLOAT64);

  private JavaArrays() {}

  /** Copies a primitive array of any depth. */
  public static Tensor toTensor(@Nullable Object array) {
    if (array == null) {
      throw new IllegalArgumentException("tensor: the array is null.");
    }
    int rank = 0;
    Class<?> type = array.getClass();
    for (; type.isArray(); type = type.componentType()) {
      rank++;
    }
    DType dtype = TYPES.get(type);
    if (dtype == null) {
      throw new IllegalArgumentException(
          "tensor: %s is no array of primitive numbers or booleans, such as float[][]."
              .formatted(array.getClass().getSimpleName()));
    }
    long[] sizes = firstSizes(array, rank);
    forEachRow(array, sizes, new int[rank], 0, _ -> {});
    Dense tensor = Dense.allocate(dtype, Shape.of(sizes));
    long rowBytes = sizes[rank - 1] * dtype.byteSize();
    long[] written = {0};
    int[] position = new int[rank];
    tensor.withBytes(bytes ->
        forEachRow(
            array,
            sizes,
            position,
            0,
            row -> copyIn(row, bytes.asSlice(written[0]++ * rowBytes, rowBytes))));
    return tensor;
  }

  /** Copies the elements, cast to a type, into a new flat array of the matching Java type. */
  public static <A> A toArray(String op, Tensor tensor, DType type, IntFunction<A> newArray) {
    Dense values = Dispatch.values(op, tensor);
    long count = values.shape().numElements();
    if (count > LONGEST) {
      throw new IllegalArgumentException(
          "%s: %s has more elements than a Java array holds. Read it in slices."
              .formatted(op, Spec.of(tensor)));
    }
    A array = newArray.apply((int) count);
    try (Workspace work = new Workspace()) {
      copyOut(Memory.segment(work.contiguous(values, type), count * type.byteSize()), array);
    }
    return array;
  }

  /**
   * Copies the elements into a new primitive array of as many dimensions as the tensor has axes.
   */
  public static <A> A toNested(Tensor tensor, Class<A> arrayType) {
    Class<?> primitive = arrayType;
    int rank = 0;
    for (; primitive.isArray(); primitive = primitive.componentType()) {
      rank++;
    }
    DType type = TYPES.get(primitive);
    Dense values = Dispatch.values("toArray", tensor);
    long[] sizes = values.shape().toArray();
    if (type == null
        || rank == 0
        || rank != sizes.length
        || Arrays.stream(sizes).anyMatch(size -> size > LONGEST)) {
      throw new IllegalArgumentException(
          "toArray: %s does not fit a %s.".formatted(Spec.of(tensor), arrayType.getSimpleName()));
    }
    Object array =
        Array.newInstance(primitive, Arrays.stream(sizes).mapToInt(Math::toIntExact).toArray());
    long rowBytes = sizes[rank - 1] * type.byteSize();
    try (Workspace work = new Workspace()) {
      long start = work.contiguous(values, type);
      long[] read = {0};
      forEachRow(
          array,
          sizes,
          new int[rank],
          0,
          row -> copyOut(Memory.segment(start + read[0]++ * rowBytes, rowBytes), row));
    }
    return arrayType.cast(array);
  }

  /** Returns the bits of a tensor's only element. */
  public static long onlyElement(String op, Tensor tensor) {
    Dense values = Dispatch.values(op, tensor);
    if (values.shape().numElements() != 1) {
      throw new InvalidShapeException(
          "%s: %s does not have exactly one element. Index or reduce it first."
              .formatted(op, Spec.of(tensor)));
    }
    return values.bitsAt(0);
  }

  private static long[] firstSizes(Object array, int rank) {
    long[] sizes = new long[rank];
    Object level = array;
    for (int axis = 0; axis < rank && level != null; axis++) {
      sizes[axis] = Array.getLength(level);
      level = level instanceof Object[] rows && rows.length > 0 ? rows[0] : null;
    }
    return sizes;
  }

  /** Visits the innermost arrays in order, checking every length on the way. */
  private static void forEachRow(
      @Nullable Object array, long[] sizes, int[] position, int axis, Consumer<Object> visitor) {
    if (array == null) {
      throw new IllegalArgumentException(
          "tensor: the array at %s is null.".formatted(describe(position, axis)));
    }
    if (Array.getLength(array) != sizes[axis]) {
      throw new InvalidShapeException(
          "tensor: the array is ragged: the one at %s has length %s, but the first has %s."
              .formatted(describe(position, axis), Array.getLength(array), sizes[axis]));
    }
    if (array instanceof Object[] rows) {
      for (position[axis] = 0; position[axis] < rows.length; position[axis]++) {
        forEachRow(rows[position[axis]], sizes, position, axis + 1, visitor);
      }
    } else {
      visitor.accept(array);
    }
  }

  private static String describe(int[] position, int length) {
    return Arrays.toString(Arrays.copyOf(position, length));
  }

  private static void copyIn(Object row, MemorySegment target) {
    if (row instanceof boolean[] flags) {
      for (int i = 0; i < flags.length; i++) {
        target.set(JAVA_BYTE, i, (byte) (flags[i] ? 1 : 0));
      }
    } else {
      target.copyFrom(segment(row));
    }
  }

  private static void copyOut(MemorySegment source, Object array) {
    if (array instanceof boolean[] flags) {
      for (int i = 0; i < flags.length; i++) {
        flags[i] = source.get(JAVA_BYTE, i) != 0;
      }
    } else {
      segment(array).copyFrom(source);
    }
  }

  private static MemorySegment segment(Object array) {
    return switch (array) {
      case byte[] bytes -> MemorySegment.ofArray(bytes);
      case short[] shorts -> MemorySegment.ofArray(shorts);
      case int[] ints -> MemorySegment.ofArray(ints);
      case long[] longs -> MemorySegment.ofArray(longs);
      case float[] floats -> MemorySegment.ofArray(floats);
      default -> MemorySegment.ofArray((double[]) array);
    };
  }
}
