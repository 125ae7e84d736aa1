package dev.balboa.tensorflow.model;

import dev.balboa.Tensor;
import dev.balboa.internal.proto.DataType;
import dev.balboa.internal.proto.TensorProto;
import dev.balboa.internal.wire.BundleReader;
import dev.balboa.tensorflow.builtins.VariableSlot;
import dev.balboa.tensorflow.builtins.VariableStore;
import dev.balboa.tensorflow.nodes.Edge;
import dev.balboa.tensorflow.nodes.FunctionBody;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Vertex;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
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
 * no run touches a file, and since it may also restore tables that the model can do without.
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

  /** The variables that are parts, with the name of the whole. */
  private final Map<VariableSlot, String> partitioned = new LinkedHashMap<>();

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
          case "PartitionedCall", "StatefulPartitionedCall" -> enter(next);
          default -> {}
        }
      }
    }
    values.forEach(VariableSlot::assign);
    partitioned.forEach((slot, whole) ->
        slot.clear(
            "is part of the partitioned variable \"%s\", and those cannot be restored. Save the model without a partitioner."
                .formatted(whole)));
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

  /** A variable that is left out here has no value, so a run that needs it fails. */
  private void read(NodeView variable, Source value) throws IOException {
    if (!VariableStore.holdsTensor(variable) || !value.node().op().equals("RestoreV2")) {
      return;
    }
    VariableSlot slot = graph.interpreter().variables().slot(variable);
    int port = value.edge().port();
    if (text(value.input(2), port).isEmpty()) {
      values.put(slot, bundle.read(text(value.input(1), port), slot.declared()));
    } else {
      partitioned.put(slot, text(value.input(1), port));
    }
  }

  private static String text(Source constant, int position) {
    TensorProto texts = constant.node().tensorProto("value");
    int count = texts.getDtype() == DataType.DT_STRING ? texts.getStringValCount() : 0;
    return count == 0 ? "" : texts.getStringVal(Math.min(position, count - 1)).toStringUtf8();
  }
}
