package dev.balboa.tensorflow.model;

import dev.balboa.GraphValue;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.graph.CollectionKey;
import dev.balboa.graph.Context;
import dev.balboa.graph.Fetched;
import dev.balboa.graph.Graph;
import dev.balboa.graph.GraphSignature;
import dev.balboa.graph.TensorInfo;
import dev.balboa.internal.serial.SerialGraph;
import dev.balboa.internal.tensor.SerialProxies;
import dev.balboa.internal.transform.collection.CollectionTable;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.internal.transform.trace.ForeignGraph;
import dev.balboa.relocated.proto.CollectionDef;
import dev.balboa.relocated.proto.MetaGraphDef;
import dev.balboa.relocated.proto.NodeDef;
import dev.balboa.relocated.protobuf.InvalidProtocolBufferException;
import dev.balboa.tensorflow.builtins.Builtins;
import dev.balboa.tensorflow.nodes.Attributes;
import dev.balboa.tensorflow.nodes.Edge;
import dev.balboa.tensorflow.nodes.Outputs;
import dev.balboa.tensorflow.nodes.Vertex;
import dev.balboa.tensorflow.nodes.Wiring;
import dev.balboa.tensorflow.run.Declared;
import dev.balboa.tensorflow.run.Interpreter;
import dev.balboa.tensorflow.wire.ContextProtos;
import dev.balboa.tensorflow.wire.ShapeProtos;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serial;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A graph that was read from a file. It keeps the file's message, and runs that node by node. */
@SuppressWarnings("serial") // Only its proxy is ever written.
public final class LoadedGraph implements ForeignGraph {
  private final MetaGraphDef message;
  private final Interpreter interpreter;

  /** Joins a message's nodes, or throws an {@link IllegalArgumentException} if it is damaged. */
  LoadedGraph(MetaGraphDef message) {
    this(
        message,
        new Interpreter(
            Wiring.of(message.getGraphDef()), message.getGraphDef().getVersions().getProducer()));
  }

  private LoadedGraph(MetaGraphDef message, Interpreter interpreter) {
    this.message = message;
    this.interpreter = interpreter;
  }

  /** Returns what was read. A plain GraphDef is its only field. */
  public MetaGraphDef message() {
    return message;
  }

  /** Returns what runs it, and holds its variables. */
  public Interpreter interpreter() {
    return interpreter;
  }

  /** Returns its nodes. */
  public Wiring wiring() {
    return interpreter.graph();
  }

  @Override
  public List<Tensor> run(Map<String, Tensor> feeds, List<String> fetches) {
    List<GraphValue> values = interpreter.run("run", feeds, fetches, List.of());
    for (int i = 0; i < values.size(); i++) {
      if (!(values.get(i) instanceof Tensor)) {
        throw new IllegalArgumentException(
            "run: \"%s\" holds strings. Fetch it with evaluate.".formatted(fetches.get(i)));
      }
    }
    return values.stream().map(Tensor.class::cast).toList();
  }

  @Override
  public Fetched evaluate(Map<String, ? extends GraphValue> feeds, List<String> fetches) {
    return Fetched.of(fetches, interpreter.run("evaluate", feeds, fetches, List.of()));
  }

  @Override
  public void runTargets(Map<String, Tensor> feeds, List<String> targets) {
    var _ = interpreter.run("runTargets", feeds, List.of(), targets);
  }

  @Override
  public Map<String, GraphSignature> signatures() {
    Map<String, GraphSignature> signatures = new TreeMap<>();
    message
        .getSignatureDefMap()
        .forEach((name, def) -> {
          if (!name.startsWith("__saved_model_")) {
            signatures.put(
                name,
                new GraphSignature(this, infos(def.getInputsMap()), infos(def.getOutputsMap())));
          }
        });
    return Collections.unmodifiableMap(signatures);
  }

  @Override
  public Map<String, Variable> variables() {
    Map<String, Variable> variables = new LinkedHashMap<>();
    for (Vertex node : wiring().nodes()) {
      VariableCell cell = interpreter.variables().cellOf(node.view());
      if (cell != null) {
        variables.put(node.name(), cell);
      }
    }
    return Collections.unmodifiableMap(variables);
  }

  @Override
  public Graph freeze() {
    return LookupState.restored(new LoadedGraph(FrozenGraph.of(this)));
  }

