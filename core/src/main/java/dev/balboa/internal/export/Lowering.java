package dev.balboa.internal.export;

import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.trace.Node;
import dev.balboa.internal.trace.RecordedGraph;
import java.util.List;

/** Turns a graph into TensorFlow nodes, leaving out what no output needs. */
public final class Lowering {
  private final GraphWriter writer;
  private final Port[][] ports;

  private Lowering(List<Node> nodes) {
    NodeNames names = new NodeNames();
    for (Node node : nodes) {
      switch (node) {
        case Node.Input input -> names.reserve(input.name());
        case Node.Output output -> names.reserve(output.name());
        default -> {}
      }
    }
    this.writer = new GraphWriter(names);
    this.ports = new Port[nodes.size()][];
  }

  /** Returns the nodes, each after its inputs. */
  public static List<NodeData> of(RecordedGraph graph) {
    List<Node> nodes = graph.nodes();
    Lowering lowering = new Lowering(nodes);
    boolean[] live = graph.liveNodes();
    for (int i = 0; i < live.length; i++) {
      if (live[i]) {
        lowering.ports[i] = lowering.lower(nodes.get(i));
      }
    }
    return lowering.writer.nodes();
  }

  private Port[] lower(Node node) {
    return switch (node) {
      case Node.Input(String name, Spec spec) -> {
        writer
            .node("Placeholder")
            .attr("dtype", spec.dtype())
            .attr("shape", spec.shape())
            .writeAs(name);
        yield new Port[] {new Port(name, spec.dtype(), spec.shape())};
      }
      case Node.Output output -> {
        writer.typed("Identity", port(output.value())).writeAs(output.name());
        yield new Port[0];
      }
      case Node.Capture capture -> {
        writer.begin("constant");
        if (!(capture.tensor() instanceof Dense)) {
          throw writer.refuse(
              "the function captured a tensor of an enclosing grad or trace. Pass it as an input");
        }
        yield new Port[] {writer.constant(capture.tensor())};
      }
      case Node.Call call -> lower(call);
    };
  }

  private Port[] lower(Node.Call call) {
    writer.begin(call.op().name());
    Port[] inputs = call.inputs().stream().map(this::port).toArray(Port[]::new);
    Spec[] specs = call.results().toArray(Spec[]::new);
    Port[] results = call.op().exportAll(writer, inputs, specs);
    for (int i = 0; i < results.length; i++) {
      // An op may leave its result in a widened type.
      String name = writer.cast(results[i], specs[i].dtype()).name();
      results[i] = new Port(name, specs[i].dtype(), specs[i].shape());
    }
    return results;
  }

  private Port port(Node.Value value) {
    return ports[value.node()][value.index()];
  }
}
