package dev.balboa.onnx.run;

import dev.balboa.onnx.nodes.OnnxNode;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** A tree of nodes to look for, by the value at its root. */
@FunctionalInterface
interface Pattern {
  /** Returns each way in which a value fits, as what is then bound to the pattern's labels. */
  Stream<Map<String, String>> match(Fusions graph, String value, Map<String, String> bound);

  /** Any value, which must be the same wherever the label stands. */
  static Pattern any(String label) {
    return (_, value, bound) -> {
      Map<String, String> more = new HashMap<>(bound);
      return value.equals(more.computeIfAbsent(label, _ -> value))
          ? Stream.of(more)
          : Stream.empty();
    };
  }

  /** A constant float scalar, to float32's precision. */
  static Pattern near(double number) {
    return (graph, value, bound) ->
        Math.abs(graph.number(value) - number) <= 2e-7 * Math.abs(number)
            ? Stream.of(bound)
            : Stream.empty();
  }

  /** Any constant float scalar. */
  static Pattern scalar(String label) {
    return (graph, value, bound) ->
        Double.isFinite(graph.number(value))
            ? any(label).match(graph, value, bound)
            : Stream.empty();
  }

  /** Each of some patterns in turn. */
  static Pattern either(Pattern... choices) {
    return (graph, value, bound) ->
        Stream.of(choices).flatMap(choice -> choice.match(graph, value, bound));
  }

  /** A sum or a product, with its operands in either order. */
  static Pattern commuting(String op, Pattern a, Pattern b) {
    return either(node(op, a, b), node(op, b, a));
  }

  /** The only output of a node whose inputs start with some patterns. */
  static Pattern node(String op, Pattern... inputs) {
    return (graph, value, bound) -> {
      OnnxNode node = graph.source(value);
      if (node == null
          || !node.op().equals(op)
          || node.outputs().size() != 1
          || node.inputs().size() < inputs.length) {
        return Stream.empty();
      }
      Stream<Map<String, String>> ways = Stream.of(bound);
      for (int i = 0; i < inputs.length; i++) {
        Pattern input = inputs[i];
        String name = node.inputs().get(i);
        ways = ways.flatMap(way -> input.match(graph, name, way));
      }
      return ways;
    };
  }

  /** This pattern, with its root under a label. */
  default Pattern as(String label) {
    return (graph, value, bound) ->
        match(graph, value, bound).flatMap(way -> any(label).match(graph, value, way));
  }

  /** This pattern, where the node at its root passes a test. */
  default Pattern when(BiPredicate<Fusions, OnnxNode> test) {
    return (graph, value, bound) -> {
      OnnxNode node = graph.source(value);
      return node != null
          ? match(graph, value, bound).filter(_ -> test.test(graph, node))
          : Stream.empty();
    };
  }
}
