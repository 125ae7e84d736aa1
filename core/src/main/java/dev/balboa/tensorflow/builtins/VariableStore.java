package dev.balboa.tensorflow.builtins;

import dev.balboa.DType;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.relocated.proto.DataType;
import dev.balboa.relocated.protobuf.ByteString;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.wire.DataTypes;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The variables, tables and assets of a loaded graph. Nodes with equal {@code shared_name} stand
 * for the same one.
 */
public final class VariableStore {
  /** The shared name of a handle that shares with no other. */
  private static final String ANONYMOUS = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

  private final Map<List<String>, VariableSlot> slots = new ConcurrentHashMap<>();
  private final Map<List<String>, StringVariable> stringVariables = new ConcurrentHashMap<>();
  private final Map<List<String>, LookupTable> tables = new ConcurrentHashMap<>();
  private final Map<String, ByteString> assets = new ConcurrentHashMap<>();
  private final StringPool.Lasting strings = new StringPool.Lasting();
  private final AtomicLong changes = new AtomicLong();

  private volatile String whyEmpty =
      "has no value yet. Run its initialiser first, with runTargets.";

  /** Starts without variables. */
  public VariableStore() {}

  /** Sets what is said of a variable that has no value, and no reason of its own for that. */
  public void setWhyEmpty(String reason) {
    whyEmpty = reason;
  }

  String whyEmpty() {
    return whyEmpty;
  }

  /** Returns whether nodes of an op stand for variables. */
  public static boolean declares(String op) {
    return op.equals("VarHandleOp") || op.equals("VariableV2") || op.equals("Variable");
  }

  /** Returns whether a node stands for a variable of a type that tensors have. */
  public static boolean holdsTensor(NodeView node) {
    DType type = declares(node.op()) ? DataTypes.fromMessage(node.dataType("dtype")) : null;
    return type != null && !type.isComplex();
  }

  /**
   * Returns the variable that a node stands for.
   *
   * @throws IllegalArgumentException if no tensor has its type
   */
  public VariableSlot slot(NodeView node) {
    DType type = node.type("dtype");
    if (type.isComplex()) {
      throw node.unsupported("dtype");
    }
    VariableSlot slot = slots.computeIfAbsent(key(node), _ -> new VariableSlot(this, node));
    if (slot.declared().dtype() != type) {
      throw new IllegalArgumentException(
          "it shares the variable \"%s\", which has another type.".formatted(slot.name()));
    }
    return slot;
  }

  /** Returns whether a node stands for a variable of strings. */
  public static boolean holdsStrings(NodeView node) {
    return declares(node.op()) && node.dataType("dtype") == DataType.DT_STRING;
  }

  /** Returns the variable that such a node stands for. */
  public StringVariable stringVariable(NodeView node) {
    return stringVariables.computeIfAbsent(key(node), _ -> new StringVariable(node.name()));
  }

  /** Returns the table that a node stands for. */
  public LookupTable table(NodeView node) {
    return tables.computeIfAbsent(key(node), _ -> new LookupTable(node, strings));
  }

  /**
   * Returns the content of the model's assets by their names. Loading fills it, so that no run
   * reads a file.
   */
  public Map<String, ByteString> assets() {
    return assets;
  }

  /** Returns the strings that all runs share. */
  public StringPool.Lasting strings() {
    return strings;
  }

  /** Returns the cell of a node, if the node stands for a variable that has a value. */
  public @Nullable VariableCell cellOf(NodeView node) {
    VariableSlot slot = declares(node.op()) ? slots.get(key(node)) : null;
    return slot == null ? null : slot.cellOrNull();
  }

  /** Returns a number that changes whenever a variable gets or loses a cell. */
  public long generation() {
    return changes.get();
  }

  void noteChange() {
    changes.incrementAndGet();
  }

  private static List<String> key(NodeView node) {
    String shared = node.string("shared_name", "");
    return List.of(
        node.op().equals("VarHandleOp") ? "resource" : "reference",
        node.string("container", ""),
        shared.isEmpty() || shared.equals(ANONYMOUS) ? node.name() : shared);
  }
}
