package dev.balboa.tensorflow.nodes;

import static dev.balboa.DType.BFLOAT16;
import static dev.balboa.DType.INT16;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.UINT16;
import static dev.balboa.DType.UINT8;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.Cast;
import dev.balboa.internal.storage.MemoryLimit;
import dev.balboa.internal.tensor.ByteStrings;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.RawBytes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.relocated.proto.DataType;
import dev.balboa.relocated.proto.FunctionDef;
import dev.balboa.relocated.proto.GraphDef;
import dev.balboa.relocated.proto.NodeDef;
import dev.balboa.relocated.proto.TensorProto;
import dev.balboa.relocated.protobuf.ByteString;
import dev.balboa.relocated.protobuf.CodedInputStream;
import dev.balboa.relocated.protobuf.UnsafeByteOperations;
import dev.balboa.tensorflow.wire.DataTypes;
import dev.balboa.tensorflow.wire.ShapeProtos;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Reads and writes constants. */
public final class TensorProtos {
  /** A larger constant with only one value is a view of that value. */
  private static final long LARGEST_FILLED = 1 << 14;

  private TensorProtos() {}

  /**
   * Returns the tensor that a message holds, in no scope.
   *
   * @throws IllegalArgumentException if no tensor has its type, or it is damaged
   */
  public static Tensor toTensor(TensorProto message) {
    DType type = DataTypes.fromMessage(message.getDtype());
    if (type == null) {
      throw new IllegalArgumentException(
          "a constant of type %s is not supported.".formatted(Attributes.text(message.getDtype())));
    }
    Spec spec = new Spec(type, ShapeProtos.fromMessage(message.getTensorShape()));
    checkFits((double) claimedBytes(message));
    return (message.getTensorContent().isEmpty() ? listed(message, spec) : packed(message, spec))
        .keep();
  }

  /** Returns the strings that a message holds. A list that is too short repeats its last. */
  public static ByteStrings toStrings(TensorProto message) {
    Shape shape = ShapeProtos.fromMessage(message.getTensorShape());
    List<String> given =
        message.getTensorContent().isEmpty()
            ? message.getStringValList().stream().map(bytes -> bytes.toString(ISO_8859_1)).toList()
            : packedStrings(message.getTensorContent(), shape.numElements());
    if (shape.numElements() < 0 || shape.numElements() > given.size() + LARGEST_FILLED) {
      throw new InvalidShapeException(
          "%s strings are too few for the shape %s.".formatted(given.size(), shape));
    }
    return new ByteStrings(
        shape,
        IntStream.range(0, (int) shape.numElements())
            .mapToObj(i -> given.isEmpty() ? "" : given.get(Math.min(i, given.size() - 1)))
            .toList());
  }

  /** All the lengths come first. */
  private static List<String> packedStrings(ByteString content, long count) {
    try {
      CodedInputStream in = content.newCodedInput();
      List<Integer> lengths = new ArrayList<>();
      while (lengths.size() < count) {
        lengths.add(in.readUInt32());
      }
      List<String> strings = new ArrayList<>();
      for (int length : lengths) {
        strings.add(new String(in.readRawBytes(length), ISO_8859_1));
      }
      return strings;
    } catch (IOException damage) {
      throw new IllegalArgumentException("the bytes of its strings are damaged.", damage);
    }
  }

  /** Returns the message of some strings. */
  public static TensorProto toMessage(ByteStrings strings) {
    return TensorProto.newBuilder()
        .setDtype(DataType.DT_STRING)
        .setTensorShape(ShapeProtos.toMessage(strings.shape()))
        .addAllStringVal(strings.toBytes().stream().map(ByteString::copyFrom).toList())
        .build();
  }

  /** Returns a tensor's message. */
  public static TensorProto toMessage(Dense tensor) {
    byte[] content = new byte[Math.toIntExact(Dense.byteSize(tensor.dtype(), tensor.shape()))];
    Cast.contiguous(tensor).withBytes(MemorySegment.ofArray(content)::copyFrom);
    return TensorProto.newBuilder()
        .setDtype(DataTypes.toMessage(tensor.dtype()))
        .setTensorShape(ShapeProtos.toMessage(tensor.shape()))
        .setTensorContent(UnsafeByteOperations.unsafeWrap(content))
        .build();
  }

