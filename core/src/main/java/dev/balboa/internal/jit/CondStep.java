package dev.balboa.internal.jit;

import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.control.CondOp;
import dev.balboa.internal.transform.trace.Body;
import dev.balboa.kernels.machine.Memory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs the plan of one of two branches.
 *
 * @param whenTrue the first branch
 * @param whenFalse the second
 */
record CondStep(Branch whenTrue, Branch whenFalse) implements Step {
  /** A branch's calls before any is fused, and its plan. */
  record Branch(Planner.Calls calls, Plan plan) {
    static Branch of(Body body, List<Value> operands) {
      List<Value> inputs = operands.stream().map(Value::twin).toList();
      Planner.Calls calls = Planner.simplified(body, inputs);
      return new Branch(calls, Planner.plan(calls, inputs, false));
    }

    private Branch unrolled(IntPredicate isChanging) {
      List<Value> inputs = plan.inputs();
      List<Value> changing =
          IntStream.range(0, inputs.size()).filter(isChanging).mapToObj(inputs::get).toList();
      return new Branch(calls, Planner.plan(Unrolling.apply(calls, changing), inputs, false));
    }

    private Runnable bind(Frame outer, Dense[] inputs, Dense[] results) {
      Frame frame = outer.inner(Map.of());
      for (int i = 0; i < plan.inputs().size(); i++) {
        frame.addFixed(plan.inputs().get(i), inputs[1 + i]);
      }
      plan.tasks().forEach(frame::add);
      for (int i = 0; i < results.length; i++) {
        frame.copyInto(results[i], plan.results().get(i));
      }
      return Frame.inOrder(
          Stream.concat(frame.prologue().stream(), frame.calls().stream()).toList());
    }
  }

  static Task task(CondOp cond, List<Value> inputs, List<Spec> specs) {
    List<Value> operands = inputs.subList(1, inputs.size());
    CondStep step =
        new CondStep(Branch.of(cond.whenTrue(), operands), Branch.of(cond.whenFalse(), operands));
    List<Value> results = new ArrayList<>();
    for (int i = 0; i < specs.size(); i++) {
      Spec planned = step.whenTrue.plan.resultSpec(i);
      results.add(
          new Value(planned.equals(step.whenFalse.plan.resultSpec(i)) ? planned : specs.get(i)));
    }
    List<Value> taken = new ArrayList<>(Planner.changing(operands));
    taken.addFirst(inputs.getFirst());
    return new Task(step, taken, results);
  }

  /** Returns this step's task with the branches unrolled, if a frame can hold them. */
  Task unrolled(Task task, Set<Value> changing) {
    if (!fitsAFrame()) {
      return task;
    }
    IntPredicate isChanging = i -> changing.contains(task.inputs().get(1 + i));
    Step step = new CondStep(whenTrue.unrolled(isChanging), whenFalse.unrolled(isChanging));
    return new Task(step, task.inputs(), task.results());
  }

  private boolean fitsAFrame() {
    return Frame.canHold(whenTrue.plan) && Frame.canHold(whenFalse.plan);
  }

  @Override
  public Dense[] run(Dense[] inputs, Buffers buffers) {
    Branch taken = inputs[0].bitsAt(0) != 0 ? whenTrue : whenFalse;
    Buffers.release(inputs[0]);
    return taken.plan.run(Arrays.copyOfRange(inputs, 1, inputs.length), buffers);
  }

  @Override
  public Runnable bind(Frame frame, Dense[] inputs, Dense[] results, Runnable general) {
    if (!fitsAFrame()) {
      return general;
    }
    long predicate = Frame.addressOf(inputs[0]);
    Runnable first = whenTrue.bind(frame, inputs, results);
    Runnable second = whenFalse.bind(frame, inputs, results);
    return () -> (Memory.getByte(predicate) != 0 ? first : second).run();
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
    return List.of(whenTrue.plan, whenFalse.plan);
  }
}
