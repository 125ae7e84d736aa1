package dev.balboa.tensorflow.model;

import dev.balboa.internal.tensor.text.Words;
import dev.balboa.internal.transform.listing.Drawing;
import dev.balboa.internal.transform.listing.Drawing.Arrow;
import dev.balboa.internal.transform.listing.Drawing.Box;
import dev.balboa.internal.transform.listing.Drawing.Look;
import dev.balboa.relocated.proto.NameAttrList;
import dev.balboa.tensorflow.builtins.VariableStore;
import dev.balboa.tensorflow.nodes.Attributes;
import dev.balboa.tensorflow.nodes.Edge;
import dev.balboa.tensorflow.nodes.Frame;
import dev.balboa.tensorflow.nodes.FunctionBody;
import dev.balboa.tensorflow.nodes.Vertex;
import dev.balboa.tensorflow.nodes.Wiring;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Shows a loaded graph, as a listing and as a drawing. */
final class Pictures {
  private static final int MOST_LISTED = 50;
  private static final int LONGEST_LINE = 160;

  private Pictures() {}

  static String listing(LoadedGraph graph) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "Graph (%s) -> (%s)".formatted(Words.list(graph.inputs()), Words.list(graph.outputs())));
    List<Vertex> nodes = graph.wiring().nodes();
    for (Vertex node : nodes.subList(0, Math.min(nodes.size(), MOST_LISTED))) {
      String line =
          "%s = %s(%s)"
              .formatted(node.name(), title(node), Words.list(node.view().def().getInputList()));
      lines.add("  " + Words.oneLine(line, LONGEST_LINE));
    }
    if (nodes.size() > MOST_LISTED) {
      lines.add("  ... " + (nodes.size() - MOST_LISTED) + " more");
    }
    return String.join("\n", lines);
  }

  /** Each loop and each function has a box. */
  static String dot(Wiring graph) {
    Drawing drawing = new Drawing();
    int firstId = draw(graph, 0, drawing.whole(), drawing);
    for (String name : graph.library().keySet()) {
      try {
        Wiring body =
            new FunctionBody(NameAttrList.newBuilder().setName(name).build(), graph.library())
                .wiring();
        firstId = draw(body, firstId, drawing.whole().box("function " + name), drawing);
      } catch (IllegalArgumentException problem) {
        drawing
            .whole()
            .node(
                firstId++,
                Look.CONTROL,
                List.of("function " + name, String.valueOf(problem.getMessage())));
      }
    }
    return drawing.toDot();
  }

  /** Draws nodes under the numbers from some on, and returns the next free one. */
  private static int draw(Wiring graph, int firstId, Box outermost, Drawing drawing) {
    Map<Frame, Box> boxes = new HashMap<>();
    for (Vertex node : graph.inOrder()) {
      Box box = boxes.getOrDefault(node.frame(), outermost);
      if (node.role() == Vertex.Role.ENTER && !boxes.containsKey(node.outputFrame())) {
        boxes.put(node.outputFrame(), box.box("loop " + node.outputFrame().name()));
      }
      box.node(firstId + node.id(), look(node), List.of(node.name(), title(node)));
      for (Edge edge : node.edges()) {
        Arrow kind =
            edge.port() == Edge.CONTROL
                ? Arrow.ORDER
                : node.isBackEdge(edge) ? Arrow.NEXT_ITERATION : Arrow.VALUE;
        drawing.arrow(firstId + edge.node().id(), firstId + node.id(), kind);
      }
    }
    return firstId + graph.nodes().size();
  }

  /** Returns the op, with a constant's type and shape, or the functions that it calls. */
  private static String title(Vertex node) {
    List<String> details =
        new TreeMap<>(node.view().def().getAttrMap())
            .values().stream()
                .filter(value ->
                    value.hasTensor() || value.hasFunc() || value.getList().getFuncCount() > 0)
                .map(Attributes::text)
                .toList();
    return details.isEmpty() ? node.op() : node.op() + "<" + Words.list(details) + ">";
  }

  private static Look look(Vertex node) {
    if (node.op().startsWith("Placeholder")
        || node.op().equals(FunctionBody.ARGUMENT)
        || VariableStore.declares(node.op())) {
      return Look.TERMINAL;
    }
    if (node.op().equals("Const")) {
      return Look.CONSTANT;
    }
    return node.role() == Vertex.Role.PLAIN ? Look.OP : Look.CONTROL;
  }
}
