package dev.balboa.loading;

import com.google.protobuf.ByteString;
import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.graph.Graph;
import dev.balboa.tensorflow.GraphFiles;
import dev.balboa.testing.Tf.Attr;
import dev.balboa.testing.TfGraph;
import dev.balboa.testing.TfNodes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.FunctionDef;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.NodeDef;
import org.tensorflow.proto.OpDef;
import org.tensorflow.proto.TensorProto;

/**
 * Writes a graph or a function in TensorFlow's own messages. Type attributes follow from inputs.
 */
final class Script {
  private final GraphDef.Builder graph;
  private final boolean isFunction;
  private final List<NodeDef> nodes = new ArrayList<>();
  private final Map<String, DataType> types = new HashMap<>();

  /** How a function's body names each output. */
  private final Map<String, String> inside = new HashMap<>();

  private final List<String> targets = new ArrayList<>();
  private int made;

  Script() {
    this(GraphDef.newBuilder(), false);
    graph.getVersionsBuilder().setProducer(2129);
  }

  private Script(GraphDef.Builder graph, boolean isFunction) {
    this.graph = graph;
    this.isFunction = isFunction;
  }

  /**
   * Adds a node, and returns its name. An argument is a name, {@code ^name}, a tensor or a number
   * for a constant, a List of those, or an attribute.
   */
  String op(String op, Object... arguments) {
    return named(op + "_" + made++, op, arguments);
  }

  String named(String name, String op, Object... arguments) {
    OpDef definition = TfNodes.definition(op);
    NodeDef.Builder node = NodeDef.newBuilder().setName(name).setOp(op);
    Iterator<OpDef.ArgDef> declared = definition.getInputArgList().iterator();
    for (Object argument : arguments) {
      switch (argument) {
        case Attr(String key, Object value) -> node.putAttr(key, TfNodes.attribute(value));
        case String control when control.startsWith("^") -> node.addInput(control);
        case List<?> list -> addInputs(node, declared.next(), list);
        default -> addInputs(node, declared.next(), List.of(argument));
      }
    }
    nodes.add(node.build());
    noteOutputs(node.build(), definition);
    return name;
  }

  String constant(Object value) {
    Tensor tensor =
        switch (value) {
          case Integer number -> Balboa.tensor((int) number);
          case Float number -> Balboa.tensor((float) number);
          case Boolean flag -> Balboa.tensor((boolean) flag);
          default -> (Tensor) value;
        };
    return op("Const", new Attr("dtype", tensor.dtype()), new Attr("value", tensor));
  }

  String placeholder(String name, DType type, long... sizes) {
    return named(name, "Placeholder", new Attr("dtype", type), new Attr("shape", Shape.of(sizes)));
  }

  /** Adds a variable that starts with some value: a handle, or else a reference. */
  String variable(boolean isResource, Tensor value) {
    String name = "variable" + nodes.size();
    named(
        name,
        isResource ? "VarHandleOp" : "VariableV2",
        new Attr("dtype", value.dtype()),
        new Attr("shape", value.shape()),
        new Attr("shared_name", name));
    run(op(isResource ? "AssignVariableOp" : "Assign", name, value));
    return name;
  }

  String read(String variable, DType type) {
    return types.get(variable + ":0") == DataType.DT_RESOURCE
        ? op("ReadVariableOp", variable, new Attr("dtype", type))
        : variable;
  }

  /**
   * Has a node run, by itself and in this order, before anything is fetched. In a function, with
   * it.
   */
  void run(String target) {
    targets.add(target);
  }

  /** Adds a function whose arguments have the types of some tensors, and returns its attribute. */
  AttrValue function(List<String> like, BiFunction<Script, List<String>, List<String>> body) {
    Script inner = new Script(graph, true);
    FunctionDef.Builder function = FunctionDef.newBuilder();
    List<String> arguments = new ArrayList<>();
    for (String example : like) {
      String name = "argument" + arguments.size();
      function.getSignatureBuilder().addInputArgBuilder().setName(name).setType(typeOf(example));
      inner.types.put(name + ":0", typeOf(example));
      inner.inside.put(name + ":0", name);
      arguments.add(name);
    }
    for (String result : body.apply(inner, arguments)) {
      String name = "result" + function.getRetCount();
      function
          .getSignatureBuilder()
          .addOutputArgBuilder()
          .setName(name)
          .setType(inner.typeOf(result));
      function.putRet(name, inner.inside.get(tensor(result)));
    }
    inner.targets.forEach(target ->
        function
            .putControlRet(target.toLowerCase(Locale.ROOT), target)
            .getSignatureBuilder()
            .addControlOutput(target.toLowerCase(Locale.ROOT)));
    function
        .getSignatureBuilder()
        .setName("function" + graph.getLibrary().getFunctionCount())
        .setIsStateful(true);
    graph.getLibraryBuilder().addFunction(function.addAllNodeDef(inner.nodes));
    AttrValue.Builder attribute = AttrValue.newBuilder();
    attribute.getFuncBuilder().setName(function.getSignature().getName());
    return attribute.build();
  }

