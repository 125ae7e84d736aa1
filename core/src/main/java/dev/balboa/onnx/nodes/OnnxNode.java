package dev.balboa.onnx.nodes;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A node of an ONNX graph.
 *
 * @param name its name, or else that of its first output
 * @param op its op, after its domain and a dot unless it is a standard one
 * @param version the version of its domain's ops
 * @param inputs the values that it reads, where an empty name is an input that is left out
 * @param outputs the values that it gives, likewise
 * @param attributes each a Long, Float, String, Tensor, long[], double[], String[], Block,
 *     Reference or Unusable
 */
public record OnnxNode(
    String name,
    String op,
    int version,
    List<String> inputs,
    List<String> outputs,
    Map<String, Object> attributes) {
  /**
   * An attribute that has the value of one of its function's.
   *
   * @param name the function's attribute
   */
  public record Reference(String name) {}

  /**
   * A value that Balboa has no form for.
   *
   * @param reason why not
   */
  public record Unusable(String reason) {}

  /** Returns the graphs among its attributes. */
  public Stream<Block> blocks() {
    return attributes.values().stream().filter(Block.class::isInstance).map(Block.class::cast);
  }

  /** Returns the values that it and its graphs read from outside. */
  public List<String> reads() {
    return Stream.concat(inputs.stream(), blocks().flatMap(block -> block.captures().stream()))
        .filter(input -> !input.isEmpty())
        .distinct()
        .toList();
  }

  /** Returns a node that gives this one's outputs in another way. */
  public OnnxNode replacedBy(String otherOp, List<String> operands, Map<String, Object> settings) {
    return new OnnxNode(name, otherOp, version, operands, outputs, settings);
  }

  /** Returns this node with other attributes. */
  public OnnxNode with(Map<String, Object> others) {
    return replacedBy(op, inputs, others);
  }
}
