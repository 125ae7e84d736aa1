package dev.balboa.tensorflow.nodes;

import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.relocated.proto.AttrValue;
import dev.balboa.relocated.proto.AttrValue.ValueCase;
import dev.balboa.relocated.proto.DataType;
import dev.balboa.relocated.proto.NameAttrList;
import dev.balboa.relocated.proto.NodeDef;
import dev.balboa.relocated.proto.TensorProto;
import dev.balboa.relocated.protobuf.ByteString;
import dev.balboa.tensorflow.wire.DataTypes;
import dev.balboa.tensorflow.wire.ShapeProtos;
import java.util.List;
import java.util.concurrent.CancellationException;

/** Reads the attributes of a NodeDef. Its methods are also those of the public {@code OpNode}. */
public class NodeView {
  private final NodeDef def;

  private final int inputCount;

  /** Wraps a message. */
  public NodeView(NodeDef def) {
    this(def, dataInputs(def));
  }

  /** Wraps a message that has so many data inputs. */
  protected NodeView(NodeDef def, int inputCount) {
    this.def = def;
    this.inputCount = inputCount;
  }

  /** Returns a view for a function's body, in which one input may stand for a whole list. */
  public NodeView withInputCount(int count) {
    return new NodeView(def, count);
  }

  /** Returns an error of the same kind as another, with this node's name in its message. */
  public RuntimeException blame(RuntimeException cause) {
    String message = this + ": " + cause.getMessage();
    RuntimeException named =
        switch (cause) {
          case InvalidShapeException _ -> new InvalidShapeException(message);
          case IllegalArgumentException _ -> new IllegalArgumentException(message);
          case IndexOutOfBoundsException _ -> new IndexOutOfBoundsException(message);
          case ArithmeticException _ -> new ArithmeticException(message);
          case CancellationException _ -> new CancellationException(message);
          case IllegalStateException _ -> new IllegalStateException(message);
          default -> new IllegalArgumentException(this + ": " + cause);
        };
    named.initCause(cause);
    return named;
  }

  /** Returns the message. */
  public NodeDef def() {
    return def;
  }

  /** Returns its name. */
  public String name() {
    return def.getName();
  }

  /** Returns the name of its op. */
  public String op() {
    return def.getOp();
  }

  /** Returns how many data inputs it has. */
  public int inputCount() {
    return inputCount;
  }

  private static int dataInputs(NodeDef def) {
    int count = 0;
    while (count < def.getInputCount() && !def.getInput(count).startsWith("^")) {
      count++;
    }
    return count;
  }

  /** Returns whether it has an attribute. */
  public boolean has(String attribute) {
    return def.containsAttr(attribute);
  }

  /** Returns a bool attribute. */
  public boolean bool(String attribute) {
    return value(attribute, ValueCase.B).getB();
  }

  /** Returns a bool attribute, or its default. */
  public boolean bool(String attribute, boolean orElse) {
    return has(attribute) ? bool(attribute) : orElse;
  }

  /** Returns an int attribute. */
  public long integer(String attribute) {
    return value(attribute, ValueCase.I).getI();
  }

  /** Returns an int attribute, or its default. */
  public long integer(String attribute, long orElse) {
    return has(attribute) ? integer(attribute) : orElse;
  }

  /** Returns a list(int) attribute. */
  public long[] integers(String attribute) {
    AttrValue.ListValue list = list(attribute);
    long[] values = new long[count(attribute, list.getICount())];
    for (int i = 0; i < values.length; i++) {
      values[i] = list.getI(i);
    }
    return values;
  }

  /** Returns a list(int) attribute, or its default. */
  public long[] integers(String attribute, long[] orElse) {
    return has(attribute) ? integers(attribute) : orElse;
  }

  /** Returns a float attribute. */
  public float real(String attribute) {
    return value(attribute, ValueCase.F).getF();
  }

  /** Returns a float attribute, or its default. */
  public float real(String attribute, float orElse) {
    return has(attribute) ? real(attribute) : orElse;
  }

