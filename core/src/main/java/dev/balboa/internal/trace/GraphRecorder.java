package dev.balboa.internal.trace;

import dev.balboa.Tensor;
import dev.balboa.graph.CollectionKey;
import dev.balboa.internal.state.Cell;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.trace.Node.Value;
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
  private final List<Filing.Entry> filed = new ArrayList<>();
  private final Deque<Runnable> deferred = new ArrayDeque<>();
  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

  /** Each assignment so far, so that a block can tell what it changed from its own few. */
  private final List<Change> changes = new ArrayList<>();

  /** The generators among the variables that are assigned. */
  private Set<Cell> generators = new LinkedHashSet<>();

  private Map<Cell, Integer> lastAssignments = new HashMap<>();
  private boolean isApart;

  private record Change(Cell cell, @Nullable Tensor before) {}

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
    return new Symbol(this, add(new Node.Input(name, spec, null)), spec, null);
  }

  /** A named tensor can be fetched, and then the next run must not draw the same numbers. */
  @Override
  Tensor[] record(Op op, Tensor[] inputs, Spec[] specs, @Nullable Dense known) {
    if (!(op instanceof Name(String name))) {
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

  void file(Filing.Entry entry) {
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
  Filing.Block block(String name, Supplier<? extends @Nullable Tensor> block) {
    int start = changes.size();
    Tensor result = block.get();
    Set<Cell> changed = changedSince(start);
    String scoped = tracing.place().scope() + name;
    if (result == null) {
      return new Filing.Block(add(new Node.Target(scoped, commit(changed))).node(), null);
    }
    Value value = valueOf(Cell.plain(Dispatch.usable(name, result)));
    Node output = new Node.Output(scoped, value, Spec.of(result), commit(changed), false);
    return new Filing.Block(add(output).node(), result);
  }

  /** See {@link Filing#assignments}. */
  void fileAssignments(CollectionKey<?> key, String name, Cell cell, UnaryOperator<Tensor> result) {
    // Code that is recorded apart gets new collections, so these stay as the function leaves them.
    Map<Cell, Tensor> values = assigned;
    Map<Cell, Integer> positions = lastAssignments;
    Set<Cell> drawn = generators;
    apart(() -> {
      List<Integer> after =
          Stream.concat(Stream.of(cell), drawn.stream())
              .map(positions::get)
              .filter(Objects::nonNull)
              .toList();
      Tensor value = result.apply(Objects.requireNonNullElseGet(values.get(cell), cell::value));
      String scoped = tracing.place().scope() + name;
      Node output = new Node.Output(scoped, valueOf(value), Spec.of(value), after, false);
      file(new Filing.Entry(key, new Filing.Block(add(output).node(), value)));
    });
  }

  @Override
  public void write(Cell cell, Tensor value) {
    Tensor before = assigned.get(cell);
    super.write(cell, value);
    if (assigned.containsKey(cell)) {
      changes.add(new Change(cell, before));
      if (cell.role() == Cell.Role.GENERATOR) {
        generators.add(cell);
      }
    }
  }

  /** Returns the variables whose values differ from before some change, and all the generators. */
  private Set<Cell> changedSince(int start) {
    Set<Cell> met = new HashSet<>();
    Set<Cell> changed = new LinkedHashSet<>();
    for (Change change : changes.subList(start, changes.size())) {
      if (met.add(change.cell()) && !read(change.cell()).equals(change.before())) {
        changed.add(change.cell());
      }
    }
    changed.addAll(generators);
    return changed;
  }

  private List<Integer> commit(Collection<Cell> cells) {
    List<Value> values = cells.stream().map(cell -> valueOf(read(cell))).toList();
    List<Integer> positions = new ArrayList<>();
    for (Cell cell : cells) {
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

  private List<Integer> predecessors(Cell cell, @Nullable Integer lastAssignment) {
    if (lastAssignment != null) {
      return List.of(lastAssignment);
    }
    // A reset must not read, since it may be what initialises the variable.
    return hasRead(cell) && !isApart ? List.of(valueAtStart(cell).value().node()) : List.of();
  }

  @Override
  Value addCapture(Tensor tensor) {
    return add(new Node.Capture(tensor));
  }

  @Override
  Value addRead(Cell cell) {
    return add(new Node.Read(cell));
  }

  @Override
  public void close() {
    tracing.exitTo(0);
    super.close();
  }
}
