package dev.balboa.tensorflow.model;

import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.graph.Graph;
import dev.balboa.internal.serial.GraphCodec;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.internal.transform.state.VariableHolders;
import dev.balboa.internal.transform.trace.GraphNames;
import dev.balboa.internal.transform.trace.RecordedGraph;
import dev.balboa.relocated.proto.TensorProto;
import dev.balboa.tensorflow.builtins.VariableStore;
import dev.balboa.tensorflow.export.Lowered;
import dev.balboa.tensorflow.export.Lowering;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.TensorProtos;
import dev.balboa.tensorflow.wire.ShapeProtos;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Serialises a graph as a MetaGraphDef. Our own ops change from release to release, and
 * TensorFlow's do not.
 */
public final class MetaGraphCodec implements GraphCodec {
  @Override
  public Parts takeApart(Graph graph) {
    Map<String, Variable> variables = graph.variables();
    List<VariableCell> cells = variables.values().stream().map(VariableCell.class::cast).toList();
    return VariableCell.locking(
        cells,
        () ->
            graph instanceof LoadedGraph loaded
                ? new Parts(
                    LookupState.inPlaceOfAssets(loaded, loaded.message().toBuilder())
                        .build()
                        .toByteArray(),
                    Map.of(),
                    valuesOf(variables))
                : export((RecordedGraph) graph));
  }

  @Override
  public Graph assemble(Parts parts) throws IOException {
    LoadedGraph graph = ModelReader.parse("its MetaGraphDef", parts.metaGraph(), null);
    Map<String, Tensor> values = new LinkedHashMap<>(parts.values());
    Map<String, Tensor> constants = new HashMap<>();
    parts
        .constants()
        .forEach((name, constant) -> {
          NodeView node = node(graph, constant);
          values.put(name, constants.computeIfAbsent(node.name(), _ -> spelledOut(node)));
        });
    // Spark reads a broadcast when it is first used, which may be inside jit or vmap.
    return VariableHolders.outside(() -> {
      values.forEach((name, value) -> assign(graph, name, value));
      return LookupState.restored(graph);
    });
  }

  /** Names a value once, even if several nodes share its variable. */
  private static Map<String, Dense> valuesOf(Map<String, Variable> variables) {
    Map<String, Dense> values = new LinkedHashMap<>();
    Set<Variable> seen = new HashSet<>();
    variables.forEach((name, variable) -> {
      if (seen.add(variable)) {
        values.put(name, ((VariableCell) variable).stored());
      }
    });
    return values;
  }

  /** An export has the present values as constants, except that it starts totals at zero. */
  private static Parts export(RecordedGraph graph) {
    Lowered lowered = Lowering.functional(graph);
    Map<String, String> constants = new LinkedHashMap<>();
    Map<String, Dense> totals = new LinkedHashMap<>();
    lowered
        .variables()
        .forEach((cell, nodes) -> {
          String name = GraphNames.nodeOf(nodes.name());
          if (cell.role() == VariableCell.Role.TOTAL) {
            totals.put(name, cell.stored());
          } else {
            constants.put(name, GraphNames.nodeOf(nodes.initialValue()));
          }
        });
    return new Parts(MetaGraphs.of(graph, lowered, "").build().toByteArray(), constants, totals);
  }

  /** A constant may also repeat one value, with which a short stream could fill memory. */
  private static Tensor spelledOut(NodeView constant) {
    TensorProto value = constant.tensorProto("value");
    if (value.getTensorContent().isEmpty()
        && ShapeProtos.fromMessage(value.getTensorShape()).numElements() != 0) {
      throw new IllegalArgumentException(constant + " lacks the bytes of a variable's value.");
    }
    return TensorProtos.toTensor(value);
  }

  private static void assign(LoadedGraph graph, String name, Tensor value) {
    NodeView node = node(graph, name);
    if (!VariableStore.holdsTensor(node)) {
      throw new IllegalArgumentException(
          "it has a value for %s, which is no variable.".formatted(node));
    }
    graph.interpreter().variables().slot(node).assign(value);
  }

  private static NodeView node(LoadedGraph graph, String name) {
    return graph.wiring().output(name).node().view();
  }
}
