package dev.balboa.onnx.model;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.graph.TensorInfo;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.onnx.nodes.Block;
import dev.balboa.onnx.nodes.LocalFunction;
import dev.balboa.onnx.nodes.OnnxNode;
import dev.balboa.onnx.wire.OnnxTensors;
import dev.balboa.onnx.wire.OnnxTypes;
import dev.balboa.relocated.onnx.AttributeProto;
import dev.balboa.relocated.onnx.FunctionProto;
import dev.balboa.relocated.onnx.GraphProto;
import dev.balboa.relocated.onnx.NodeProto;
import dev.balboa.relocated.onnx.OperatorSetIdProto;
import dev.balboa.relocated.onnx.SparseTensorProto;
import dev.balboa.relocated.onnx.TensorProto;
import dev.balboa.relocated.onnx.TensorProtoOrBuilder;
import dev.balboa.relocated.onnx.TypeProto;
import dev.balboa.relocated.onnx.ValueInfoProto;
import dev.balboa.relocated.protobuf.ByteString;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Turns messages into blocks. The messages are left whole without other files, but for the model's
 * weights, which are taken out so that they are not held twice.
 */
final class BlockParser {
  private final OnnxTensors tensors;
  private final Map<String, Integer> versions = new HashMap<>();

  BlockParser(OnnxTensors tensors, List<OperatorSetIdProto> opsets) {
    this.tensors = tensors;
    opsets.forEach(
        opset -> versions.put(prefix(opset.getDomain()), Inputs.narrowed(opset.getVersion())));
  }

  /** Returns the name by which nodes call an op. */
  static String opName(String domain, String op, String overload) {
    return prefix(domain) + op + (overload.isEmpty() ? "" : ":" + overload);
  }

  private static String prefix(String domain) {
    return domain.isEmpty() || domain.equals("ai.onnx") ? "" : domain + ".";
  }

  /** Returns whether an initialiser of the model's own graph loses its elements. */
  static boolean isTakenOut(TensorProtoOrBuilder weight) {
    return OnnxTypes.find(weight.getDataType()) != null;
  }

  Block block(GraphProto.Builder graph, boolean isOutermost) throws IOException {
    Map<String, Object> constants = new LinkedHashMap<>();
    Set<String> widened = new HashSet<>();
    for (TensorProto.Builder weight : graph.getInitializerBuilderList()) {
      boolean takesOut = isOutermost && isTakenOut(weight);
      if (constants.put(weight.getName(), tensor(weight, !takesOut)) != null) {
        throw new IllegalArgumentException(
            "two initialisers are named \"%s\".".formatted(weight.getName()));
      }
      if (takesOut) {
        weight
            .clearRawData()
            .clearFloatData()
            .clearDoubleData()
            .clearInt32Data()
            .clearInt64Data()
            .clearUint64Data()
            .clearExternalData()
            .clearDataLocation();
      } else if (OnnxTypes.isWidened(weight.getDataType())) {
        widened.add(weight.getName());
      }
    }
    for (SparseTensorProto.Builder weight : graph.getSparseInitializerBuilderList()) {
      constants.put(weight.getValues().getName(), sparse(weight));
    }
    return Block.of(
        infos(graph.getInputList()),
        constants,
        widened,
        nodes(graph.getNodeBuilderList(), constants),
        infos(graph.getOutputList()));
  }

  LocalFunction function(FunctionProto.Builder function) throws IOException {
    Function<List<String>, List<TensorInfo>> untyped =
        names -> names.stream().map(name -> new TensorInfo(name, "?", Shape.unknown())).toList();
    Map<String, Object> constants = new HashMap<>();
    Block body =
        Block.of(
            untyped.apply(function.getInputList()),
            constants,
            Set.of(),
            nodes(function.getNodeBuilderList(), constants),
            untyped.apply(function.getOutputList()));
    return new LocalFunction(body, attributes(function.getAttributeProtoBuilderList()));
  }

