package dev.balboa.onnx.wire;

import static dev.balboa.Balboa.complex;
import static dev.balboa.Balboa.stack;
import static dev.balboa.DType.UINT64;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Index;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.files.Float8;
import dev.balboa.internal.files.ReadLimits;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.RawBytes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.relocated.onnx.SparseTensorProto;
import dev.balboa.relocated.onnx.TensorProto;
import dev.balboa.relocated.onnx.TensorProtoOrBuilder;
import dev.balboa.relocated.protobuf.ByteString;
import dev.balboa.relocated.protobuf.UnsafeByteOperations;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Converts between tensors and their messages. */
public final class OnnxTensors {
  private final @Nullable Path model;
  private long bytes;

  /** Makes a reader for the tensors of one model, which may have a file. */
  public OnnxTensors(@Nullable Path model) {
    this.model = model;
  }

  /** Returns a tensor's message. */
  public static TensorProto toMessage(String name, Tensor tensor) {
    TensorProto.Builder message =
        TensorProto.newBuilder().setName(name).setDataType(OnnxTypes.number(tensor.dtype()));
    LongStream.of(tensor.shape().toArray()).forEach(message::addDims);
    return message.setRawData(rawData(tensor)).build();
  }

  /** Returns a tensor's elements as a message holds them. */
  public static ByteString rawData(Tensor tensor) {
    long size = Dense.byteSize(tensor.dtype(), tensor.shape());
    if (size > Integer.MAX_VALUE - 8) {
      throw new IllegalArgumentException(
          "%s takes 2 GB or more, which no ONNX file holds.".formatted(Spec.of(tensor)));
    }
    byte[] elements = new byte[(int) size];
    RawBytes.copyTo(tensor, MemorySegment.ofArray(elements), ByteOrder.LITTLE_ENDIAN);
    return UnsafeByteOperations.unsafeWrap(elements);
  }

  /** Returns whether a message is of a type that {@link #read} takes. */
  public static boolean canRead(TensorProtoOrBuilder message) {
    return OnnxTypes.find(message.getDataType()) != null
        || OnnxTypes.isWidened(message.getDataType());
  }

  /** Reads a tensor. Floats of 8 bits become bfloat16, and integers of 4 bits get 8. */
  public Tensor read(TensorProto message) throws IOException {
    int number = message.getDataType();
    Shape shape = shape(message.getDimsList());
    Float8 narrow = OnnxTypes.float8(number);
    if (narrow != null) {
      return narrow.widen(stored(message));
    }
    if (!OnnxTypes.isWidened(number)) {
      return stored(message);
    }
    Tensor pairs = stored(message).cast(number == OnnxTypes.INT4 ? DType.INT8 : DType.UINT8);
    return stack(List.of(pairs.bitwiseLeftShift(4), pairs), 1)
        .bitwiseRightShift(4)
        .flatten()
        .get(Index.sliceTo(shape.numElements()))
        .reshape(shape);
  }

  /** Reads a tensor that is zero but for some elements. */
  public Tensor read(SparseTensorProto message) throws IOException {
    Shape shape = shape(message.getDimsList());
    Tensor values = read(message.getValues());
    Tensor indices = read(message.getIndices());
    count(values.dtype(), shape);
    Tensor zeros = Balboa.zeros(values.dtype(), shape);
    return indices.rank() == 1
        ? zeros.flatten().at(indices).set(values).reshape(shape)
        : zeros.at(indices.unstack(1).stream().map(Index::at).toArray(Index[]::new)).set(values);
  }

  /** Moves a tensor's elements into its message, if they lie in another file. */
  public void embed(TensorProto.Builder message) throws IOException {
    if (message.getDataLocation() == 1) {
      message.setRawData(rawData(stored(message.build()))).clearExternalData().clearDataLocation();
    }
  }

  /** Returns the elements as they are stored, which for the widened types is in bytes. */
  private Tensor stored(TensorProto message) throws IOException {
    int number = message.getDataType();
    DType type = OnnxTypes.isWidened(number) ? DType.UINT8 : OnnxTypes.of(number);
    Shape shape = shape(message.getDimsList());
    if (number == OnnxTypes.INT4 || number == OnnxTypes.UINT4) {
      shape = Shape.vector(Math.ceilDiv(shape.numElements(), 2));
    }
    count(type, shape);
    if (message.getDataLocation() == 1) {
      return ExternalData.read(message, model, type, shape);
    }
    return message.hasRawData()
        ? RawBytes.toTensor(
            MemorySegment.ofBuffer(message.getRawData().asReadOnlyByteBuffer()),
            ByteOrder.LITTLE_ENDIAN,
            type,
            shape.toArray())
        : listed(message, type, shape);
  }

  private static Tensor listed(TensorProto message, DType type, Shape shape) {
    if (type.isComplex()) {
      Tensor parts = listed(message, Types.part(type), shape.append(2));
      return complex(parts.get("..., 0"), parts.get("..., 1"));
    }
    LongStream bits =
        switch (type) {
          case FLOAT32 -> message.getFloatDataList().stream().mapToLong(Float::floatToRawIntBits);
          case FLOAT64 ->
              message.getDoubleDataList().stream().mapToLong(Double::doubleToRawLongBits);
          case INT64 -> message.getInt64DataList().stream().mapToLong(Long::longValue);
          case UINT32, UINT64 -> message.getUint64DataList().stream().mapToLong(Long::longValue);
          case BOOL -> message.getInt32DataList().stream().mapToLong(flag -> flag == 0 ? 0 : 1);
          default -> message.getInt32DataList().stream().mapToLong(Integer::longValue);
        };
    long[] elements = bits.toArray();
    if (elements.length != shape.numElements()) {
      throw new IllegalArgumentException(
          "it has %s elements, but the shape %s.".formatted(elements.length, shape));
    }
    return Dense.ofBits(type, shape, i -> elements[(int) i]);
  }

  private void count(DType type, Shape shape) throws IOException {
    bytes = Math.addExact(bytes, Dense.byteSize(type, shape));
    ReadLimits.requireMemory(model == null ? "the model" : model.toString(), bytes);
  }

  private static Shape shape(List<Long> sizes) {
    if (sizes.stream().anyMatch(size -> size < 0)) {
      throw new IllegalArgumentException("it has a negative size.");
    }
    return Shape.of(sizes.stream().mapToLong(Long::longValue).toArray());
  }
}
