package dev.balboa.tensorflow.export;

import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The node that gives a port. Through it a form sees what it is given, such as a constant or a
 * transpose. It compares by identity, since the chain of inputs behind it may be the whole graph.
 */
final class Origin {
  /** That of a placeholder, a variable, or anything from outside a branch or loop. */
  static final Origin UNKNOWN = new Origin("", List.of(), Map.of(), Set.of());

  final String op;
  final List<Port> inputs;
  final Map<String, Object> attributes;
  final Set<Trait> traits;

  Origin(String op, List<Port> inputs, Map<String, Object> attributes, Set<Trait> traits) {
    this.op = op;
    this.inputs = inputs;
    this.attributes = attributes;
    this.traits = traits;
  }

  Origin with(Trait trait) {
    Set<Trait> more = EnumSet.of(trait);
    more.addAll(traits);
    return new Origin(op, inputs, attributes, more);
  }
}
