package dev.balboa.graph;

import dev.balboa.Tensor;
import dev.balboa.internal.trace.RecordedGraph;
import java.util.List;
import java.util.Map;

/**
 * A recorded computation. Threads may share it, and it keeps its constants whatever scope they came
 * from. Tensors are named as in TensorFlow: {@code "x:0"}, or {@code "x"} for short.
 *
 * {@snippet :
 * Graph graph = trace((Tensor x) -> x.relu(), placeholder("x", FLOAT32, -1)).graph();
 * List<Tensor> results = graph.run(Map.of("x:0", a), List.of("output:0"));
 * }
 */
public sealed interface Graph permits RecordedGraph {
  /**
   * Runs what the fetches need, and returns their values in order.
   *
   * @throws IllegalArgumentException if a name is unknown, a needed input is not fed, or a feed has
   *     the wrong type or shape
   */
  List<Tensor> run(Map<String, Tensor> feeds, List<String> fetches);

  /** Runs some nodes for their effect. */
  void runTargets(Map<String, Tensor> feeds, List<String> targets);
}
