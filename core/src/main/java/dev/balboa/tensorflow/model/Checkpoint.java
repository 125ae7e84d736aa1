package dev.balboa.tensorflow.model;

import dev.balboa.DType;
import dev.balboa.GraphValue;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.ByteStrings;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.relocated.proto.DataType;
import dev.balboa.relocated.proto.TensorProto;
import dev.balboa.tensorflow.builtins.LookupTable;
import dev.balboa.tensorflow.builtins.VariableSlot;
import dev.balboa.tensorflow.builtins.VariableStore;
import dev.balboa.tensorflow.nodes.Edge;
import dev.balboa.tensorflow.nodes.FunctionBody;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Vertex;
import dev.balboa.tensorflow.wire.BundleReader;
import dev.balboa.tensorflow.wire.DataTypes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Gives a graph's variables their values from a checkpoint. The saver's restore op tells which
 * entry belongs to which variable, for TensorFlow 1 and 2 alike. That op is read and not run, since
 * no run touches a file.
 */
public final class Checkpoint {
  /** A call of a function, with where each of its arguments comes from. */
  private record Caller(Map<Edge, Source> arguments) {}

  /** An output, in the graph or in some call. */
  private record Source(Edge edge, Caller caller) {
    Source origin() {
      Edge source = edge.source();
      return caller.arguments().getOrDefault(source, new Source(source, caller));
    }

    Source input(int position) {
      List<Edge> inputs = edge.node().inputs();
      if (position >= inputs.size()) {
        throw new IllegalArgumentException(edge.node() + " has too few inputs.");
      }
      return new Source(inputs.get(position), caller).origin();
    }

    NodeView node() {
      return edge.node().view();
    }
  }

  private final LoadedGraph graph;
  private final BundleReader bundle;
  private final Deque<Source> unvisited = new ArrayDeque<>();
  private final Set<Vertex> visited = new HashSet<>();
  private final Set<String> called = new HashSet<>();
  private final Map<VariableSlot, Tensor> values = new LinkedHashMap<>();

  /** What sets each table and variable of strings. */
  private final List<Runnable> lookups = new ArrayList<>();

  /** The variables that the saver restores in a way that we cannot, with what to tell a reader. */
  private final Map<VariableSlot, String> unrestored = new LinkedHashMap<>();

  private Checkpoint(LoadedGraph graph, BundleReader bundle) {
    this.graph = graph;
    this.bundle = bundle;
  }

  /** Restores all that the graph's saver would. On a failure, no variable has changed. */
  public static void restore(LoadedGraph graph, Path prefix) throws IOException {
    if (!graph.message().hasSaverDef()) {
      throw new IOException(
          prefix
              + ": the graph has no saver, which would name its variables' entries. Read its .meta file.");
    }
    try {
      new Checkpoint(graph, new BundleReader(prefix)).restore();
    } catch (IllegalArgumentException damage) {
      throw new IOException(
          prefix + ": the graph's saver is damaged: " + damage.getMessage(), damage);
    }
  }

  private void restore() throws IOException {
    Edge restore = graph.wiring().output(graph.message().getSaverDef().getRestoreOpName());
    unvisited.add(new Source(restore, new Caller(Map.of())));
    while (!unvisited.isEmpty()) {
      Source next = unvisited.pop();
      if (visited.add(next.edge().node())) {
        next.edge().node().edges().forEach(edge -> unvisited.add(new Source(edge, next.caller())));
        switch (next.node().op()) {
          case "Assign", "AssignVariableOp" -> read(next.input(0).node(), next.input(1));
          case "LookupTableImport", "LookupTableImportV2" ->
              readTable(next.input(0), next.input(1), next.input(2));
          case "PartitionedCall", "StatefulPartitionedCall" -> enter(next);
          default -> {}
        }
      }
    }
    lookups.forEach(Runnable::run);
    values.forEach(VariableSlot::assign);
    unrestored.forEach(VariableSlot::clear);
    graph
        .interpreter()
        .variables()
        .setWhyEmpty("is not in the checkpoint. Run its initialiser first, with runTargets.");
  }

  private void enter(Source call) {
    if (!called.add(call.node().function("f").getName())) {
      return;
    }
    FunctionBody body = new FunctionBody(call.node().function("f"), graph.wiring().library());
    Caller caller = new Caller(new HashMap<>());
    for (int i = 0; i < body.arguments().size(); i++) {
      caller.arguments().put(body.arguments().get(i), call.input(i));
    }
    body.wiring().nodes().forEach(node -> unvisited.add(new Source(new Edge(node, 0), caller)));
  }

  private void read(NodeView variable, Source value) throws IOException {
    if (VariableStore.holdsStrings(variable) && isSaved(value)) {
      ByteStrings strings = bundle.readStrings(nameOf(value));
      lookups.add(() -> graph.interpreter().variables().stringVariable(variable).assign(strings));
    }
    if (!VariableStore.holdsTensor(variable)) {
      return;
    }
    VariableSlot slot = graph.interpreter().variables().slot(variable);
    // A saver that was made with reshape=True takes an entry of any shape.
    boolean reshapes =
        value.node().op().equals("Reshape") && slot.declared().shape().isFullyDefined();
    Source entry = reshapes ? value.input(0) : value;
    if (!isSaved(entry)) {
      unrestored.put(
          slot,
          "has no value, since its saver restores it through %s, which is not supported. Save the model with a plain saver."
              .formatted(entry.node()));
      return;
    }
    String name = nameOf(entry);
    String slice = text(entry.input(2), entry.edge().port());
    if (!slice.isEmpty()) {
      values.put(slot, bundle.readPart(name, slice, slot.declared()));
    } else if (reshapes) {
      Tensor saved = bundle.read(name, new Spec(slot.declared().dtype(), Shape.unknown()));
      values.put(slot, saved.reshape(slot.declared().shape().toArray()));
    } else {
      values.put(slot, bundle.read(name, slot.declared()));
    }
  }

  /**
   * A dense table saves its buckets, the free ones too. Its node's inputs are the keys that mark
   * those.
   */
  private void readTable(Source declared, Source keys, Source values) throws IOException {
    if (!LookupTable.declares(declared.node().op()) || !isSaved(keys) || !isSaved(values)) {
      return;
    }
    LookupTable table = graph.interpreter().variables().table(declared.node());
    LookupTable.Entries entries =
        new LookupTable.Entries(saved(keys, table.keyType()), saved(values, table.valueType()));
    List<String> marks = declared.edge().node().inputs().stream().map(Edge::toString).toList();
    lookups.add(() -> {
      table.set(entries);
      graph.evaluate(Map.of(), marks).values().values().forEach(table::remove);
    });
  }

  private GraphValue saved(Source entry, DataType type) throws IOException {
    DType numeric = DataTypes.fromMessage(type);
    return numeric == null
        ? bundle.readStrings(nameOf(entry))
        : bundle.read(nameOf(entry), new Spec(numeric, Shape.unknown()));
  }

  private static boolean isSaved(Source value) {
    return value.node().op().equals("RestoreV2");
  }

  private static String nameOf(Source entry) {
    return text(entry.input(1), entry.edge().port());
  }

  private static String text(Source constant, int position) {
    TensorProto texts = constant.node().tensorProto("value");
    int count = texts.getDtype() == DataType.DT_STRING ? texts.getStringValCount() : 0;
    return count == 0 ? "" : texts.getStringVal(Math.min(position, count - 1)).toStringUtf8();
  }
}
