package dev.balboa.internal.jit;

import dev.balboa.DType;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.control.LoopOp;
import dev.balboa.kernels.Matrix;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A compiled loop over small arrays, whose iterations allocate nothing: its state stays in one
 * place.
 */
sealed interface SmallLoop permits ScalarLoop, FrameLoop {
  /**
   * The memory of one run. Each array is dense, and a matrix's column stride leads from one
   * iteration's row to the next one's.
   *
   * @param state the state, which is updated in place
   * @param rows the first iteration's row of each sequence
   * @param outputs likewise for each output
   * @param captured the tensors that the step takes besides
   */
  record Run(List<Matrix> state, List<Matrix> rows, List<Matrix> outputs, List<Dense> captured) {}

  /** Runs up to so many iterations, at least one, and returns how many it ran. */
  long iterate(long limit, Run run);

  /** Returns what {@link #iterate} is for a run that lies in a frame, and is made many times. */
  LongUnaryOperator bind(Frame outer, Run run);

  /** Returns what a listing adds to the loop's name. */
  String describe();

  /**
   * Returns the best form of a loop whose step has these calls and this plan, or null if it is not
   * small.
   */
  static @Nullable SmallLoop of(LoopOp loop, Planner.Calls calls, Plan step) {
    List<Spec> state = step.inputs().stream().limit(loop.carries()).map(Value::spec).toList();
    boolean keepsItsShapes =
        step.inputs().stream().allMatch(Value::hasKnownShape)
            && step.results().stream().allMatch(Value::hasKnownShape)
            && step.results().stream()
                .limit(loop.carries())
                .map(Value::spec)
                .toList()
                .equals(state);
    boolean knowsItsOutputs =
        !loop.form().isConditional()
            || (loop.form().outputs().isEmpty() && state.getFirst().dtype() == DType.BOOL);
    if (!keepsItsShapes || !knowsItsOutputs) {
      return null;
    }
    SmallLoop scalar = ScalarLoop.of(loop, calls.tasks(), step);
    return scalar != null ? scalar : FrameLoop.of(loop, calls, step);
  }
}
