package dev.balboa.tensorflow.nodes;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.relocated.proto.AttrValue;
import dev.balboa.relocated.proto.DataType;
import dev.balboa.relocated.proto.TensorShapeProto;
import dev.balboa.relocated.protobuf.ByteString;
import dev.balboa.relocated.protobuf.TextFormat;
import dev.balboa.tensorflow.wire.DataTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Puts the values of attributes into words. */
public final class Attributes {
  private Attributes() {}

  /** Returns a value on one line, without a tensor's elements. */
  public static String text(AttrValue value) {
    return switch (value.getValueCase()) {
      case S -> text(value.getS());
      case I -> Long.toString(value.getI());
      case F -> Float.toString(value.getF());
      case B -> Boolean.toString(value.getB());
      case TYPE -> text(value.getType());
      case SHAPE -> text(value.getShape());
      case TENSOR ->
          text(value.getTensor().getDtype()) + " " + text(value.getTensor().getTensorShape());
      case FUNC -> value.getFunc().getName();
      case PLACEHOLDER -> "$" + value.getPlaceholder();
      case LIST, VALUE_NOT_SET -> text(value.getList());
    };
  }

  /** Returns our name for a type, or TensorFlow's in lower case. */
  public static String text(DataType type) {
    if (type == DataType.DT_INVALID || type == DataType.UNRECOGNIZED) {
      return "?";
    }
    DType ours = DataTypes.fromMessage(type);
    return ours != null ? ours.toString() : type.name().replace("DT_", "").toLowerCase(Locale.ROOT);
  }

  /** Returns a shape as {@link Shape} prints one, even if it is not valid. */
  public static String text(TensorShapeProto shape) {
    return shape.getUnknownRank()
        ? Shape.unknown().toString()
        : shape.getDimList().stream()
            .map(dim -> dim.getSize() == -1 ? "?" : Long.toString(dim.getSize()))
            .toList()
            .toString();
  }

  private static String text(ByteString bytes) {
    return '"' + TextFormat.escapeBytes(bytes) + '"';
  }

  private static String text(AttrValue.ListValue list) {
    List<Object> members = new ArrayList<>(list.getIList());
    members.addAll(list.getFList());
    members.addAll(list.getBList());
    list.getSList().forEach(member -> members.add(text(member)));
    list.getTypeList().forEach(member -> members.add(text(member)));
    list.getShapeList().forEach(member -> members.add(text(member)));
    list.getFuncList().forEach(member -> members.add(member.getName()));
    return members.toString();
  }
}
