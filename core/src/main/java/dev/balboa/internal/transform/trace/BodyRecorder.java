package dev.balboa.internal.transform.trace;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Scopes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Tracer;
import dev.balboa.internal.transform.context.CondRegion;
import dev.balboa.internal.transform.context.Region;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.internal.transform.trace.Node.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Records a branch or a loop's step. While it is open it takes every call on a traced tensor, even
 * on one from outside, so that nothing of a branch runs unless the branch is taken.
 */
public final class BodyRecorder extends Recorder {
  /** Larger constants become operands, so that the bodies derived from this one share them. */
  private static final int LARGEST_CONSTANT = 128;

  private final Region region;
  private final int depth;
  private final List<Value> parameters = new ArrayList<>();

  /**
   * The body's inputs for captured tensors and variables. Both kinds of key compare by identity.
   */
  private final Map<Object, Value> standIns = new LinkedHashMap<>();

  private final IdentityHashMap<Tensor, Symbol> symbols = new IdentityHashMap<>();

  private BodyRecorder(String op, Tracing tracing, Region region) {
    super(op, tracing);
    this.region = region;
    this.depth = tracing.depth();
  }

  /**
   * Opens a body, and enters its context.
   *
   * @param context makes that context, given the graph's state
   */
  public static BodyRecorder open(String op, Function<Tracing, Region> context) {
    Tracing tracing = Objects.requireNonNullElseGet(Tracing.current(), Tracing::new);
    BodyRecorder recorder = new BodyRecorder(op, tracing, context.apply(tracing));
    recorder.region.setRecording(tracing, recorder);
    recorder.begin();
    tracing.enter(recorder.region, recorder);
    return recorder;
  }

  /** Records some code only to see what it gives, and drops the nodes. */
  public static <T> T trial(Supplier<T> code) {
    try (BodyRecorder _ = open("trace", _ -> new CondRegion("trial", null, true, null))) {
      return code.get();
    }
  }

  /** Returns the innermost recorder, which the caller knows to be a body's. */
  public static BodyRecorder innermost() {
    return (BodyRecorder) Objects.requireNonNull(current());
  }

  /** Returns its context. */
  public Region region() {
    return region;
  }

  /** Adds an input that the op passes by itself, such as a loop's state. */
  public Tensor parameter(Spec spec) {
    Value value = addInput(spec, null);
    parameters.add(value);
    return new Symbol(this, value, spec, null);
  }

  int depth() {
    return depth;
  }

  /** Returns whether a tensor was made inside this body. */
  public boolean owns(Tensor tensor) {
    return tensor instanceof Tracer tracer && !isInside(tracer.transform());
  }

  /** Returns the one tensor that stands for another, from outside, in this body. */
  public Tensor standIn(Tensor tensor) {
    return symbols.computeIfAbsent(
        tensor, _ -> new Symbol(this, valueOf(tensor), Spec.of(tensor), KnownEntries.of(tensor)));
  }

  /**
   * Returns a symbolic stand-in for a tensor, with only the shape that an earlier body's input had.
   * Replaying that body on it records every call, and leaves its checks to run time.
   */
  public Tensor asInput(Tensor tensor, Spec spec, @Nullable Dense knownEntries) {
    if (tensor instanceof Symbol symbol && symbol.transform() == this) {
      return new Symbol(this, symbol.value(), spec, knownEntries);
    }
    if (owns(tensor)) {
      return tensor;
    }
    Scopes.keep(tensor);
    Value value = standIns.get(tensor);
    return new Symbol(
        this, value != null ? value : addStandIn(tensor, spec, knownEntries), spec, knownEntries);
  }

  /** Returns where some tensors are in this body, capturing those from outside. */
  public List<Value> valuesOf(List<Tensor> tensors) {
    return tensors.stream().map(this::valueOf).toList();
  }

  /** Returns the variables from outside that the body assigns. */
  public List<VariableCell> assignedCells() {
    return List.copyOf(assigned.keySet());
  }

  /** Returns where the last values of some variables are in this body. */
  public List<Value> lastValuesOf(List<VariableCell> cells) {
    return valuesOf(cells.stream().map(this::read).toList());
  }

