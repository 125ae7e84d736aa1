package dev.balboa.testing;

import dev.balboa.graph.Graph;
import dev.balboa.relocated.proto.GraphDef;
import dev.balboa.relocated.proto.NodeDef;
import dev.balboa.tensorflow.GraphFiles;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Lists the nodes of an export, without TensorFlow. */
public final class ExportedNodes {
  private ExportedNodes() {}

  /** Returns the nodes of a graph's export, and then those of its functions. */
  public static List<NodeDef> of(Graph graph) throws IOException {
    GraphDef def = GraphDef.parseFrom(GraphFiles.toBytes(graph));
    return Stream.concat(
            def.getNodeList().stream(),
            def.getLibrary().getFunctionList().stream().flatMap(f -> f.getNodeDefList().stream()))
        .toList();
  }
}