  /**
   * Adds a loop in the dataflow form, and returns its Exits. The condition and the body get the
   * state, and then the constants.
   */
  List<String> loop(
      List<?> state,
      List<?> constants,
      Function<List<String>, String> condition,
      UnaryOperator<List<String>> body) {
    Attr frame = new Attr("frame_name", "frame" + nodes.size());
    List<String> fixed =
        constants.stream()
            .map(value -> op("Enter", value, frame, new Attr("is_constant", true)))
            .toList();
    List<String> merges = new ArrayList<>();
    for (Object value : state) {
      String enter = op("Enter", value, frame);
      declare(enter + "/next", typeOf(enter));
      merges.add(named(enter + "/merge", "Merge", List.of(enter, enter + "/next")));
    }
    String goesOn =
        op("LoopCond", condition.apply(Stream.concat(merges.stream(), fixed.stream()).toList()));
    List<String> switches = merges.stream().map(merge -> op("Switch", merge, goesOn)).toList();
    List<String> next =
        body.apply(
            Stream.concat(switches.stream().map(one -> op("Identity", one + ":1")), fixed.stream())
                .toList());
    for (int i = 0; i < next.size(); i++) {
      named(merges.get(i).replace("/merge", "/next"), "NextIteration", next.get(i));
    }
    return switches.stream().map(one -> op("Exit", one)).toList();
  }

  /** Adds a branch on one value in the dataflow form, and returns its Merge. */
  String branch(
      String predicate,
      String value,
      UnaryOperator<String> whenTrue,
      UnaryOperator<String> whenFalse) {
    String fork = op("Switch", value, predicate);
    return op("Merge", List.of(whenFalse.apply(fork + ":0"), whenTrue.apply(fork + ":1")));
  }

  /** Tells the type of a node that is read before it is added, as a NextIteration is. */
  void declare(String node, DataType type) {
    types.put(tensor(node), type);
  }

  List<String> targets() {
    return targets;
  }

  GraphDef build() {
    return graph.clone().addAllNode(nodes).build();
  }

  /** Returns the graph as Balboa reads it, once its targets have run. */
  Graph load() throws IOException {
    Graph loaded = GraphFiles.read(build().toByteArray());
    targets.forEach(target -> loaded.runTargets(Map.of(), List.of(target)));
    return loaded;
  }

  private DataType typeOf(String name) {
    return Objects.requireNonNull(types.get(tensor(name)), name);
  }

  private static String tensor(String name) {
    return name.contains(":") ? name : name + ":0";
  }

  private void addInputs(NodeDef.Builder node, OpDef.ArgDef declared, List<?> inputs) {
    List<String> names =
        inputs.stream()
            .map(input -> input instanceof String name ? name : constant(input))
            .toList();
    names.forEach(name -> node.addInput(isFunction ? inside.get(tensor(name)) : name));
    TfNodes.inferAttributes(declared, names.stream().map(this::typeOf).toList(), node);
  }

  private void noteOutputs(NodeDef node, OpDef definition) {
    Map<String, AttrValue> attributes = new HashMap<>();
    definition.getAttrList().forEach(one -> attributes.put(one.getName(), one.getDefaultValue()));
    attributes.putAll(node.getAttrMap());
    int port = 0;
    for (OpDef.ArgDef output : definition.getOutputArgList()) {
      List<DataType> members =
          output.getTypeListAttr().isEmpty()
              ? List.of(
                  output.getTypeAttr().isEmpty()
                      ? output.getType()
                      : attributes.get(output.getTypeAttr()).getType())
              : attributes.get(output.getTypeListAttr()).getList().getTypeList();
      for (int i = 0; i < members.size(); i++, port++) {
        types.put(node.getName() + ":" + port, members.get(i));
        inside.put(node.getName() + ":" + port, node.getName() + ":" + output.getName() + ":" + i);
      }
    }
  }

  /** Adds a constant of strings. */
  String texts(Shape shape, String... elements) {
    TensorProto.Builder value =
        TensorProto.newBuilder().setDtype(DataType.DT_STRING).setTensorShape(TfGraph.shape(shape));
    Stream.of(elements).map(ByteString::copyFromUtf8).forEach(value::addStringVal);
    return op(
        "Const",
        new Attr("dtype", DataType.DT_STRING),
        new Attr("value", AttrValue.newBuilder().setTensor(value).build()));
  }
}
