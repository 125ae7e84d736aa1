package dev.balboa.internal.jit;

import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.control.CondOp;
import dev.balboa.internal.transform.trace.Body;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Runs the plan of one of two branches.
 *
 * @param whenTrue the first branch
 * @param whenFalse the second
 */
record CondStep(Plan whenTrue, Plan whenFalse) implements Step {
  static Task task(CondOp cond, List<Value> inputs, List<Spec> specs) {
    List<Value> operands = inputs.subList(1, inputs.size());
    CondStep step = new CondStep(plan(cond.whenTrue(), operands), plan(cond.whenFalse(), operands));
    List<Value> results = new ArrayList<>();
    for (int i = 0; i < specs.size(); i++) {
      Spec planned = step.whenTrue.resultSpec(i);
      results.add(new Value(planned.equals(step.whenFalse.resultSpec(i)) ? planned : specs.get(i)));
    }
    List<Value> taken = new ArrayList<>(Planner.changing(operands));
    taken.addFirst(inputs.getFirst());
    return new Task(step, taken, results);
  }

  private static Plan plan(Body branch, List<Value> operands) {
    return Planner.plan(branch, operands.stream().map(Value::twin).toList(), false);
  }

  @Override
  public Dense[] run(Dense[] inputs, Buffers buffers) {
    Plan taken = inputs[0].bitsAt(0) != 0 ? whenTrue : whenFalse;
    Buffers.release(inputs[0]);
    return taken.run(Arrays.copyOfRange(inputs, 1, inputs.length), buffers);
  }

  @Override
  public String describe() {
    return "cond";
  }

  @Override
  public boolean canFail() {
    return true;
  }

  @Override
  public List<Plan> plans() {
    return List.of(whenTrue, whenFalse);
  }
}
