package dev.balboa.tensorflow.wire;

import dev.balboa.DType;
import dev.balboa.relocated.proto.DataType;
import org.jspecify.annotations.Nullable;

/** Gives our element types TensorFlow's names. */
public final class DataTypes {
  private DataTypes() {}

  /** Returns TensorFlow's type for one of ours. */
  public static DataType toMessage(DType type) {
    return switch (type) {
      case FLOAT16 -> DataType.DT_HALF;
      case FLOAT32 -> DataType.DT_FLOAT;
      case FLOAT64 -> DataType.DT_DOUBLE;
      default -> DataType.valueOf("DT_" + type.name());
    };
  }

  /**
   * Returns our type for one of TensorFlow's, or null if no tensor of ours has it. A quantised type
   * is its integers'.
   */
  public static @Nullable DType fromMessage(DataType type) {
    return switch (type) {
      case DT_BOOL -> DType.BOOL;
      case DT_INT8, DT_QINT8 -> DType.INT8;
      case DT_INT16, DT_QINT16 -> DType.INT16;
      case DT_INT32, DT_QINT32 -> DType.INT32;
      case DT_INT64 -> DType.INT64;
      case DT_UINT8, DT_QUINT8 -> DType.UINT8;
      case DT_UINT16, DT_QUINT16 -> DType.UINT16;
      case DT_UINT32 -> DType.UINT32;
      case DT_UINT64 -> DType.UINT64;
      case DT_HALF -> DType.FLOAT16;
      case DT_BFLOAT16 -> DType.BFLOAT16;
      case DT_FLOAT -> DType.FLOAT32;
      case DT_DOUBLE -> DType.FLOAT64;
      case DT_COMPLEX64 -> DType.COMPLEX64;
      case DT_COMPLEX128 -> DType.COMPLEX128;
      default -> null;
    };
  }
}
