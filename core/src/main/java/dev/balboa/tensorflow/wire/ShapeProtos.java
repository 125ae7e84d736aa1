package dev.balboa.tensorflow.wire;

import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.relocated.proto.TensorShapeProto;
import dev.balboa.relocated.protobuf.InvalidProtocolBufferException;

/**
 * Converts shapes to and from {@link TensorShapeProto}. {@link Shape} calls only the methods on
 * bytes, so that verifying it loads no protobuf class.
 */
public final class ShapeProtos {
  private ShapeProtos() {}

  /** Returns the message for a shape, keeping unknown sizes and an unknown rank. */
  public static TensorShapeProto toMessage(Shape shape) {
    TensorShapeProto.Builder message =
        TensorShapeProto.newBuilder().setUnknownRank(shape.rank() < 0);
    for (int axis = 0; axis < shape.rank(); axis++) {
      message.addDim(TensorShapeProto.Dim.newBuilder().setSize(shape.size(axis)));
    }
    return message.build();
  }

  /**
   * Returns the shape that a message holds.
   *
   * @throws InvalidShapeException if it is not a valid shape
   */
  public static Shape fromMessage(TensorShapeProto message) {
    if (!message.getUnknownRank()) {
      return Shape.of(
          message.getDimList().stream().mapToLong(TensorShapeProto.Dim::getSize).toArray());
    }
    if (message.getDimCount() > 0) {
      throw new InvalidShapeException(
          "a TensorShapeProto of unknown rank must have no sizes, but this one has %s."
              .formatted(message.getDimCount()));
    }
    return Shape.unknown();
  }

  /** Returns {@link #toMessage}, serialized. */
  public static byte[] toBytes(Shape shape) {
    return toMessage(shape).toByteArray();
  }

  /**
   * Returns the shape that a serialized message holds.
   *
   * @throws InvalidShapeException if the bytes do not parse, or are not a valid shape
   */
  public static Shape fromBytes(byte[] bytes) {
    try {
      return fromMessage(TensorShapeProto.parseFrom(bytes));
    } catch (InvalidProtocolBufferException cause) {
      InvalidShapeException failure =
          new InvalidShapeException(
              "fromProto: the bytes are not a TensorShapeProto: " + cause.getMessage());
      failure.initCause(cause);
      throw failure;
    }
  }
}
