package dev.balboa.tensorflow;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.export.ComplexType;
import dev.balboa.internal.export.FunctionData;
import dev.balboa.internal.export.Lowered;
import dev.balboa.internal.export.Lowering;
import dev.balboa.internal.export.NodeData;
import dev.balboa.internal.export.OpaqueType;
import dev.balboa.internal.proto.AttrValue;
import dev.balboa.internal.proto.DataType;
import dev.balboa.internal.proto.FunctionDef;
import dev.balboa.internal.proto.GraphDef;
import dev.balboa.internal.proto.NodeDef;
import dev.balboa.internal.proto.OpDef;
import dev.balboa.internal.proto.TensorProto;
import dev.balboa.internal.proto.VersionDef;
import dev.balboa.internal.relocated.protobuf.ByteString;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.trace.RecordedGraph;
import dev.balboa.internal.wire.DataTypes;
import dev.balboa.internal.wire.ShapeProtos;
import dev.balboa.tensorflow.model.ModelReader;
import dev.balboa.tensorflow.nodes.TensorProtos;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Builds the protobuf messages of a graph. */
final class GraphMessages {
  /** A message must stay under 2 GB. */
  private static final long MOST_BYTES = Integer.MAX_VALUE - 1024;

  /** More than the names and attributes of any node but a wide concatenation take. */
  private static final long NODE_BYTES = 512;

  private GraphMessages() {}

  static Lowered lower(RecordedGraph graph, ControlFlow form) {
    return switch (form) {
      case FUNCTIONAL -> Lowering.functional(graph);
      case DATAFLOW -> Lowering.dataflow(graph);
    };
  }

  static GraphDef graphDef(ScopedNodes graph) {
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

  static GraphDef graphDef(List<NodeData> nodes) {
    checkSize(nodes);
    GraphDef.Builder message =
        GraphDef.newBuilder().setVersions(VersionDef.newBuilder().setProducer(ModelReader.VERSION));
    nodes.forEach(node -> message.addNode(nodeDef(node)));
    return message.build();
  }

  static NodeDef nodeDef(NodeData node) {
    NodeDef.Builder message =
        NodeDef.newBuilder().setName(node.name()).setOp(node.op()).addAllInput(node.inputs());
    node.attributes().forEach((name, value) -> message.putAttr(name, attribute(value)));
    return message.build();
  }

  private static void checkSize(List<NodeData> nodes) {
    checkSize(nodes, 0);
  }

  /** Refuses some nodes if, with so many bytes besides, they are too large for a message. */
  static void checkSize(List<NodeData> nodes, int besides) {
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
      case ComplexType type -> attribute.setType(DataType.valueOf("DT_" + type.name()));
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
