package dev.balboa.internal.jit;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Decomposable;
import java.util.ArrayList;
import java.util.List;

/** Replaces a loop's {@link Decomposable} calls by the calls that they are made of. */
final class Decomposition {
  private Decomposition() {}

  /** Returns the calls that give a call's result, which may be just that one. */
  static List<Task> of(Task call) {
    if (!(call.settledOp() instanceof Decomposable op)
        || Value.areConstant(call.inputs())
        || call.result().shape().numElements() == 0
        || !op.decomposes(Value.operands(call.inputs()))) {
      return List.of(call);
    }
    Simplifier simplifier = new Simplifier();
    List<Value> results =
        Program.of(x -> List.of(op.decomposed(x.toArray(Tensor[]::new))), call.inputs())
            .inlineInto(simplifier, call.inputs());

    List<Task> parts = new ArrayList<>(Task.needed(simplifier.tasks(), results));
    Task last = parts.removeLast();
    parts.add(new Task(last.step(), last.inputs(), call.results()));
    return parts;
  }
}
