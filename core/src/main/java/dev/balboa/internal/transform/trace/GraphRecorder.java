package dev.balboa.internal.transform.trace;

import dev.balboa.Tensor;
import dev.balboa.graph.CollectionKey;
import dev.balboa.internal.ops.array.ComplexParts;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.internal.transform.trace.Node.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Records a whole graph, with its inputs, outputs, assignments and collections. */
public final class GraphRecorder extends Recorder {
  private final List<CollectionFiling.Entry> filed = new ArrayList<>();
  private final Deque<Runnable> deferred = new ArrayDeque<>();
  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

  /**
   * Every assignment so far, in order, so that a block can find its own without comparing all
   * variables.
   */
  private final List<Change> changes = new ArrayList<>();

  /** The generators among the variables that are assigned. */
  private Set<VariableCell> generators = new LinkedHashSet<>();

  private Map<VariableCell, Integer> lastAssignments = new HashMap<>();
  private boolean isApart;

  private record Change(VariableCell cell, @Nullable Tensor before) {}

  private GraphRecorder() {
    super("trace", new Tracing());
  }

  static GraphRecorder open() {
    GraphRecorder recorder = new GraphRecorder();
    recorder.tracing.setGraph(recorder);
    recorder.begin();
    return recorder;
  }

  Tensor input(String name, Spec spec) {
    return ComplexParts.of(new Symbol(this, add(new Node.Input(name, spec, null)), spec, null));
  }

  /**
   * Fetching a named tensor must also advance the generators, or the next run would draw the same
   * numbers.
   */
  @Override
  Tensor[] record(Op op, Tensor[] inputs, Spec[] specs, @Nullable Dense known) {
    if (!(op instanceof NamedValue(String name))) {
      return super.record(op, inputs, specs, known);
    }
    Value value = valueOf(inputs[0]);
    List<Integer> draws = commit(generators);
    Node output = new Node.Output(tracing.place().scope() + name, value, specs[0], draws, false);
    return new Tensor[] {new Symbol(this, add(output), specs[0], null)};
  }

  /** Ends the graph with the function's results. Fetching any of them makes all its assignments. */
  RecordedGraph finish(List<String> names, List<Tensor> results) {
    List<Value> values = results.stream().map(this::valueOf).toList();
    List<Integer> effects = List.of();
    if (!assigned.isEmpty()) {
      effects = List.of(add(new Node.Target("assignments", commit(assigned.keySet()))).node());
    }
    for (int i = 0; i < names.size(); i++) {
      add(new Node.Output(names.get(i), values.get(i), Spec.of(results.get(i)), effects, true));
    }
    while (!deferred.isEmpty()) {
      deferred.removeFirst().run();
    }
    return new RecordedGraph(nodes, effects, filed);
  }

  void file(CollectionFiling.Entry entry) {
    filed.add(entry);
  }

  boolean isFirstUse(Object owner) {
    return seen.add(owner);
  }

  /** Records some code after the function, with the variables as a run finds them. */
  void apart(Runnable block) {
    Place place = tracing.place();
    deferred.add(() -> {
      isApart = true;
      assigned = new LinkedHashMap<>();
      generators = new LinkedHashSet<>();
      lastAssignments = new HashMap<>();
      Tracing.within(
          place,
          () -> {
            block.run();
            return true;
          });
    });
  }

  /** Runs some code, and adds a node that gives its result, if any, and makes its assignments. */
  CollectionFiling.Block block(String name, Supplier<? extends @Nullable Tensor> block) {
    int start = changes.size();
    Tensor result = block.get();
    Set<VariableCell> changed = changedSince(start);
    String scoped = tracing.place().scope() + name;
    if (result == null) {
      return new CollectionFiling.Block(add(new Node.Target(scoped, commit(changed))).node(), null);
    }
    Value value = valueOf(VariableCell.plain(Dispatch.usable(name, result)));
    Node output = new Node.Output(scoped, value, Spec.of(result), commit(changed), false);
    return new CollectionFiling.Block(add(output).node(), result);
  }

  /** See {@link CollectionFiling#assignments}. */
  void fileAssignments(
      CollectionKey<?> key, String name, VariableCell cell, UnaryOperator<Tensor> result) {
    // Code that is recorded apart gets new collections, so these stay as the function leaves them.
    Map<VariableCell, Tensor> values = assigned;
    Map<VariableCell, Integer> positions = lastAssignments;
    Set<VariableCell> drawn = generators;
    apart(() -> {
      List<Integer> after =
          Stream.concat(Stream.of(cell), drawn.stream())
              .map(positions::get)
              .filter(Objects::nonNull)
              .toList();
      Tensor value = result.apply(Objects.requireNonNullElseGet(values.get(cell), cell::value));
      String scoped = tracing.place().scope() + name;
      Node output = new Node.Output(scoped, valueOf(value), Spec.of(value), after, false);
      file(new CollectionFiling.Entry(key, new CollectionFiling.Block(add(output).node(), value)));
    });
  }

  @Override
  public void write(VariableCell cell, Tensor value) {
    Tensor before = assigned.get(cell);
    super.write(cell, value);
    if (assigned.containsKey(cell)) {
      changes.add(new Change(cell, before));
      if (cell.role() == VariableCell.Role.GENERATOR) {
        generators.add(cell);
      }
    }
  }

  /** Returns the variables whose values differ from before some change, and all the generators. */
  private Set<VariableCell> changedSince(int start) {
    Set<VariableCell> met = new HashSet<>();
    Set<VariableCell> changed = new LinkedHashSet<>();
    for (Change change : changes.subList(start, changes.size())) {
      if (met.add(change.cell()) && !read(change.cell()).equals(change.before())) {
        changed.add(change.cell());
      }
    }
    changed.addAll(generators);
    return changed;
  }

  private List<Integer> commit(Collection<VariableCell> cells) {
    List<Value> values = cells.stream().map(cell -> valueOf(read(cell))).toList();
    List<Integer> positions = new ArrayList<>();
    for (VariableCell cell : cells) {
      Value value = values.get(positions.size());
      Integer last = lastAssignments.get(cell);
      if (last == null || !nodes.get(last).inputs().contains(value)) {
        last = add(new Node.Assign(cell, value, predecessors(cell, last))).node();
        lastAssignments.put(cell, last);
      }
      positions.add(last);
    }
    return positions;
  }

  private List<Integer> predecessors(VariableCell cell, @Nullable Integer lastAssignment) {
    if (lastAssignment != null) {
      return List.of(lastAssignment);
    }
    // A reset must not read the variable, since it may run before the variable is initialised.
    return hasRead(cell) && !isApart ? List.of(valueAtStart(cell).value().node()) : List.of();
  }

  @Override
  Value addCapture(Tensor tensor) {
    return add(new Node.Capture(tensor));
  }

  @Override
  Value addRead(VariableCell cell) {
    return add(new Node.Read(cell));
  }

  @Override
  public void close() {
    tracing.exitTo(0);
    super.close();
  }
}
