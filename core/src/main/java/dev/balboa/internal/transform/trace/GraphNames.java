package dev.balboa.internal.transform.trace;

import dev.balboa.graph.GraphVariable;
import dev.balboa.internal.transform.state.VariableCell;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The names in a graph. The function's inputs and results keep theirs; where other nodes or
 * variables ask for one that is taken, they get a number.
 */
public final class GraphNames {
  private final NodeNames taken = new NodeNames();
  private final Map<String, Integer> positions = new LinkedHashMap<>();
  private final Map<Integer, String> names = new HashMap<>();
  private final Map<VariableCell, String> cells = new LinkedHashMap<>();
  private final SequencedMap<VariableCell, GraphVariable> variables = new LinkedHashMap<>();
  private final String initializer;
  private final String localInitializer;

  /** The variables that each op initialises. */
  private final Map<String, List<VariableCell>> initializers = new LinkedHashMap<>();

  /** The variable that each node reads. */
  private final Map<String, VariableCell> snapshots = new LinkedHashMap<>();

  /** The nodes that have no output. */
  private final Set<String> targets = new HashSet<>();

  /** The nodes that belong to variables, which an export declares before all others. */
  private final Set<String> ofVariables = new LinkedHashSet<>();

  GraphNames(List<Node> nodes, List<CollectionFiling.Entry> filed) {
    for (int i = 0; i < nodes.size(); i++) {
      switch (nodes.get(i)) {
        case Node.Input input -> give(i, input.name());
        case Node.Output output when output.isResult() -> give(i, output.name());
        default -> {}
      }
    }
    this.initializer = taken.unique("init");
    for (int i = 0; i < nodes.size(); i++) {
      switch (nodes.get(i)) {
        case Node.Output output when !output.isResult() -> give(i, output.name());
        case Node.Target target -> targets.add(give(i, target.name()));
        case Node.Read read -> give(read.cell());
        case Node.Assign assign -> give(assign.cell());
        default -> {}
      }
    }
    for (CollectionFiling.Entry entry : filed) {
      if (entry.member() instanceof VariableCell cell) {
        give(cell);
      }
    }
    this.localInitializer = taken.unique("local_init");
    cells.forEach(this::declare);
    addInitializer(initializer, List.copyOf(cells.keySet()));
    addInitializer(localInitializer, localCells());
  }

  private void declare(VariableCell cell, String name) {
    String assign = taken.unique(name + "/Assign");
    String read = taken.unique(name + "/Read");
    String initial = taken.unique(name + "/initial_value");
    boolean trainable = cell.role() == VariableCell.Role.PLAIN && cell.dtype().isFloating();
    variables.put(
        cell, new GraphVariable(name + ":0", assign, read + ":0", initial + ":0", true, trainable));
    ofVariables.addAll(List.of(name, read, initial));
    snapshots.put(read, cell);
    addInitializer(assign, List.of(cell));
  }

  private void addInitializer(String name, List<VariableCell> initialized) {
    initializers.put(name, initialized);
    targets.add(name);
    if (!initialized.isEmpty()) {
      ofVariables.add(name);
    }
  }

  private String give(int position, String wanted) {
    String name = taken.unique(wanted);
    positions.put(name, position);
    names.put(position, name);
    return name;
  }

  private void give(VariableCell cell) {
    cells.computeIfAbsent(cell, _ -> taken.unique(cell.name()));
  }

  /** Returns the name of a node, if it can be fed, fetched or run. */
  public @Nullable String of(int position) {
    return names.get(position);
  }

  /** Returns the variables with their names, in the order of first use. */
  public Map<VariableCell, String> cells() {
    return Collections.unmodifiableMap(cells);
  }

  /** Returns the name of the target that initialises the variables. */
  public String initializer() {
    return initializer;
  }

  /** Returns the name of the target that initialises the {@link #localCells}. */
  public String localInitializer() {
    return localInitializer;
  }

  /** Returns the variables that a checkpoint leaves out. */
  public List<VariableCell> localCells() {
    return cells.keySet().stream().filter(cell -> cell.role() == VariableCell.Role.TOTAL).toList();
  }

  /** Returns the nodes of each variable, in the order of first use. */
  public SequencedMap<VariableCell, GraphVariable> variables() {
    return Collections.unmodifiableSequencedMap(variables);
  }

  /** Returns the variables that a target initialises, if it is such a target. */
  @Nullable List<VariableCell> initializedBy(String target) {
    return initializers.get(target);
  }

  /** Returns the variable of which a tensor is the snapshot, if any. */
  @Nullable VariableCell readBy(String tensor) {
    return snapshots.get(nodeOf(tensor));
  }

  /** Returns whether an op or a tensor has a name, which it then has in every export. */
  boolean has(String name) {
    String node = nodeOf(name);
    return (positions.containsKey(node) || ofVariables.contains(node))
        && (node.equals(name) || !targets.contains(node));
  }

  /** Returns whether an op or a tensor is there only for the sake of variables. */
  boolean isOfVariables(String name) {
    return ofVariables.contains(nodeOf(name));
  }

  /** Returns the node of a tensor that is its node's first output. */
  public static String nodeOf(String name) {
    return name.endsWith(":0") ? name.substring(0, name.length() - 2) : name;
  }

  /** Returns every name. */
  public List<String> all() {
    return Stream.of(positions.keySet(), ofVariables, List.of(initializer))
        .flatMap(Collection::stream)
        .distinct()
        .toList();
  }

  List<Integer> positions() {
    return List.copyOf(positions.values());
  }

  int find(String op, String name) {
    Integer found = positions.get(nodeOf(name));
    if (found == null) {
      throw new IllegalArgumentException(
          "%s: the graph has no tensor \"%s\". Its names are %s."
              .formatted(op, name, positions.keySet()));
    }
    return found;
  }
}