  /**
   * Refuses a graph's constant that is damaged, or with which they claim more than memory holds.
   */
  public static void checkConstants(GraphDef graph) {
    List<NodeDef> nodes = new ArrayList<>(graph.getNodeList());
    for (FunctionDef function : graph.getLibrary().getFunctionList()) {
      nodes.addAll(function.getNodeDefList());
    }
    double bytes = 0;
    for (NodeDef node : nodes) {
      try {
        if (node.getOp().equals("Const") && node.containsAttr("value")) {
          bytes += (double) claimedBytes(node.getAttrOrThrow("value").getTensor());
          checkFits(bytes);
        }
      } catch (IllegalArgumentException damage) {
        throw new NodeView(node).blame(damage);
      }
    }
  }

  private static long claimedBytes(TensorProto message) {
    DType type = DataTypes.fromMessage(message.getDtype());
    if (type == null) {
      return 0;
    }
    Shape shape = ShapeProtos.fromMessage(message.getTensorShape());
    long bytes = Dense.byteSize(type, shape);
    int given = message.getTensorContent().size();
    if (given != 0 && given != bytes) {
      throw new InvalidShapeException(
          "%s bytes are not exactly a %s.".formatted(given, new Spec(type, shape)));
    }
    return bytes;
  }

  private static void checkFits(double bytes) {
    if (!MemoryLimit.allows((long) bytes)) {
      throw new IllegalArgumentException(
          "with it the constants claim %s bytes, which is more than memory holds."
              .formatted((long) bytes));
    }
  }

  private static Tensor packed(TensorProto message, Spec spec) {
    MemorySegment bytes = MemorySegment.ofBuffer(message.getTensorContent().asReadOnlyByteBuffer());
    return RawBytes.toTensor(bytes, ByteOrder.LITTLE_ENDIAN, spec.dtype(), spec.shape().toArray());
  }

  private static Tensor listed(TensorProto message, Spec spec) {
    int count = listLength(message, spec.dtype());
    if (count <= 1 && spec.shape().numElements() > LARGEST_FILLED) {
      return listed(message, new Spec(spec.dtype(), Shape.scalar())).broadcastTo(spec.shape());
    }
    if (spec.dtype().isComplex()) {
      return new ComplexTensor(
          listedPart(message, spec, count, 0), listedPart(message, spec, count, 1));
    }
    return Dense.ofBits(
        spec.dtype(),
        spec.shape(),
        i -> count == 0 ? 0 : bits(message, spec.dtype(), (int) Math.min(i, count - 1)));
  }

  private static Tensor listedPart(TensorProto message, Spec spec, int count, int part) {
    return Dense.ofBits(
        Types.part(spec.dtype()),
        spec.shape(),
        i -> count == 0 ? 0 : bits(message, spec.dtype(), 2 * (int) Math.min(i, count - 1) + part));
  }

  private static int listLength(TensorProto message, DType type) {
    return switch (type) {
      case BOOL -> message.getBoolValCount();
      case INT8, INT16, INT32, UINT8, UINT16 -> message.getIntValCount();
      case INT64 -> message.getInt64ValCount();
      case UINT32 -> message.getUint32ValCount();
      case UINT64 -> message.getUint64ValCount();
      case FLOAT16, BFLOAT16 -> message.getHalfValCount();
      case FLOAT32 -> message.getFloatValCount();
      case FLOAT64 -> message.getDoubleValCount();
      case COMPLEX64 -> message.getScomplexValCount() / 2;
      case COMPLEX128 -> message.getDcomplexValCount() / 2;
    };
  }

  private static long bits(TensorProto message, DType type, int i) {
    return switch (type) {
      case BOOL -> message.getBoolVal(i) ? 1 : 0;
      case INT8, INT16, INT32, UINT8, UINT16 -> message.getIntVal(i);
      case INT64 -> message.getInt64Val(i);
      case UINT32 -> message.getUint32Val(i);
      case UINT64 -> message.getUint64Val(i);
      case FLOAT16, BFLOAT16 -> message.getHalfVal(i);
      case FLOAT32 -> Float.floatToRawIntBits(message.getFloatVal(i));
      case FLOAT64 -> Double.doubleToRawLongBits(message.getDoubleVal(i));
      case COMPLEX64 -> Float.floatToRawIntBits(message.getScomplexVal(i));
      case COMPLEX128 -> Double.doubleToRawLongBits(message.getDcomplexVal(i));
    };
  }
}
