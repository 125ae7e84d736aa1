package dev.balboa.tensorflow;

import dev.balboa.graph.Graph;
import dev.balboa.graph.TensorInfo;
import dev.balboa.relocated.proto.FunctionDef;
import dev.balboa.tensorflow.model.LoadedGraph;
import dev.balboa.tensorflow.model.ModelReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What a graph holds, in TensorFlow's terms.
 *
 * {@snippet :
 * GraphSummary.of(GraphFiles.read(file)).unsupported()   // {Mfcc: the op is not supported.=[Mfcc]}
 * }
 *
 * @param inputs its placeholders
 * @param outputs the results that no node reads
 * @param opCounts how many nodes have each op, those of its functions included
 * @param unsupported the names of the nodes that cannot run, by their op and what it lacks. They
 *     harm only the runs that need them.
 */
public record GraphSummary(
    List<TensorInfo> inputs,
    List<TensorInfo> outputs,
    SortedMap<String, Integer> opCounts,
    SortedMap<String, List<String>> unsupported) {
  /** Looks a graph over. A traced one is described as it would be exported. */
  public static GraphSummary of(Graph graph) {
    LoadedGraph loaded = graph instanceof LoadedGraph read ? read : reloaded(graph);
    SortedMap<String, Integer> counts = new TreeMap<>();
    loaded
        .message()
        .getGraphDef()
        .getNodeList()
        .forEach(node -> counts.merge(node.getOp(), 1, Integer::sum));
    for (FunctionDef function : loaded.wiring().library().values()) {
      function.getNodeDefList().forEach(node -> counts.merge(node.getOp(), 1, Integer::sum));
    }
    return new GraphSummary(
        loaded.inputs(),
        loaded.outputs(),
        Collections.unmodifiableSortedMap(counts),
        Collections.unmodifiableSortedMap(loaded.interpreter().lacks()));
  }

  private static LoadedGraph reloaded(Graph traced) {
    try {
      return ModelReader.parse("an export", GraphFiles.toBytes(traced), null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
