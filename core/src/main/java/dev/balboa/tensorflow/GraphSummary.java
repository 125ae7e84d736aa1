package dev.balboa.tensorflow;

import dev.balboa.Variable;
import dev.balboa.graph.Graph;
import dev.balboa.graph.GraphSignature;
import dev.balboa.graph.TensorInfo;
import dev.balboa.internal.transform.trace.ForeignGraph;
import dev.balboa.tensorflow.model.LoadedGraph;
import dev.balboa.tensorflow.model.ModelReader;
import dev.balboa.tensorflow.nodes.Vertex;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * What a graph holds, in the terms of its file, or of TensorFlow if it was traced.
 *
 * {@snippet :
 * GraphSummary.of(GraphFiles.read(file)).unsupported()   // {ReadFile: the op is not supported.=[ReadFile]}
 * }
 *
 * @param inputs its placeholders, or if it has signatures, their inputs
 * @param outputs the results that no node reads, or if it has signatures, their outputs
 * @param opCounts how many nodes have each op, those of its functions included
 * @param unsupported the names of the nodes that cannot run, by their op and what it lacks. They
 *     harm only the runs that need them. A saver's ops are left out, since checkpoints are read and
 *     written without them.
 */
public record GraphSummary(
    List<TensorInfo> inputs,
    List<TensorInfo> outputs,
    SortedMap<String, Integer> opCounts,
    SortedMap<String, List<String>> unsupported) {
  /** Looks a graph over. A traced one is described as it would be exported. */
  public static GraphSummary of(Graph graph) {
    ForeignGraph loaded = graph instanceof ForeignGraph read ? read : reloaded(graph);
    SortedMap<String, Integer> counts = new TreeMap<>();
    loaded.ops().forEach(op -> counts.merge(op, 1, Integer::sum));
    var lacks = new TreeMap<>(loaded.lacks());
    lacks
        .keySet()
        .removeIf(problem ->
            problem.matches("(?s)(Save|Restore|MergeV2Checkpoints|ShardedFile)\\w*: .*"));
    loaded
        .signatures()
        .values()
        .forEach(signature -> unsupported(signature).forEach(lacks::putIfAbsent));
    return new GraphSummary(
        ofSignatures(loaded, GraphSignature::inputs, loaded.inputs()),
        ofSignatures(loaded, GraphSignature::outputs, loaded.outputs()),
        Collections.unmodifiableSortedMap(counts),
        Collections.unmodifiableSortedMap(lacks));
  }

  /**
   * Returns the names of the nodes that a signature needs and that cannot run, by their op and what
   * it lacks.
   */
  public static SortedMap<String, List<String>> unsupported(GraphSignature signature) {
    try {
      return signature.graph() instanceof ForeignGraph loaded
          ? loaded.lacks(names(signature.inputs()), names(signature.outputs()))
          : new TreeMap<>();
    } catch (IllegalArgumentException damage) {
      return new TreeMap<>(Map.of(String.valueOf(damage.getMessage()), names(signature.outputs())));
    }
  }

  /**
   * Returns the variables that a graph's signatures use, or all if it has none. Keras saves a
   * second copy of each, which none uses.
   */
  public static Map<String, Variable> usedVariables(Graph graph) {
    Map<String, Variable> variables = new LinkedHashMap<>(graph.variables());
    if (graph instanceof LoadedGraph loaded && !graph.signatures().isEmpty()) {
      List<String> outputs =
          graph.signatures().values().stream()
              .filter(signature -> unsupported(signature).isEmpty())
              .flatMap(signature -> names(signature.outputs()).stream())
              .toList();
      variables
          .keySet()
          .retainAll(
              loaded.interpreter().needed(outputs).stream()
                  .map(Vertex::name)
                  .collect(Collectors.toSet()));
    }
    return variables;
  }

  private static List<String> names(Map<String, TensorInfo> tensors) {
    return tensors.values().stream().map(TensorInfo::name).distinct().toList();
  }

  private static List<TensorInfo> ofSignatures(
      Graph graph,
      Function<GraphSignature, Map<String, TensorInfo>> side,
      List<TensorInfo> otherwise) {
    return graph.signatures().isEmpty()
        ? otherwise
        : graph.signatures().values().stream()
            .flatMap(signature -> side.apply(signature).values().stream())
            .distinct()
            .toList();
  }

  private static LoadedGraph reloaded(Graph traced) {
    try {
      return ModelReader.parse("an export", GraphFiles.toBytes(traced), null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
