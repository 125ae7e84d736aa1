package dev.balboa.tensorflow.export;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.graph.GraphVariable;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.internal.transform.trace.GraphNames;
import dev.balboa.internal.transform.trace.Node;
import dev.balboa.internal.transform.trace.NodeNames;
import dev.balboa.internal.transform.trace.Place;
import dev.balboa.internal.transform.trace.RecordedGraph;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Turns a graph into TensorFlow nodes, leaving out what no named node needs. */
public final class Lowering {
  private final RecordedGraph graph;
  private final Site site;
  private final Port[][] ports;
  private final Map<Integer, String> constantScopes = new HashMap<>();

  private Lowering(RecordedGraph graph, ControlLowering control) {
    NodeNames names = new NodeNames();
    graph.names().all().forEach(names::reserve);
    this.graph = graph;
    this.site = new Site(new NodeList(), names, Place.NONE, null, null, control);
    this.ports = new Port[graph.nodes().size()][];
  }

  /** Returns a graph with {@code If} and {@code While} nodes. */
  public static Lowered functional(RecordedGraph graph) {
    FunctionalLowering control = new FunctionalLowering();
    Lowering lowering = new Lowering(graph, control);
    return new Lowered(lowering.nodes(), control.functions(), List.of(), graph.names().variables());
  }

  /** Returns a graph with {@code Switch} and {@code Merge} nodes. */
  public static Lowered dataflow(RecordedGraph graph) {
    DataflowLowering control = new DataflowLowering();
    Lowering lowering = new Lowering(graph, control);
    return new Lowered(lowering.nodes(), List.of(), control.contexts(), graph.names().variables());
  }

  private List<NodeData> nodes() {
    GraphNames names = graph.names();
    List<VariableCell> cells = List.copyOf(names.cells().keySet());
    // Under the locks, so that the values are those of one moment between two runs.
    List<Tensor> values =
        VariableCell.locking(cells, () -> cells.stream().map(VariableCell::initialValue).toList());
    for (int i = 0; i < cells.size(); i++) {
      declare(cells.get(i), values.get(i));
    }
    initializer(names.initializer(), cells);
    initializer(names.localInitializer(), names.localCells());
    int[] live = graph.liveNodes();
    Arrays.stream(live).forEach(this::claimConstants);
    for (int position : live) {
      ports[position] = lower(position, graph.nodes().get(position));
    }
    return site.nodes().finish();
  }

  private void declare(VariableCell cell, Tensor initial) {
    GraphVariable nodes = nodesOf(cell);
    String name = GraphNames.nodeOf(nodes.name());
    Port handle = new Port(name, cell.dtype(), cell.shape());
    Port first = handle.at(GraphNames.nodeOf(nodes.initialValue()), 0);
    Map<String, Object> type = Map.of("dtype", cell.dtype());
    site.write(
        name,
        "VarHandleOp",
        List.of(),
        new TreeMap<>(Map.of("dtype", cell.dtype(), "shape", cell.shape(), "shared_name", name)));
    site.write(
        first.name(),
        "Const",
        List.of(),
        new TreeMap<>(Map.of("dtype", cell.dtype(), "value", initial.keep())));
    site.write(nodes.initializer(), "AssignVariableOp", List.of(handle, first), type);
    site.write(GraphNames.nodeOf(nodes.snapshot()), "ReadVariableOp", List.of(handle), type);
  }

  private void initializer(String name, List<VariableCell> cells) {
    if (!cells.isEmpty()) {
      List<Port> each =
          cells.stream().map(cell -> Port.after(nodesOf(cell).initializer())).toList();
      site.write(name, "NoOp", each, Map.of());
    }
  }

  private GraphVariable nodesOf(VariableCell cell) {
    return Objects.requireNonNull(graph.names().variables().get(cell));
  }

  /** Puts each constant in the innermost scope of all its readers, whose export then holds it. */
  private void claimConstants(int reader) {
    Node node = graph.nodes().get(reader);
    String scope =
        node instanceof Node.Call call
            ? call.place().scope()
            : Objects.requireNonNullElse(
                node instanceof Node.Assign assign
                    ? nodesOf(assign.cell()).initializer()
                    : graph.names().of(reader),
                "");
    for (Node.Value input : node.inputs()) {
      if (graph.nodes().get(input.node()) instanceof Node.Capture) {
        constantScopes.merge(input.node(), commonScope(scope, scope), Lowering::commonScope);
      }
    }
  }

  /** Returns what two names share, up to a slash. */
  private static String commonScope(String one, String other) {
    int differs = Arrays.mismatch(one.toCharArray(), other.toCharArray());
    return one.substring(0, one.lastIndexOf('/', (differs < 0 ? one.length() : differs) - 1) + 1);
  }

  /** Writes a node that takes a variable's handle, and then some more inputs. */
  private Port access(VariableCell cell, String suffix, String op, List<Port> more) {
    Port handle =
        new Port(
            Objects.requireNonNull(graph.names().cells().get(cell)), cell.dtype(), cell.shape());
    String name = site.name(handle.name() + "/" + suffix);
    List<Port> inputs = Stream.concat(Stream.of(handle), more.stream()).toList();
    site.write(name, op, inputs, Map.of("dtype", cell.dtype()));
    return handle.at(name, 0);
  }

  private Port[] lower(int position, Node node) {
    List<Port> inputs = new ArrayList<>();
    node.inputs().forEach(value -> inputs.add(ports[value.node()][value.index()]));
    node.after().forEach(earlier -> inputs.add(ports[earlier][0].asControl()));
    String name = Objects.requireNonNullElse(graph.names().of(position), "");
    return switch (node) {
      case Node.Call call -> site.call(call, inputs.toArray(Port[]::new));
      case Node.Capture capture -> {
        Place place = new Place(constantScopes.getOrDefault(position, ""), null);
        yield new Port[] {site.at(place).constant(capture)};
      }
      case Node.Read read -> new Port[] {access(read.cell(), "Read", "ReadVariableOp", inputs)};
      case Node.Assign assign ->
          new Port[] {access(assign.cell(), "Assign", "AssignVariableOp", inputs)};
      case Node.Input(String _, Spec(DType type, Shape shape), Dense _) -> {
        site.write(
            name, "Placeholder", inputs, new TreeMap<>(Map.of("dtype", type, "shape", shape)));
        yield new Port[] {new Port(name, type, shape)};
      }
      case Node.Output output -> {
        site.write(name, "Identity", inputs, Map.of("T", output.spec().dtype()));
        yield new Port[] {inputs.getFirst().at(name, 0)};
      }
      case Node.Target _ -> {
        site.write(name, "NoOp", inputs, Map.of());
        yield new Port[] {new Port(name, DType.BOOL, Shape.unknown())};
      }
    };
  }
}
