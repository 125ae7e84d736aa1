package dev.balboa.internal.transform.trace;

import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.graph.CollectionKey;
import dev.balboa.graph.Graph;
import dev.balboa.graph.GraphSignature;
import dev.balboa.graph.TensorInfo;
import dev.balboa.internal.serial.SerialGraph;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Scopes;
import dev.balboa.internal.tensor.SerialProxies;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.collection.CollectionTable;
import dev.balboa.internal.transform.listing.Dot;
import dev.balboa.internal.transform.listing.Listing;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.internal.transform.trace.Node.Value;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serial;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The nodes that a trace recorded, each after its inputs. */
@SuppressWarnings("serial") // Only its proxy is ever written.
public final class RecordedGraph implements Graph {
  private final List<Node> nodes;
  private final List<Integer> effects;
  private final List<CollectionFiling.Entry> filed;
  private final GraphNames names;
  private final CollectionTable collections;

  /**
   * Takes a finished recording.
   *
   * @param effects the node that makes the function's assignments, if it has any
   */
  RecordedGraph(List<Node> nodes, List<Integer> effects, List<CollectionFiling.Entry> filed) {
    this.nodes = List.copyOf(nodes);
    this.effects = effects;
    this.filed = List.copyOf(filed);
    this.names = new GraphNames(nodes, filed);
    this.collections = FiledMembers.table(names, filed);
  }

  /** Returns every node, whether or not anything needs it. */
  public List<Node> nodes() {
    return nodes;
  }

  /** Returns the names that its nodes and variables have. */
  public GraphNames names() {
    return names;
  }

  /**
   * Returns a graph that is to be exported, or throws if it was read from a file of another format.
   */
  public static RecordedGraph toExport(Graph graph) {
    if (graph instanceof RecordedGraph recorded) {
      return recorded;
    }
    throw new IllegalArgumentException(
        "export: the graph was read from a file of another format. Trace a function that runs it, and export that.");
  }

  /** Returns the positions of the named nodes, and of all that they need. */
  public int[] liveNodes() {
    return new NodeSchedule(nodes, List.of(), List.of(), names.positions()).order();
  }

  /** Returns its collections. */
  public CollectionTable collections() {
    return collections;
  }

  @Override
  public List<CollectionKey<?>> collectionKeys() {
    return collections.keys();
  }

  @Override
  public <T> List<T> collection(CollectionKey<T> key) {
    return collections.get(key);
  }

  @Override
  public <T> Graph withMembers(CollectionKey<T> key, List<T> members) {
    List<CollectionFiling.Entry> more = new ArrayList<>(filed);
    for (T member : List.copyOf(members)) {
      more.add(new CollectionFiling.Entry(key, CollectionTable.copy(member)));
    }
    return new RecordedGraph(nodes, effects, more);
  }

  @Override
  public Map<String, GraphSignature> signatures() {
    Map<String, TensorInfo> inputs = new TreeMap<>();
    Map<String, TensorInfo> outputs = new TreeMap<>();
    for (Node node : nodes) {
      if (node instanceof Node.Input input) {
        inputs.put(input.name(), info(input.name(), input.spec()));
      } else if (node instanceof Node.Output output && output.isResult()) {
        outputs.put(output.name(), info(output.name(), output.spec()));
      }
    }
    return Map.of("serving_default", new GraphSignature(this, inputs, outputs));
  }

  private static TensorInfo info(String name, Spec spec) {
    return new TensorInfo(name + ":0", spec.dtype().toString(), spec.shape());
  }

  @Override
  public Map<String, Variable> variables() {
    Map<String, Variable> variables = new LinkedHashMap<>();
    names.cells().forEach((cell, name) -> variables.put(name, cell));
    return Collections.unmodifiableMap(variables);
  }

