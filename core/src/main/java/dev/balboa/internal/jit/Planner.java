package dev.balboa.internal.jit;

import dev.balboa.internal.transform.trace.Body;
import java.util.List;

/**
 * The passes that lead from a body to its plan.
 *
 * <p>What they do for every call is written with loops. A server plans for a new shape in the
 * middle of a request, in code that is still cold, and there a stream costs several times as much.
 */
final class Planner {
  private Planner() {}

  /**
   * Plans a body. The plan takes those of the inputs that are not constants.
   *
   * @param isOutermost whether nothing runs after it in the same call
   */
  static Plan plan(Body body, List<Value> inputs, boolean isOutermost) {
    return plan(simplified(body, inputs), inputs, isOutermost);
  }

  /** A body's calls before any is fused, and its results. */
  record Calls(List<Task> tasks, List<Value> results) {}

  static Calls simplified(Body body, List<Value> inputs) {
    Simplifier simplifier = new Simplifier();
    List<Value> results = simplifier.inline(body, inputs);
    return new Calls(Task.needed(simplifier.tasks(), results), results);
  }

  static Plan plan(Calls calls, List<Value> inputs, boolean isOutermost) {
    List<Value> results = calls.results();
    List<Task> tasks = Task.needed(ConvolutionPadding.fold(calls.tasks()), results);
    tasks = Task.needed(Fusion.apply(tasks, results), results);
    tasks = Task.needed(EpilogueStep.fold(tasks, results), results);
    tasks = PackedProduct.substitute(RowBlocking.apply(tasks, results));
    return new Plan(changing(inputs), tasks, results, isOutermost);
  }

  /** Returns those of some values that are not constants. */
  static List<Value> changing(List<Value> values) {
    return values.stream().filter(value -> !value.isConstant()).toList();
  }
}