  @Override
  public List<Context> contexts() {
    Deque<Context> unvisited = new ArrayDeque<>();
    collection(CollectionKey.bytes("cond_context"))
        .forEach(def -> unvisited.add(ContextProtos.branch(def, "")));
    collection(CollectionKey.bytes("while_context"))
        .forEach(def -> unvisited.add(ContextProtos.loop(def, "")));
    // Early versions of TensorFlow also listed the nested ones.
    Map<String, Context> contexts = new LinkedHashMap<>();
    while (!unvisited.isEmpty()) {
      Context context = unvisited.pop();
      contexts.putIfAbsent(context.name(), context);
      context.innerContexts().reversed().forEach(unvisited::push);
    }
    return List.copyOf(contexts.values());
  }

  @Override
  public List<CollectionKey<?>> collectionKeys() {
    List<CollectionKey<?>> keys = new ArrayList<>();
    new TreeMap<>(message.getCollectionDefMap())
        .forEach((name, def) -> keys.add(CollectionKey.forCollectionDef(name, def.toByteArray())));
    return List.copyOf(keys);
  }

  @Override
  public <T> List<T> collection(CollectionKey<T> key) {
    return key.membersOf(collectionDef(key).toByteArray(), "");
  }

  @Override
  public <T> Graph withMembers(CollectionKey<T> key, List<T> members) {
    var _ = collection(key); // It throws if the collection holds another kind of member.
    try {
      members.forEach(member -> CollectionTable.nodesOf(key, member).forEach(wiring()::output));
      CollectionDef longer =
          collectionDef(key).toBuilder()
              .mergeFrom(CollectionDef.parseFrom(key.createCollectionDef(members, "")))
              .build();
      return new LoadedGraph(
          message.toBuilder().putCollectionDef(key.name(), longer).build(), interpreter);
    } catch (IllegalArgumentException | InvalidProtocolBufferException problem) {
      throw new IllegalArgumentException("withMembers: " + problem.getMessage(), problem);
    }
  }

  @Override
  public String toDot() {
    return Pictures.dot(wiring());
  }

  @Override
  public String toString() {
    return Pictures.listing(this);
  }

  /** Returns the placeholders. */
  @Override
  public List<TensorInfo> inputs() {
    return wiring().nodes().stream()
        .filter(node -> node.op().startsWith("Placeholder"))
        .map(this::info)
        .toList();
  }

  /** Returns the first output of each node that computes something, and that no other reads. */
  @Override
  public List<TensorInfo> outputs() {
    BitSet isRead = new BitSet();
    wiring().nodes().forEach(node -> node.edges().forEach(edge -> isRead.set(edge.node().id())));
    return wiring().nodes().stream()
        .filter(node ->
            !isRead.get(node.id()) && !node.inputs().isEmpty() && !node.outputFrame().isLoop())
        .filter(node -> !Builtins.assigns(node.op()) && hasOutput(node))
        .map(this::info)
        .toList();
  }

  @Override
  public Stream<String> ops() {
    return Stream.concat(
            message.getGraphDef().getNodeList().stream(),
            wiring().library().values().stream()
                .flatMap(function -> function.getNodeDefList().stream()))
        .map(NodeDef::getOp);
  }

  @Override
  public SortedMap<String, List<String>> lacks() {
    return interpreter.lacks();
  }

  @Override
  public SortedMap<String, List<String>> lacks(List<String> feeds, List<String> fetches) {
    return interpreter.lacks(feeds, fetches);
  }

  private boolean hasOutput(Vertex node) {
    Outputs outputs = wiring().outputsOf(node);
    try {
      return outputs == null || outputs.count() > 0;
    } catch (IllegalArgumentException _) {
      return true; // A run tells what is damaged.
    }
  }

  private TensorInfo info(Vertex node) {
    Edge output = new Edge(node, 0);
    try {
      Declared declared = interpreter.declared(output);
      return new TensorInfo(output.toString(), Attributes.text(declared.type()), declared.shape());
    } catch (IllegalArgumentException _) {
      return new TensorInfo(
          output.toString(), "?", Shape.unknown()); // A run tells what is damaged.
    }
  }

  private CollectionDef collectionDef(CollectionKey<?> key) {
    return message.getCollectionDefOrDefault(key.name(), CollectionDef.getDefaultInstance());
  }

  private static Map<String, TensorInfo> infos(
      Map<String, dev.balboa.relocated.proto.TensorInfo> messages) {
    Map<String, TensorInfo> infos = new HashMap<>();
    messages.forEach((key, info) ->
        infos.put(
            key,
            new TensorInfo(
                info.getName(),
                Attributes.text(info.getDtype()),
                info.hasTensorShape()
                    ? ShapeProtos.fromMessage(info.getTensorShape())
                    : Shape.unknown())));
    return infos;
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
