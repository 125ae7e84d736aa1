package dev.balboa.internal.jit;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.control.LoopOp;
import dev.balboa.internal.transform.control.RowStack;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Runs a compiled loop. Ownership of the state passes from each iteration to the next, so a step
 * may update it in place.
 */
final class LoopStep implements Step {
  private final LoopOp loop;
  private final Plan step;

  /** The positions, among the loop's inputs, of the captured tensors that the plan takes. */
  private final int[] captured;

  private LoopStep(LoopOp loop, Plan step, int[] captured) {
    this.loop = loop;
    this.step = step;
    this.captured = captured;
  }

  static Task task(LoopOp loop, List<Value> inputs, List<Spec> specs) {
    int firstCaptured = 1 + loop.carries() + loop.sequences();
    List<Value> arguments = new ArrayList<>();
    for (int i = 1; i < inputs.size(); i++) {
      Value input = inputs.get(i);
      arguments.add(
          i >= firstCaptured
              ? input.twin()
              : new Value(i <= loop.carries() ? specs.get(i) : LoopOp.rowOf(input)));
    }
    Plan step = Planner.plan(loop.step(), arguments, false);
    int[] captured =
        IntStream.range(firstCaptured, inputs.size())
            .filter(i -> !inputs.get(i).isConstant())
            .toArray();
    List<Value> results = new ArrayList<>();
    for (int i = 0; i < specs.size(); i++) {
      results.add(
          new Value(
              i <= loop.carries()
                  ? specs.get(i)
                  : stackSpec(specs.get(i), step.resultSpec(i - 1))));
    }
    return new Task(new LoopStep(loop, step, captured), inputs, results);
  }

  /** With a known number of rows above 0, the plan knows as much of a stack as of its rows. */
  private static Spec stackSpec(Spec traced, Spec row) {
    long rows = traced.shape().size(0);
    return rows > 0
        ? new Spec(traced.dtype(), Shape.vector(rows).concatenateWith(row.shape()))
        : traced;
  }

  @Override
  public Dense[] run(Dense[] inputs, Buffers buffers) {
    Spec[] specs = loop.inferAll(inputs);
    Dense[] state = Arrays.copyOfRange(inputs, 1, 1 + loop.carries());
    if (!loop.continues(0, inputs[0], state)) {
      Dense[] results = Buffers.own(() -> loop.runAll(inputs, specs));
      Buffers.release(inputs);
      return results;
    }
    Dense[] results = Buffers.own(() -> iterate(inputs, state, specs, buffers));
    // The last state is among the results, which have been given uses of their own.
    System.arraycopy(state, 0, inputs, 1, state.length);
    Buffers.release(inputs);
    return results;
  }

  private Dense[] iterate(Dense[] inputs, Dense[] state, Spec[] specs, Buffers buffers) {
    List<RowStack> stacks = loop.newStacks(inputs[0]);
    long trips = 0;
    for (; loop.continues(trips, inputs[0], state); trips++) {
      long position = loop.position(trips, inputs[0]);
      Dense[] results = step.run(arguments(inputs, state, position), buffers);
      for (int i = 0; i < state.length; i++) {
        state[i] = results[i];
        if (!results[i].shape().equals(specs[1 + i].shape())) {
          loop.form().carries().get(i).checked(loop.name(), specs[1 + i], results[i]);
        }
      }
      for (int i = 0; i < stacks.size(); i++) {
        stacks.get(i).set(position, results[state.length + i]);
        Buffers.release(results[state.length + i]);
      }
    }
    List<Dense> results = new ArrayList<>(List.of(Scalars.ofBits(DType.INT64, trips)));
    results.addAll(List.of(state));
    stacks.forEach(stack -> results.add((Dense) stack.finish()));
    return results.toArray(Dense[]::new);
  }

  private Dense[] arguments(Dense[] inputs, Dense[] state, long position) {
    int rows = loop.sequences();
    Dense[] arguments = Arrays.copyOf(state, state.length + rows + captured.length);
    for (int i = state.length; i < arguments.length; i++) {
      arguments[i] =
          i < state.length + rows
              ? inputs[1 + i].row(position)
              : inputs[captured[i - state.length - rows]];
      Buffers.retain(arguments[i]);
    }
    return arguments;
  }

  @Override
  public String describe() {
    return loop.name();
  }

  @Override
  public boolean canFail() {
    return true;
  }

  @Override
  public List<Plan> plans() {
    return List.of(step);
  }
}
