package dev.balboa.onnx.export;

import dev.balboa.Tensor;
import dev.balboa.graph.TensorInfo;
import dev.balboa.onnx.nodes.Block;
import dev.balboa.onnx.nodes.OnnxNode;
import dev.balboa.onnx.wire.OnnxTensors;
import dev.balboa.onnx.wire.OnnxTypes;
import dev.balboa.relocated.onnx.AttributeProto;
import dev.balboa.relocated.onnx.AttributeProto.AttributeType;
import dev.balboa.relocated.onnx.GraphProto;
import dev.balboa.relocated.onnx.NodeProto;
import dev.balboa.relocated.onnx.TensorShapeProto;
import dev.balboa.relocated.onnx.TypeProto;
import dev.balboa.relocated.onnx.ValueInfoProto;
import dev.balboa.relocated.protobuf.ByteString;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** Turns blocks into messages. */
final class BlockMessages {
  private BlockMessages() {}

  /**
   * Each unknown size gets a name of its own, since one name would claim that two sizes are equal.
   */
  static GraphProto outermost(Block block) {
    return graph("main", block, true);
  }

  private static GraphProto graph(String name, Block block, boolean namesSizes) {
    GraphProto.Builder graph = GraphProto.newBuilder().setName(name);
    block.inputs().forEach(input -> graph.addInput(info(input, namesSizes)));
    block.outputs().forEach(output -> graph.addOutput(info(output, namesSizes)));
    block
        .constants()
        .forEach((key, value) -> graph.addInitializer(OnnxTensors.toMessage(key, (Tensor) value)));
    block.nodes().forEach(node -> graph.addNode(node(node)));
    return graph.build();
  }

  private static ValueInfoProto info(TensorInfo value, boolean namesSizes) {
    TensorShapeProto.Builder shape = TensorShapeProto.newBuilder();
    for (long size : value.shape().toArray()) {
      int axis = shape.getDimCount();
      TensorShapeProto.Dimension.Builder dimension = shape.addDimBuilder();
      if (size >= 0) {
        dimension.setDimValue(size);
      } else if (namesSizes) {
        dimension.setDimParam(value.name() + (axis == 0 ? "_batch" : "_size" + axis));
      }
    }
    TypeProto.Tensor.Builder type =
        TypeProto.Tensor.newBuilder()
            .setElemType(OnnxTypes.number(value.dtype().orElseThrow()))
            .setShape(shape);
    return ValueInfoProto.newBuilder()
        .setName(value.name())
        .setType(TypeProto.newBuilder().setTensorType(type))
        .build();
  }

  private static NodeProto node(OnnxNode node) {
    NodeProto.Builder message =
        NodeProto.newBuilder()
            .setName(node.name())
            .setOpType(node.op())
            .addAllInput(node.inputs())
            .addAllOutput(node.outputs());
    new TreeMap<>(node.attributes())
        .forEach((name, value) -> message.addAttribute(attribute(name, value)));
    return message.build();
  }

  private static AttributeProto.Builder attribute(String name, Object value) {
    AttributeProto.Builder attribute = AttributeProto.newBuilder().setName(name);
    return switch (value) {
      case Long number -> attribute.setType(AttributeType.INT).setI(number);
      case Float number -> attribute.setType(AttributeType.FLOAT).setF(number);
      case String text ->
          attribute.setType(AttributeType.STRING).setS(ByteString.copyFromUtf8(text));
      case long[] numbers ->
          attribute.setType(AttributeType.INTS).addAllInts(LongStream.of(numbers).boxed().toList());
      default -> attribute.setType(AttributeType.GRAPH).setG(graph(name, (Block) value, false));
    };
  }
}
