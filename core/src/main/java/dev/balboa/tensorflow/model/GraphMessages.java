package dev.balboa.tensorflow.model;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.relocated.proto.AttrValue;
import dev.balboa.relocated.proto.DataType;
import dev.balboa.relocated.proto.FunctionDef;
import dev.balboa.relocated.proto.GraphDef;
import dev.balboa.relocated.proto.NodeDef;
import dev.balboa.relocated.proto.OpDef;
import dev.balboa.relocated.proto.TensorProto;
import dev.balboa.relocated.proto.VersionDef;
import dev.balboa.relocated.protobuf.ByteString;
import dev.balboa.tensorflow.export.FunctionData;
import dev.balboa.tensorflow.export.NodeData;
import dev.balboa.tensorflow.export.OpaqueType;
import dev.balboa.tensorflow.nodes.TensorProtos;
import dev.balboa.tensorflow.wire.DataTypes;
import dev.balboa.tensorflow.wire.ShapeProtos;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Builds the protobuf messages of a graph. */
public final class GraphMessages {
  /** A message must stay under 2 GB. */
  private static final long MOST_BYTES = Integer.MAX_VALUE - 1024;

  /** More than the names and attributes of any node but a wide concatenation take. */
  private static final long NODE_BYTES = 512;

  private GraphMessages() {}

  /** Returns the GraphDef of some nodes and their functions, or throws if it is too large. */
  public static GraphDef graphDef(ScopedNodes graph) {
    checkSize(
        Stream.concat(
                graph.nodes().stream(),
                graph.functions().stream().flatMap(function -> function.nodes().stream()))
            .toList());
    GraphDef.Builder message = graphDef(graph.nodes()).toBuilder();
    graph
        .functions()
        .forEach(function -> message.getLibraryBuilder().addFunction(functionDef(function)));
    return message.build();
  }

  private static FunctionDef functionDef(FunctionData function) {
    FunctionDef.Builder message = FunctionDef.newBuilder();
    OpDef.Builder signature = message.getSignatureBuilder().setName(function.name());
    function
        .arguments()
        .forEach((name, type) ->
            signature.addInputArgBuilder().setName(name).setType(attribute(type).getType()));
    for (FunctionData.Result result : function.results()) {
      signature
          .addOutputArgBuilder()
          .setName(result.name())
          .setType(attribute(result.type()).getType());
      message.putRet(result.name(), result.source());
    }
    function.nodes().forEach(node -> message.addNodeDef(nodeDef(node)));
    return message.build();
  }

  /** Returns the GraphDef of some nodes, or throws if it is too large. */
  public static GraphDef graphDef(List<NodeData> nodes) {
    checkSize(nodes);
    GraphDef.Builder message =
        GraphDef.newBuilder().setVersions(VersionDef.newBuilder().setProducer(ModelReader.VERSION));
    nodes.forEach(node -> message.addNode(nodeDef(node)));
    return message.build();
  }

  /** Returns a node's message. */
  public static NodeDef nodeDef(NodeData node) {
    NodeDef.Builder message =
        NodeDef.newBuilder().setName(node.name()).setOp(node.op()).addAllInput(node.inputs());
    node.attributes().forEach((name, value) -> message.putAttr(name, attribute(value)));
    return message.build();
  }

  private static void checkSize(List<NodeData> nodes) {
    checkSize(nodes, 0);
  }

  /** Refuses some nodes if, with so many bytes besides, they are too large for a message. */
  public static void checkSize(List<NodeData> nodes, int besides) {
    double bytes = besides;
    for (NodeData node : nodes) {
      bytes += NODE_BYTES;
      if (node.attributes().get("value") instanceof Dense value) {
        bytes += (double) Dense.byteSize(value.dtype(), value.shape());
      }
    }
    if (bytes > MOST_BYTES) {
      throw new IllegalArgumentException(
          "cannot export a graph of %s bytes: a GraphDef must stay under 2 GB. Pass large tensors as inputs."
              .formatted((long) bytes));
    }
  }

  private static AttrValue attribute(Object value) {
    AttrValue.Builder attribute = AttrValue.newBuilder();
    switch (value) {
      case DType type -> attribute.setType(DataTypes.toMessage(type));
      case DataType type -> attribute.setType(type);
      case TensorProto tensor -> attribute.setTensor(tensor);
      case OpaqueType type -> attribute.setType(DataType.valueOf("DT_" + type.name()));
      case FunctionData function -> attribute.getFuncBuilder().setName(function.name());
      case List<?> members -> attribute.setList(list(members));
      case Shape shape -> attribute.setShape(ShapeProtos.toMessage(shape));
      case Dense tensor -> attribute.setTensor(TensorProtos.toMessage(tensor));
      case String text -> attribute.setS(ByteString.copyFromUtf8(text));
      case Boolean flag -> attribute.setB(flag);
      case Float number -> attribute.setF(number);
      case Integer number -> attribute.setI(number);
      case Long number -> attribute.setI(number);
      case long[] list -> attribute.getListBuilder().addAllI(LongStream.of(list).boxed().toList());
      default -> throw new IllegalArgumentException("no attribute holds a " + value.getClass());
    }
    return attribute.build();
  }

  private static AttrValue.ListValue list(List<?> typesOrShapes) {
    AttrValue.ListValue.Builder list = AttrValue.ListValue.newBuilder();
    for (Object member : typesOrShapes) {
      if (member instanceof Shape shape) {
        list.addShape(ShapeProtos.toMessage(shape));
      } else {
        list.addType(attribute(member).getType());
      }
    }
    return list.build();
  }
}
