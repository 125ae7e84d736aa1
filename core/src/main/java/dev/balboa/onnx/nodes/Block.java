package dev.balboa.onnx.nodes;

import dev.balboa.graph.TensorInfo;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A model's graph, a branch, or the body of a loop or a function.
 *
 * @param inputs what it takes
 * @param constants its initialisers and constants, each a Tensor or {@link OnnxNode.Unusable}
 * @param widened the names of the constants that are held in a wider type than their own
 * @param nodes its other nodes, each after those that it reads
 * @param outputs what it gives
 * @param captures the values of enclosing blocks that it reads
 */
public record Block(
    List<TensorInfo> inputs,
    Map<String, Object> constants,
    Set<String> widened,
    List<OnnxNode> nodes,
    List<TensorInfo> outputs,
    List<String> captures) {

  /**
   * Orders some nodes, and finds what they capture. It throws if a value has two sources, or needs
   * itself.
   */
  public static Block of(
      List<TensorInfo> inputs,
      Map<String, Object> constants,
      Set<String> widened,
      List<OnnxNode> nodes,
      List<TensorInfo> outputs) {
    Set<String> given = new HashSet<>(constants.keySet());
    inputs.forEach(input -> given.add(input.name()));
    Set<String> computed = new HashSet<>();
    Set<String> captures = new LinkedHashSet<>(names(outputs));
    for (OnnxNode node : nodes) {
      captures.addAll(node.reads());
      for (String output : node.outputs()) {
        if (!output.isEmpty() && (given.contains(output) || !computed.add(output))) {
          throw new IllegalArgumentException("the value \"%s\" has two sources.".formatted(output));
        }
      }
    }
    captures.removeIf(name -> given.contains(name) || computed.contains(name));
    return new Block(
        inputs, constants, widened, ordered(nodes, computed), outputs, List.copyOf(captures));
  }

  /** Returns the names of some inputs or outputs. */
  public static List<String> names(List<TensorInfo> values) {
    return values.stream().map(TensorInfo::name).toList();
  }

  /** Returns its nodes, with those of the graphs inside them. */
  public Stream<OnnxNode> allNodes() {
    return nodes.stream()
        .flatMap(node -> Stream.concat(Stream.of(node), node.blocks().flatMap(Block::allNodes)));
  }

  /** Keeps the file's order wherever that is valid. Not every exporter sorts its nodes. */
  private static List<OnnxNode> ordered(List<OnnxNode> nodes, Set<String> computed) {
    Map<String, List<Integer>> readers = new HashMap<>();
    int[] waiting = new int[nodes.size()];
    PriorityQueue<Integer> ready = new PriorityQueue<>();
    for (int i = 0; i < waiting.length; i++) {
      for (String input : nodes.get(i).reads()) {
        if (computed.contains(input)) {
          readers.computeIfAbsent(input, _ -> new ArrayList<>()).add(i);
          waiting[i]++;
        }
      }
    }
    IntStream.range(0, waiting.length).filter(i -> waiting[i] == 0).forEach(ready::add);
    List<OnnxNode> ordered = new ArrayList<>();
    while (!ready.isEmpty()) {
      ordered.add(nodes.get(ready.remove()));
      for (String output : ordered.getLast().outputs()) {
        readers.getOrDefault(output, List.of()).stream()
            .filter(i -> --waiting[i] == 0)
            .forEach(ready::add);
      }
    }
    for (int i = 0; i < waiting.length; i++) {
      if (waiting[i] > 0) {
        throw new IllegalArgumentException(
            "the node \"%s\" waits on a cycle.".formatted(nodes.get(i).name()));
      }
    }
    return List.copyOf(ordered);
  }
}
