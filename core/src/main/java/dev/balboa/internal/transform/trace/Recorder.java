package dev.balboa.internal.transform.trace;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.ComplexJoin;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Composite;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Scopes;
import dev.balboa.internal.tensor.Shortcut;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Transform;
import dev.balboa.internal.transform.context.XlaRegion;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.internal.transform.state.VariableHolder;
import dev.balboa.internal.transform.state.VariableHolders;
import dev.balboa.internal.transform.trace.Node.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns the calls on its symbols into nodes, and the uses of variables into data flow. */
public abstract sealed class Recorder extends Transform implements VariableHolder
    permits GraphRecorder, BodyRecorder {
  private static final ThreadLocal<@Nullable Recorder> CURRENT = new ThreadLocal<>();

  final List<Node> nodes = new ArrayList<>();
  final Tracing tracing;

  /** The value that each assigned variable has now, in the order of first assignment. */
  Map<VariableCell, Tensor> assigned = new LinkedHashMap<>();

  private final @Nullable Recorder outer = CURRENT.get();
  private final VariableHolder outerHolder = VariableHolders.current();
  private final IdentityHashMap<Tensor, Value> captures = new IdentityHashMap<>();
  private final Map<VariableCell, Symbol> reads = new HashMap<>();
  private final Map<VariableCell, Tensor> locals = new HashMap<>();

  Recorder(String name, Tracing tracing) {
    super(name);
    this.tracing = tracing;
  }

  /** Returns this thread's innermost open recorder. */
  public static @Nullable Recorder current() {
    return CURRENT.get();
  }

  /** Returns whether this thread is recording. */
  public static boolean isOpen() {
    return CURRENT.get() != null;
  }

  /** Returns whether this thread is recording a graph, which may be exported. */
  public static boolean isTracingGraph() {
    Recorder recorder = CURRENT.get();
    return recorder != null && recorder.tracing.graph() != null;
  }

  /** Makes this the thread's recorder, until it is closed. */
  final void begin() {
    CURRENT.set(this);
    VariableHolders.set(this);
  }

  @Override
  public void close() {
    super.close();
    CURRENT.set(outer);
    VariableHolders.set(outerHolder);
  }

  /** Returns a tensor with the same values, calls on which are recorded and not run at once. */
  public Tensor lift(Tensor tensor) {
    return tensor instanceof Dense values
        ? new Symbol(this, valueOf(values), Spec.of(values), KnownEntries.of(values))
        : tensor;
  }

  @Override
  protected Tensor[] call(Op op, Tensor[] inputs) {
    Spec[] specs = op.inferAll(inputs);
    Dense known = specs.length == 1 ? KnownEntries.of(op, inputs, specs[0]) : null;
    if (known != null && KnownEntries.isComplete(known)) {
      return new Tensor[] {known.cast(specs[0].dtype())};
    }
    return record(op, inputs, specs, known);
  }

  /** A graph may be exported. What {@code jit} records on its own is only fused and run. */
  @Override
  protected boolean keeps(Composite op, Tensor[] inputs) {
    return tracing.graph() == null
        ? Shortcut.takes(op, inputs)
        : !(op instanceof Shortcut shortcut) || shortcut.isExported();
  }

  Tensor[] record(Op op, Tensor[] inputs, Spec[] specs, @Nullable Dense known) {
    List<Value> operands = new ArrayList<>();
    for (Tensor input : inputs) {
      operands.add(valueOf(input));
    }
    int node = add(new Node.Call(op, operands, List.of(specs), tracing.place())).node();
    Tensor[] results = new Tensor[specs.length];
    for (int i = 0; i < specs.length; i++) {
      Symbol result = new Symbol(this, new Value(node, i), specs[i], known);
      note(result);
      results[i] = result;
    }
    return results;
  }

  @Override
  public Tensor read(VariableCell cell) {
    Tensor value = locals.getOrDefault(cell, assigned.get(cell));
    return value != null ? value : valueAtStart(cell);
  }

  @Override
  public void write(VariableCell cell, Tensor value) {
    Scopes.keep(value);
    (locals.containsKey(cell) ? locals : assigned).put(cell, value);
  }

  @Override
  public void declare(VariableCell cell, Tensor initial) {
    Scopes.keep(initial);
    locals.put(cell, initial);
  }

  /** Returns the value that a variable has before any assignment that is recorded here. */
  final Symbol valueAtStart(VariableCell cell) {
    return reads.computeIfAbsent(cell, _ -> new Symbol(this, addRead(cell), cell.spec(), null));
  }

  final boolean hasRead(VariableCell cell) {
    return reads.containsKey(cell);
  }

  /** Returns the node that holds a tensor, capturing it if it is from outside. */
  final Value valueOf(Tensor tensor) {
    if (tensor instanceof Symbol symbol && symbol.transform() == this) {
      return symbol.value();
    } else if (tensor instanceof ComplexTensor) {
      return valueOf(joined(tensor));
    }
    Value value = captures.get(tensor);
    if (value == null) {
      Scopes.keep(tensor);
      value = addCapture(tensor);
      captures.put(tensor, value);
    }
    return value;
  }

  /** Returns one symbol for both parts of a complex tensor, which only an output may read. */
  final Tensor joined(Tensor z) {
    return record(
        new ComplexJoin(), new Tensor[] {z.real(), z.imag()}, new Spec[] {Spec.of(z)}, null)[0];
  }

  final Value add(Node node) {
    nodes.add(node);
    return new Value(nodes.size() - 1, 0);
  }

  /** Returns the name by which contexts know a value while it is being recorded. */
  String nameOf(Value value) {
    String name =
        switch (nodes.get(value.node())) {
          case Node.Input input -> input.name();
          case Node.Call call -> call.place().scope() + call.op().name() + "_" + value.node();
          case Node.Output output -> output.name();
          case Node.Read read -> read.cell().name() + "_" + value.node();
          default -> "constant_" + value.node();
        };
    return name + ":" + value.index();
  }

  /** Adds a new result to the values of the contexts around it. */
  void note(Symbol result) {
    if (tracing.region() instanceof XlaRegion xla) {
      xla.addValue(result.name());
    }
  }

  abstract Value addCapture(Tensor tensor);

  abstract Value addRead(VariableCell cell);
}
