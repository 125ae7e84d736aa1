package dev.balboa.onnx.export;

import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.internal.transform.trace.Node;
import dev.balboa.internal.transform.trace.RecordedGraph;
import dev.balboa.onnx.nodes.Block;
import dev.balboa.relocated.onnx.ModelProto;
import dev.balboa.relocated.onnx.OperatorSetIdProto;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Turns a traced graph into a model. */
public final class ModelWriter {
  /** The first with GELU, and old enough for the runtimes in use. */
  static final int OPSET = 20;

  private static final int IR_VERSION = 9;

  private final RecordedGraph graph;
  private final Names names = new Names();
  private final NodeWriter writer = new NodeWriter(names);
  private final Map<Integer, List<Wire>> values = new HashMap<>();
  private final List<Wire> inputs = new ArrayList<>();
  private final Map<String, Wire> outputs = new LinkedHashMap<>();

  private ModelWriter(RecordedGraph graph) {
    this.graph = graph;
  }

  /**
   * Returns a graph's model, or throws an {@link IllegalArgumentException} that names an op which
   * has no form.
   */
  public static ModelProto write(RecordedGraph graph) {
    List<VariableCell> cells = List.copyOf(graph.names().cells().keySet());
    // Under the locks, so that the weights are those of one moment between two runs.
    return ModelProto.newBuilder()
        .setIrVersion(IR_VERSION)
        .setProducerName("Balboa")
        .addOpsetImport(OperatorSetIdProto.newBuilder().setDomain("").setVersion(OPSET))
        .setGraph(
            VariableCell.locking(
                cells, () -> BlockMessages.outermost(new ModelWriter(graph).block())))
        .build();
  }

  private Block block() {
    graph.signature("serving_default").inputs().keySet().forEach(names::reserve);
    graph.signature("serving_default").outputs().keySet().forEach(names::reserve);
    for (int position : graph.liveNodes()) {
      values.put(position, write(graph.nodes().get(position)));
    }
    if (outputs.isEmpty()) {
      throw writer.refuse("it has no result");
    }
    return writer.finish(
        inputs, List.copyOf(outputs.values()), List.copyOf(outputs.keySet()), names.constants());
  }

  private List<Wire> write(Node node) {
    List<Wire> operands =
        node.inputs().stream()
            .map(value -> Objects.requireNonNull(values.get(value.node())).get(value.index()))
            .toList();
    return switch (node) {
      case Node.Call call -> writer.call(call, operands);
      case Node.Capture capture -> List.of(writer.constant(capture.tensor()));
      case Node.Read read -> List.of(names.weight(nameOf(read.cell()), read.cell().stored()));
      case Node.Assign assign ->
          throw writer.refuse(
              "it %s \"%s\", and a model has no state. Trace a function that only reads it"
                  .formatted(
                      assign.cell().role() == VariableCell.Role.GENERATOR
                          ? "draws from"
                          : "assigns",
                      nameOf(assign.cell())));
      case Node.Input input -> {
        inputs.add(Wire.of(input.name(), input.spec().dtype(), input.spec().shape()));
        yield List.of(inputs.getLast());
      }
      case Node.Output output -> {
        if (output.isResult()) {
          outputs.put(output.name(), operands.getFirst());
        }
        yield operands;
      }
      case Node.Target _ -> List.of();
    };
  }

  private String nameOf(VariableCell cell) {
    return graph.names().cells().getOrDefault(cell, "variable");
  }
}