  /** A node that only holds a tensor joins the constants. */
  private List<OnnxNode> nodes(List<NodeProto.Builder> messages, Map<String, Object> constants)
      throws IOException {
    List<OnnxNode> nodes = new ArrayList<>();
    for (NodeProto.Builder message : messages) {
      OnnxNode node = node(message);
      if (!node.op().equals("Constant")
          || node.outputs().size() != 1
          || !(node.attributes().get("value") instanceof Tensor value)) {
        nodes.add(node);
      } else if (constants.put(node.outputs().getFirst(), value) != null) {
        throw new IllegalArgumentException(
            "the value \"%s\" has two sources.".formatted(node.outputs().getFirst()));
      }
    }
    return nodes;
  }

  private OnnxNode node(NodeProto.Builder node) throws IOException {
    String name =
        node.getName().isEmpty() && node.getOutputCount() > 0 ? node.getOutput(0) : node.getName();
    Integer version = versions.get(prefix(node.getDomain()));
    if (version == null) {
      throw new IllegalArgumentException(
          "the node \"%s\" is of the domain \"%s\", of which no version is given."
              .formatted(name, node.getDomain()));
    }
    return new OnnxNode(
        name,
        opName(node.getDomain(), node.getOpType(), node.getOverload()),
        version,
        List.copyOf(node.getInputList()),
        List.copyOf(node.getOutputList()),
        attributes(node.getAttributeBuilderList()));
  }

  private Map<String, Object> attributes(List<AttributeProto.Builder> messages) throws IOException {
    Map<String, Object> attributes = new HashMap<>();
    for (AttributeProto.Builder message : messages) {
      attributes.put(
          message.getName(),
          message.getRefAttrName().isEmpty()
              ? value(message)
              : new OnnxNode.Reference(message.getRefAttrName()));
    }
    return attributes;
  }

  private Object value(AttributeProto.Builder attribute) throws IOException {
    return switch (attribute.getType()) {
      case FLOAT -> attribute.getF();
      case INT -> attribute.getI();
      case STRING -> attribute.getS().toStringUtf8();
      case TENSOR -> {
        Object value = tensor(attribute.getTBuilder(), true);
        yield OnnxTypes.isWidened(attribute.getT().getDataType())
            ? unusable(attribute.getT())
            : value;
      }
      case SPARSE_TENSOR -> sparse(attribute.getSparseTensorBuilder());
      case GRAPH -> block(attribute.getGBuilder(), false);
      case FLOATS -> attribute.getFloatsList().stream().mapToDouble(Float::doubleValue).toArray();
      case INTS -> attribute.getIntsList().stream().mapToLong(Long::longValue).toArray();
      case STRINGS ->
          attribute.getStringsList().stream().map(ByteString::toStringUtf8).toArray(String[]::new);
      case UNDEFINED ->
          new OnnxNode.Unusable(
              "the attribute %s is of a kind that is not supported."
                  .formatted(attribute.getName()));
    };
  }

  private Object sparse(SparseTensorProto.Builder message) throws IOException {
    tensors.embed(message.getValuesBuilder());
    tensors.embed(message.getIndicesBuilder());
    return isTakenOut(message.getValues())
        ? tensors.read(message.build()).keep()
        : unusable(message.getValues());
  }

  private Object tensor(TensorProto.Builder message, boolean embeds) throws IOException {
    if (!OnnxTensors.canRead(message)) {
      return unusable(message);
    }
    try {
      if (embeds) {
        tensors.embed(message);
      }
      return tensors.read(message.build()).keep();
    } catch (IllegalArgumentException | ArithmeticException damage) {
      throw new IllegalArgumentException(
          "the tensor \"%s\": %s".formatted(message.getName(), damage.getMessage()), damage);
    }
  }

  private static OnnxNode.Unusable unusable(TensorProtoOrBuilder message) {
    return new OnnxNode.Unusable(
        "the type %s is not supported.".formatted(OnnxTypes.name(message.getDataType())));
  }

  private static List<TensorInfo> infos(List<ValueInfoProto> values) {
    return values.stream().map(BlockParser::info).toList();
  }

  private static TensorInfo info(ValueInfoProto value) {
    TypeProto.Tensor type = value.getType().getTensorType();
    long[] sizes =
        type.getShape().getDimList().stream()
            .mapToLong(size -> size.hasDimValue() ? Math.max(size.getDimValue(), -1) : -1)
            .toArray();
    return new TensorInfo(
        value.getName(),
        OnnxTypes.name(type.getElemType()),
        type.hasShape() ? Shape.of(sizes) : Shape.unknown());
  }
}
