package dev.balboa.onnx.nodes;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * An op that a model defines by other ops.
 *
 * @param body its nodes
 * @param defaults the attributes that a call may leave out
 */
public record LocalFunction(Block body, Map<String, Object> defaults) {
  /**
   * Returns the body with a call's attributes filled in, and without the inputs that the call
   * leaves out.
   */
  public Block boundTo(OnnxNode call) {
    Map<String, Object> attributes = new HashMap<>(defaults);
    attributes.putAll(call.attributes());
    Set<String> absent = new HashSet<>();
    for (int i = 0; i < body.inputs().size(); i++) {
      if (i >= call.inputs().size() || call.inputs().get(i).isEmpty()) {
        absent.add(body.inputs().get(i).name());
      }
    }
    return bound(body, attributes, absent);
  }

  private static Block bound(Block block, Map<String, Object> attributes, Set<String> absent) {
    return Block.of(
        block.inputs().stream().filter(input -> !absent.contains(input.name())).toList(),
        block.constants(),
        block.widened(),
        block.nodes().stream().map(node -> bound(node, attributes, absent)).toList(),
        block.outputs());
  }

  private static OnnxNode bound(OnnxNode node, Map<String, Object> given, Set<String> absent) {
    Map<String, Object> attributes = new HashMap<>();
    node.attributes()
        .forEach((name, value) ->
            attributes.compute(
                name,
                (_, _) ->
                    switch (value) {
                      case OnnxNode.Reference reference -> given.get(reference.name());
                      case Block block -> bound(block, given, absent);
                      default -> value;
                    }));
    return node.replacedBy(
        node.op(),
        node.inputs().stream().map(input -> absent.contains(input) ? "" : input).toList(),
        attributes);
  }
}
