package dev.balboa.internal.transform.collection;

import dev.balboa.graph.GraphResource;
import dev.balboa.graph.GraphSaver;
import dev.balboa.graph.GraphVariable;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;

/** What a collection holds. */
public enum MemberKind {
  /** Names of tensors and ops, which TensorFlow lets one collection mix. */
  NODES,
  /** {@link GraphVariable}s. */
  VARIABLES,
  /** {@link GraphResource}s. */
  RESOURCES,
  /** {@link GraphSaver}s. */
  SAVERS,
  /** Strings that name nothing. */
  STRINGS,
  /** Byte arrays. */
  BYTES,
  /** Longs. */
  LONGS,
  /** Floats. */
  FLOATS,
  /** Byte arrays, each a serialized {@code google.protobuf.Any}. */
  MESSAGES;

  /** Returns the tensors and ops that a graph must have to hold a member. */
  public List<String> nodesOf(Object member) {
    return switch (member) {
      case String name when this == NODES -> List.of(name);
      // Without a snapshot's name TensorFlow looks for the usual one.
      case GraphVariable v when v.snapshot().isEmpty() -> List.of(v.name(), v.initializer());
      case GraphVariable v -> List.of(v.name(), v.initializer(), v.snapshot());
      case GraphResource r -> List.of(r.handle(), r.initializer(), r.isInitialized());
      case GraphSaver s -> List.of(s.filename(), s.save(), s.restore());
      default -> List.of();
    };
  }

  /** Leaves out the members that need a node beyond a scope, and strips it from the rest. */
  public List<?> exported(List<?> members, ScopePrefix scope) {
    // Only a variable's initial value can still lie outside, and a variable can do without it.
    UnaryOperator<String> strip = name -> scope.holds(name) ? scope.strip(name) : "";
    return members.stream()
        .filter(member -> nodesOf(member).stream().allMatch(scope::holds))
        .map(member -> renamed(member, strip))
        .toList();
  }

  /** Puts members into a scope. */
  public List<?> imported(List<?> members, ScopePrefix scope) {
    return members.stream().map(member -> renamed(member, scope::prepend)).toList();
  }

  private Object renamed(Object member, UnaryOperator<String> rename) {
    return switch (member) {
      case String name when this == NODES -> rename.apply(name);
      case GraphVariable v ->
          new GraphVariable(
              rename.apply(v.name()),
              rename.apply(v.initializer()),
              rename.apply(v.snapshot()),
              rename.apply(v.initialValue()),
              v.isResource(),
              v.trainable());
      case GraphResource r ->
          new GraphResource(
              rename.apply(r.handle()),
              rename.apply(r.initializer()),
              rename.apply(r.isInitialized()));
      case GraphSaver s ->
          new GraphSaver(
              rename.apply(s.filename()),
              rename.apply(s.save()),
              rename.apply(s.restore()),
              s.maxToKeep(),
              s.sharded(),
              s.keepEveryHours(),
              s.formatVersion());
      default -> member;
    };
  }

  @Override
  public String toString() {
    return this == NODES ? "tensors or ops" : name().toLowerCase(Locale.ROOT);
  }
}