  /** Returns a list(float) attribute. */
  public float[] reals(String attribute) {
    AttrValue.ListValue list = list(attribute);
    float[] values = new float[count(attribute, list.getFCount())];
    for (int i = 0; i < values.length; i++) {
      values[i] = list.getF(i);
    }
    return values;
  }

  /** Returns a string attribute. */
  public String string(String attribute) {
    return value(attribute, ValueCase.S).getS().toStringUtf8();
  }

  /** Returns a string attribute, or its default. */
  public String string(String attribute, String orElse) {
    return has(attribute) ? string(attribute) : orElse;
  }

  /** Returns a list(string) attribute. */
  public List<String> strings(String attribute) {
    List<ByteString> values = list(attribute).getSList();
    count(attribute, values.size());
    return values.stream().map(ByteString::toStringUtf8).toList();
  }

  /**
   * Returns a string attribute that must be one of some values.
   *
   * @param orElse its default, or {@code ""} if it has none
   */
  public String choice(String attribute, String orElse, String... supported) {
    String value = orElse.isEmpty() ? string(attribute) : string(attribute, orElse);
    if (!List.of(supported).contains(value)) {
      throw unsupported(attribute);
    }
    return value;
  }

  /** Returns a type attribute, whether or not a tensor can have that type. */
  public DataType dataType(String attribute) {
    return value(attribute, ValueCase.TYPE).getType();
  }

  /** Returns a type attribute, and refuses a type that no tensor has, such as string. */
  public DType type(String attribute) {
    DType type = DataTypes.fromMessage(dataType(attribute));
    if (type == null) {
      throw unsupported(attribute);
    }
    return type;
  }

  /** Returns a type attribute, or its default. */
  public DType type(String attribute, DType orElse) {
    return has(attribute) ? type(attribute) : orElse;
  }

  /** Returns a shape attribute. */
  public Shape shape(String attribute) {
    return ShapeProtos.fromMessage(value(attribute, ValueCase.SHAPE).getShape());
  }

  /** Returns a shape attribute, or its default. */
  public Shape shape(String attribute, Shape orElse) {
    return has(attribute) ? shape(attribute) : orElse;
  }

  /** Returns a tensor attribute as it is written. */
  public TensorProto tensorProto(String attribute) {
    return value(attribute, ValueCase.TENSOR).getTensor();
  }

  /** Returns a tensor attribute, which belongs to no scope. */
  public Tensor tensor(String attribute) {
    return TensorProtos.toTensor(tensorProto(attribute));
  }

  /** Returns a function attribute. */
  public NameAttrList function(String attribute) {
    return value(attribute, ValueCase.FUNC).getFunc();
  }

  /** Returns a list attribute. An attribute without a value is an empty list. */
  public AttrValue.ListValue list(String attribute) {
    boolean isBlank =
        has(attribute) && def.getAttrOrThrow(attribute).getValueCase() == ValueCase.VALUE_NOT_SET;
    return value(attribute, isBlank ? ValueCase.VALUE_NOT_SET : ValueCase.LIST).getList();
  }

  /** Returns the error to throw when a loader cannot honour an attribute's value. */
  public IllegalArgumentException unsupported(String attribute) {
    String value = has(attribute) ? Attributes.text(def.getAttrOrThrow(attribute)) : "its default";
    return new IllegalArgumentException("%s = %s is not supported.".formatted(attribute, value));
  }

  /** Refuses a list whose members are of another kind, which would otherwise look empty. */
  private int count(String attribute, int found) {
    if (found == 0 && list(attribute).getSerializedSize() > 0) {
      throw unsupported(attribute);
    }
    return found;
  }

  private AttrValue value(String attribute, ValueCase kind) {
    if (!has(attribute)) {
      throw new IllegalArgumentException("the attribute " + attribute + " is missing.");
    }
    AttrValue value = def.getAttrOrThrow(attribute);
    if (value.getValueCase() != kind) {
      throw new IllegalArgumentException(
          "%s = %s is the wrong kind of value.".formatted(attribute, Attributes.text(value)));
    }
    return value;
  }

  @Override
  public String toString() {
    return op() + " \"" + name() + "\"";
  }
}