  /** Adds the initial values of some variables to the body's parameters, at a given position. */
  public void insertParameters(int position, List<VariableCell> cells) {
    parameters.addAll(position, cells.stream().map(cell -> valueAtStart(cell).value()).toList());
    cells.forEach(standIns::remove);
  }

  /** Returns the tensors and variables from outside that some results depend on. */
  public List<Object> sourcesOf(List<Value> results) {
    BitSet needed = needed(results);
    return standIns.entrySet().stream()
        .filter(entry -> needed.get(entry.getValue().node()))
        .map(Map.Entry::getKey)
        .toList();
  }

  /** Returns the tensors that some sources stand for now. */
  public static List<Tensor> operandsOf(List<Object> sources) {
    return sources.stream()
        .map(s -> s instanceof VariableCell cell ? cell.value() : (Tensor) s)
        .toList();
  }

  /** Returns the body, whose inputs are its parameters and then the sources. */
  public Body build(List<Value> results, List<Object> sources) {
    List<Value> inputs = new ArrayList<>(parameters);
    for (Object source : sources) {
      Value known = standIns.get(source);
      inputs.add(known != null ? known : unusedInput(source));
    }
    BitSet rest = needed(results);
    inputs.forEach(input -> rest.clear(input.node()));
    int[] positions = new int[nodes.size()];
    List<Node> kept = new ArrayList<>();
    IntStream.concat(inputs.stream().mapToInt(Value::node), rest.stream())
        .forEachOrdered(old -> {
          positions[old] = kept.size();
          kept.add(
              nodes.get(old) instanceof Node.Call call
                  ? new Node.Call(
                      call.op(), moved(call.inputs(), positions), call.results(), call.place())
                  : nodes.get(old));
        });
    return new Body(kept, moved(results, positions));
  }

  private Value unusedInput(Object source) {
    Spec spec = source instanceof VariableCell cell ? cell.spec() : Spec.of((Tensor) source);
    return add(new Node.Input("unused", spec, null));
  }

  private static List<Value> moved(List<Value> values, int[] positions) {
    Value[] moved = new Value[values.size()];
    for (int i = 0; i < moved.length; i++) {
      moved[i] = new Value(positions[values.get(i).node()], values.get(i).index());
    }
    return List.of(moved);
  }

  private BitSet needed(List<Value> results) {
    BitSet needed = new BitSet();
    IntStream.of(new NodeSchedule(nodes, List.of(), results, List.of()).order())
        .forEach(needed::set);
    return needed;
  }

  @Override
  Value addCapture(Tensor tensor) {
    if (tensor instanceof Dense && tensor.shape().numElements() <= LARGEST_CONSTANT) {
      return add(new Node.Capture(tensor));
    }
    Value known = standIns.get(tensor);
    return known != null ? known : addStandIn(tensor, Spec.of(tensor), KnownEntries.of(tensor));
  }

  @Override
  Value addRead(VariableCell cell) {
    return addStandIn(cell, cell.spec(), null);
  }

  private Value addStandIn(Object source, Spec spec, @Nullable Dense knownEntries) {
    Value value = addInput(spec, knownEntries);
    String name =
        switch (source) {
          case Symbol symbol -> symbol.name();
          case VariableCell cell -> cell.name() + ":0";
          default -> "captured_" + standIns.size() + ":0";
        };
    region.addExternalValue(name, nameOf(value));
    standIns.put(source, value);
    return value;
  }

  private Value addInput(Spec spec, @Nullable Dense knownEntries) {
    Value value = add(new Node.Input("input_" + nodes.size(), spec, knownEntries));
    region.addValue(nameOf(value));
    return value;
  }

  /** Returns the name by which contexts know a traced tensor, if it has one. */
  public static Optional<String> nameOf(Tensor tensor) {
    return tensor instanceof Symbol symbol ? Optional.of(symbol.name()) : Optional.empty();
  }

  @Override
  String nameOf(Value value) {
    return region.name() + "/" + super.nameOf(value);
  }

  @Override
  void note(Symbol result) {
    super.note(result);
    region.addValue(result.name());
  }

  @Override
  public void close() {
    tracing.exitTo(depth);
    region.endRecording();
    super.close();
  }
}
