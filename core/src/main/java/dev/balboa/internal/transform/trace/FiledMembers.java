package dev.balboa.internal.transform.trace;

import dev.balboa.Tensor;
import dev.balboa.graph.GraphKeys;
import dev.balboa.internal.transform.collection.CollectionTable;
import dev.balboa.internal.transform.state.VariableCell;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Makes a recorded graph's collections, from its variables and from what was filed. */
final class FiledMembers {
  private FiledMembers() {}

  /**
   * Returns the collections.
   *
   * @throws IllegalArgumentException if a member names something that the graph lacks
   */
  static CollectionTable table(GraphNames names, List<CollectionFiling.Entry> filed) {
    List<CollectionFiling.Entry> entries = ofVariables(names);
    entries.addAll(filed);
    CollectionTable.Builder table = new CollectionTable.Builder();
    Set<CollectionFiling.Entry> variables = new HashSet<>();
    for (CollectionFiling.Entry entry : entries) {
      // An optimiser would update a variable as often as it is listed.
      if (!(entry.member() instanceof VariableCell) || variables.add(entry)) {
        table.add(entry.key(), resolve(names, entry));
      }
    }
    return table.build();
  }

  /** Returns whether a member needs a variable, and so cannot be in a frozen graph. */
  static boolean needsVariable(GraphNames names, CollectionFiling.Entry entry) {
    return entry.member() instanceof VariableCell
        || CollectionTable.nodesOf(entry.key(), entry.member()).stream()
            .anyMatch(names::isOfVariables);
  }

  private static List<CollectionFiling.Entry> ofVariables(GraphNames names) {
    List<CollectionFiling.Entry> entries = new ArrayList<>();
    names
        .variables()
        .forEach((cell, nodes) -> {
          boolean isLocal = cell.role() == VariableCell.Role.TOTAL;
          entries.add(
              new CollectionFiling.Entry(
                  isLocal ? GraphKeys.LOCAL_VARIABLES : GraphKeys.GLOBAL_VARIABLES, cell));
          if (nodes.trainable()) {
            entries.add(new CollectionFiling.Entry(GraphKeys.TRAINABLE_VARIABLES, cell));
          }
        });
    if (!names.variables().isEmpty()) {
      entries.add(new CollectionFiling.Entry(GraphKeys.INIT_OP, names.initializer()));
    }
    if (!names.localCells().isEmpty()) {
      entries.add(new CollectionFiling.Entry(GraphKeys.LOCAL_INIT_OP, names.localInitializer()));
    }
    return entries;
  }

  private static Object resolve(GraphNames names, CollectionFiling.Entry entry) {
    return switch (entry.member()) {
      case CollectionFiling.Block(int position, Tensor result) ->
          names.of(position) + (result == null ? "" : ":0");
      case VariableCell cell -> Objects.requireNonNull(names.variables().get(cell));
      case Object member -> {
        for (String name : CollectionTable.nodesOf(entry.key(), member)) {
          if (!names.has(name)) {
            throw new IllegalArgumentException(
                "the collection %s cannot hold \"%s\", which the graph lacks. Its names are %s."
                    .formatted(entry.key(), name, names.all()));
          }
        }
        yield member;
      }
    };
  }
}
