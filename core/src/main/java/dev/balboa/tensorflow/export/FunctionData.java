package dev.balboa.tensorflow.export;

import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.UUID;

/**
 * A function of a graph's library.
 *
 * @param name its name
 * @param arguments the types of its inputs, by their names and in order
 * @param results its outputs
 * @param nodes its body, whose inputs are named as functions require
 */
public record FunctionData(
    String name,
    SequencedMap<String, Object> arguments,
    List<Result> results,
    List<NodeData> nodes) {
  /**
   * An output of a function.
   *
   * @param name its name
   * @param type its type
   * @param source the output of a node that it returns
   */
  public record Result(String name, Object type, String source) {}

  /**
   * Makes a function of nodes whose inputs are named as in a graph. Its name ends in a digest of
   * its content, since TensorFlow takes functions of one name to be the same, even across files.
   */
  static FunctionData of(String stem, List<Port> inputs, List<Port> outputs, List<NodeData> body) {
    Map<String, String> ops = new HashMap<>();
    body.forEach(node -> ops.put(node.name(), node.op()));
    SequencedMap<String, Object> arguments = new LinkedHashMap<>();
    inputs.forEach(input -> arguments.put(input.name(), input.type()));
    List<Result> results = new ArrayList<>();
    for (Port output : outputs) {
      results.add(new Result("result" + results.size(), output.type(), inside(output.name(), ops)));
    }
    List<NodeData> nodes = new ArrayList<>();
    for (NodeData node : body) {
      List<String> renamed = node.inputs().stream().map(input -> inside(input, ops)).toList();
      nodes.add(new NodeData(node.name(), node.op(), renamed, node.attributes()));
    }
    String name = "f_" + stem.replaceAll("\\W", "_") + "_" + digest(arguments, results, nodes);
    return new FunctionData(name, arguments, results, nodes);
  }

  private static String inside(String input, Map<String, String> ops) {
    String[] parts = input.split(":", -1);
    String op = ops.get(parts[0]);
    if (op == null) {
      return input;
    }
    return parts[0] + ":" + OpOutputs.of(op, parts.length == 1 ? 0 : Integer.parseInt(parts[1]));
  }

  private static String digest(Object arguments, Object results, List<NodeData> nodes) {
    StringBuilder text = new StringBuilder().append(arguments).append(results);
    for (NodeData node : nodes) {
      text.append(List.of(node.name(), node.op(), node.inputs()));
      node.attributes().forEach((name, value) -> text.append(name).append(exactly(value)));
    }
    UUID digest = UUID.nameUUIDFromBytes(text.toString().getBytes(StandardCharsets.UTF_8));
    return HexFormat.of().toHexDigits(digest.getLeastSignificantBits());
  }

  private static String exactly(Object attribute) {
    return switch (attribute) {
      case Dense x -> Spec.of(x) + exactly(x.toBits());
      case long[] numbers -> Arrays.toString(numbers);
      case FunctionData function -> function.name();
      default -> attribute.toString();
    };
  }
}