  @Override
  public Graph freeze() {
    List<Node> frozen = new ArrayList<>();
    for (Node node : nodes) {
      if (node instanceof Node.Assign assign) {
        throw new IllegalArgumentException(
            "freeze: the graph %s \"%s\", which a constant cannot stand for. Trace a function that only reads it."
                .formatted(
                    assign.cell().role() == VariableCell.Role.GENERATOR ? "draws from" : "assigns",
                    names.cells().get(assign.cell())));
      }
      frozen.add(node instanceof Node.Read read ? new Node.Capture(read.cell().stored()) : node);
    }
    return new RecordedGraph(
        frozen,
        effects,
        filed.stream().filter(e -> !FiledMembers.needsVariable(names, e)).toList());
  }

  @Override
  public List<Tensor> run(Map<String, Tensor> feeds, List<String> fetches) {
    List<Value> values = new ArrayList<>();
    Map<Integer, Tensor> snapshots = new TreeMap<>();
    for (int i = 0; i < fetches.size(); i++) {
      VariableCell cell = names.readBy(fetches.get(i));
      if (cell == null) {
        values.add(findTensor("run", fetches.get(i)));
      } else {
        snapshots.put(i, cell.value());
      }
    }
    List<Tensor> results = new ArrayList<>(run("run", feeds, values, List.of()));
    snapshots.forEach(results::add);
    return List.copyOf(results);
  }

  @Override
  public void runTargets(Map<String, Tensor> feeds, List<String> targets) {
    List<Integer> positions = new ArrayList<>();
    List<VariableCell> initialized = new ArrayList<>();
    for (String target : targets) {
      List<VariableCell> cells = names.initializedBy(target);
      if (cells == null) {
        positions.add(names.find("runTargets", target));
      } else {
        initialized.addAll(cells);
      }
    }
    initialized.forEach(cell -> cell.assign(cell.initialValue()));
    var _ = run("runTargets", feeds, List.of(), positions);
  }

  /** Returns the function itself: from its inputs to its results, with its assignments. */
  NodeSchedule function(List<String> inputs, List<String> outputs) {
    List<Integer> fed = inputs.stream().map(name -> names.find("trace", name)).toList();
    List<Value> values = outputs.stream().map(name -> findTensor("trace", name)).toList();
    return new NodeSchedule(nodes, fed, values, effects);
  }

  private List<Tensor> run(
      String op, Map<String, Tensor> feeds, List<Value> fetches, List<Integer> targets) {
    Map<Integer, Tensor> fed = new LinkedHashMap<>();
    feeds.forEach((name, tensor) -> {
      checkFeed(op, name, tensor);
      if (fed.put(names.find(op, name), tensor) != null) {
        throw new IllegalArgumentException("%s: \"%s\" is fed twice.".formatted(op, name));
      }
    });
    NodeSchedule schedule = new NodeSchedule(nodes, List.copyOf(fed.keySet()), fetches, targets);
    return Scopes.run(() -> schedule.run(op, List.copyOf(fed.values())));
  }

  private Value findTensor(String op, String name) {
    int position = names.find(op, name);
    if (nodes.get(position) instanceof Node.Target) {
      throw new IllegalArgumentException(
          "%s: \"%s\" has no value. Run it with runTargets.".formatted(op, name));
    }
    return new Value(position, 0);
  }

  void checkFeed(String op, String name, Tensor tensor) {
    Node node = nodes.get(findTensor(op, name).node());
    Spec expected = node instanceof Node.Input input ? input.spec() : ((Node.Output) node).spec();
    Shape shape = Dispatch.usable(op, tensor).shape();
    boolean fits =
        shape.isCompatibleWith(expected.shape()) && shape.mergeWith(expected.shape()).equals(shape);
    if (fits && tensor.dtype() == expected.dtype()) {
      return;
    }
    String problem = "%s: \"%s\" takes %s, not %s.".formatted(op, name, expected, Spec.of(tensor));
    throw fits
        ? new IllegalArgumentException(problem + " Cast it first.")
        : new InvalidShapeException(problem + " A size that varies must be traced as -1.");
  }

  @Override
  public String toDot() {
    return Dot.of(this);
  }

  @Override
  public String toString() {
    return Listing.of(this);
  }

  @Serial
  private Object writeReplace() {
    return new SerialGraph(this);
  }

  @Serial
  private void readObject(ObjectInputStream unused) throws InvalidObjectException {
    throw SerialProxies.notAProxy("graph");
  }
}
