package dev.balboa.onnx.model;

import dev.balboa.graph.TensorInfo;
import dev.balboa.internal.transform.listing.Drawing;
import dev.balboa.onnx.nodes.OnnxNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Draws a model's nodes in Graphviz's DOT language. */
final class NodePicture {
  private NodePicture() {}

  static String dot(List<TensorInfo> inputs, List<OnnxNode> nodes) {
    Drawing drawing = new Drawing();
    Map<String, Integer> sources = new HashMap<>();
    for (int id = 0; id < inputs.size(); id++) {
      sources.put(inputs.get(id).name(), id);
      drawing.whole().node(id, Drawing.Look.TERMINAL, List.of(inputs.get(id).toString()));
    }
    for (int i = 0; i < nodes.size(); i++) {
      OnnxNode node = nodes.get(i);
      int id = inputs.size() + i;
      drawing
          .whole()
          .node(
              id,
              node.blocks().findAny().isPresent() ? Drawing.Look.CONTROL : Drawing.Look.OP,
              List.of(node.op(), node.name()));
      node.reads().stream()
          .map(sources::get)
          .filter(Objects::nonNull)
          .forEach(source -> drawing.arrow(source, id, Drawing.Arrow.VALUE));
      node.outputs().forEach(output -> sources.put(output, id));
    }
    return drawing.toDot();
  }
}
