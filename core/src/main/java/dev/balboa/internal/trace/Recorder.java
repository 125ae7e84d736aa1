package dev.balboa.internal.trace;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Scopes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Transform;
import dev.balboa.internal.trace.Node.Value;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns the calls on its symbols into nodes. */
public final class Recorder extends Transform {
  private static final ThreadLocal<@Nullable Recorder> CURRENT = new ThreadLocal<>();

  private final @Nullable Recorder outer = CURRENT.get();
  private final List<Node> nodes = new ArrayList<>();
  private final IdentityHashMap<Tensor, Value> captures = new IdentityHashMap<>();

  private Recorder() {
    super("trace");
  }

  static Recorder open() {
    Recorder recorder = new Recorder();
    CURRENT.set(recorder);
    return recorder;
  }

  /** Throws if this thread is tracing, for a call with an effect that a graph would bake in. */
  public static void refuseEffect(String op) {
    if (CURRENT.get() != null) {
      throw new IllegalStateException(
          op
              + ": a graph cannot hold variables or draws. Do this outside trace, and pass the tensor in.");
    }
  }

  Tensor input(String name, Spec spec) {
    return new Symbol(this, add(new Node.Input(name, spec)), spec, null);
  }

  void output(String name, Tensor tensor) {
    add(new Node.Output(name, valueOf(tensor), Spec.of(tensor)));
  }

  RecordedGraph graph() {
    return new RecordedGraph(nodes);
  }

  @Override
  protected Tensor[] call(Op op, Tensor[] inputs) {
    Spec[] specs = op.inferAll(inputs);
    Dense known = specs.length == 1 ? KnownEntries.of(op, inputs, specs[0]) : null;
    if (known != null && KnownEntries.isComplete(known)) {
      return new Tensor[] {known};
    }
    List<Value> operands = new ArrayList<>();
    for (Tensor input : inputs) {
      operands.add(valueOf(input));
    }
    int node = add(new Node.Call(op, operands, List.of(specs))).node();
    Tensor[] results = new Tensor[specs.length];
    for (int i = 0; i < specs.length; i++) {
      results[i] = new Symbol(this, new Value(node, i), specs[i], known);
    }
    return results;
  }

  @Override
  public void close() {
    super.close();
    CURRENT.set(outer);
  }

  private Value valueOf(Tensor tensor) {
    if (tensor instanceof Symbol symbol && symbol.transform() == this) {
      return symbol.value();
    }
    Scopes.keep(tensor);
    return captures.computeIfAbsent(tensor, _ -> add(new Node.Capture(tensor)));
  }

  private Value add(Node node) {
    nodes.add(node);
    return new Value(nodes.size() - 1, 0);
  }
}
