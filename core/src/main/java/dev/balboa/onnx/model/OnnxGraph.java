package dev.balboa.onnx.model;

import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.graph.CollectionKey;
import dev.balboa.graph.Context;
import dev.balboa.graph.Graph;
import dev.balboa.graph.GraphSignature;
import dev.balboa.graph.TensorInfo;
import dev.balboa.internal.tensor.SerialProxies;
import dev.balboa.internal.tensor.text.Words;
import dev.balboa.internal.transform.trace.ForeignGraph;
import dev.balboa.onnx.nodes.Block;
import dev.balboa.onnx.nodes.LocalFunction;
import dev.balboa.onnx.nodes.OnnxNode;
import dev.balboa.onnx.run.Session;
import dev.balboa.onnx.wire.OnnxTensors;
import dev.balboa.relocated.onnx.FunctionProto;
import dev.balboa.relocated.onnx.ModelProto;
import dev.balboa.relocated.onnx.TensorProto;
import dev.balboa.relocated.protobuf.InvalidProtocolBufferException;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serial;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A graph that was read from an ONNX file. */
@SuppressWarnings("serial") // Only its proxy is ever written.
public final class OnnxGraph implements ForeignGraph {
  /** The model, without the elements of its weights. */
  private final ModelProto skeleton;

  private final Block block;
  private final Session session;

  private OnnxGraph(ModelProto.Builder model, @Nullable Path file) throws IOException {
    if (!model.hasGraph() || model.getIrVersion() < 3) {
      throw new IllegalArgumentException("it lacks a graph, or a version from 3 on.");
    }
    OnnxTensors tensors = new OnnxTensors(file);
    block =
        new BlockParser(tensors, model.getOpsetImportList()).block(model.getGraphBuilder(), true);
    if (!block.captures().isEmpty()) {
      throw new IllegalArgumentException(
          "nothing gives the value \"%s\".".formatted(block.captures().getFirst()));
    }
    Map<String, LocalFunction> functions = new HashMap<>();
    for (FunctionProto.Builder function : model.getFunctionsBuilderList()) {
      functions.put(
          BlockParser.opName(function.getDomain(), function.getName(), function.getOverload()),
          new BlockParser(tensors, function.getOpsetImportList()).function(function));
    }
    skeleton = model.build();
    session = new Session(block, functions);
  }

  /** Parses a model. Its weights may lie in other files only if it has a file itself. */
  public static OnnxGraph parse(byte[] bytes, @Nullable Path file) throws IOException {
    try {
      return new OnnxGraph(ModelProto.parseFrom(bytes).toBuilder(), file);
    } catch (InvalidProtocolBufferException
        | IllegalArgumentException
        | IndexOutOfBoundsException
        | ArithmeticException damage) {
      throw new IOException(
          "%s: is no ONNX model, or a damaged one: %s"
              .formatted(
                  file == null ? "the bytes" : file,
                  Words.oneLine(String.valueOf(damage.getMessage()), 600)),
          damage);
    }
  }

  /** Returns the model as it was read, with all its weights inside it. */
  public ModelProto message() {
    ModelProto.Builder model = skeleton.toBuilder();
    for (TensorProto.Builder weight : model.getGraphBuilder().getInitializerBuilderList()) {
      if (BlockParser.isTakenOut(weight)
          && block.constants().get(weight.getName()) instanceof Tensor value) {
        weight.setRawData(OnnxTensors.rawData(value));
      }
    }
    return model.build();
  }

  /** Returns the initialisers that hold floats and are no scalars, in the file's order. */
  public Map<String, Tensor> weights() {
    Map<String, Tensor> weights = new LinkedHashMap<>();
    for (TensorProto weight : skeleton.getGraph().getInitializerList()) {
      if (BlockParser.isTakenOut(weight)
          && block.constants().get(weight.getName()) instanceof Tensor value
          && value.dtype().isFloating()
          && value.rank() > 0) {
        weights.put(weight.getName(), value);
      }
    }
    return Collections.unmodifiableMap(weights);
  }

  @Override
  public List<Tensor> run(Map<String, Tensor> feeds, List<String> fetches) {
    return session.run("run", feeds, fetches);
  }

  /** No ONNX node has an effect, so a target is a value that is computed and dropped. */
  @Override
  public void runTargets(Map<String, Tensor> feeds, List<String> targets) {
    var _ = session.run("runTargets", feeds, targets);
  }

  @Override
  public Map<String, GraphSignature> signatures() {
    return Map.of("serving_default", new GraphSignature(this, byName(inputs()), byName(outputs())));
  }

  private static Map<String, TensorInfo> byName(List<TensorInfo> values) {
    return values.stream()
        .collect(Collectors.toMap(TensorInfo::name, value -> value, (first, _) -> first));
  }

  /** Old models also list their weights as inputs, which are left out here. */
  @Override
  public List<TensorInfo> inputs() {
    return block.inputs().stream()
        .filter(input -> !block.constants().containsKey(input.name()))
        .toList();
  }

  @Override
  public List<TensorInfo> outputs() {
    return block.outputs();
  }

  @Override
  public Stream<String> ops() {
    return block.allNodes().map(OnnxNode::op);
  }

  @Override
  public SortedMap<String, List<String>> lacks() {
    return lacks(
        Block.names(inputs()),
        block.nodes().stream()
            .flatMap(node -> node.outputs().stream())
            .filter(name -> !name.isEmpty())
            .toList());
  }

  @Override
  public SortedMap<String, List<String>> lacks(List<String> feeds, List<String> fetches) {
    return session.lacks(feeds, fetches);
  }

  @Override
  public Map<String, Variable> variables() {
    return Map.of();
  }

  @Override
  public Graph freeze() {
    return this;
  }

  @Override
  public List<Context> contexts() {
    return List.of();
  }

  @Override
  public List<CollectionKey<?>> collectionKeys() {
    return List.of();
  }

  @Override
  public <T> List<T> collection(CollectionKey<T> key) {
    return List.of();
  }

  @Override
  public <T> Graph withMembers(CollectionKey<T> key, List<T> members) {
    throw new IllegalArgumentException(
        "withMembers: an ONNX model has no collections. Trace a function that runs it.");
  }

  @Override
  public String toDot() {
    return NodePicture.dot(inputs(), block.nodes());
  }

  @Override
  public String toString() {
    return "ONNX model of %s nodes: %s -> %s"
        .formatted(ops().count(), Words.list(inputs()), Words.list(outputs()));
  }

  @Serial
  private Object writeReplace() {
    return new SerialOnnxGraph(message().toByteArray());
  }

  @Serial
  private void readObject(ObjectInputStream unused) throws InvalidObjectException {
    throw SerialProxies.notAProxy("graph");
  }
}
