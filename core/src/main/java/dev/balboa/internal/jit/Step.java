package dev.balboa.internal.jit;

import dev.balboa.internal.tensor.Dense;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One thing that a plan does. */
interface Step {
  /**
   * Computes the results. It owns one reference to each input, which it must release or pass on,
   * and returns one reference to each result. It may change the array.
   */
  Dense[] run(Dense[] inputs, Buffers buffers);

  /** Returns its name in a listing. */
  String describe();

  /** Returns whether it can throw for some values of its inputs. */
  boolean canFail();

  /**
   * Returns which inputs it reads row by row, if each row of its one result follows from the same
   * row of those, or the result is their sum. A row is a position along the first axis.
   *
   * @param rows how many rows there are
   */
  default @Nullable RowWise byRows(Task task, long rows) {
    return null;
  }

  /**
   * Returns a call that computes the step's results, into dense places, whenever it is run. All
   * these tensors lie in the frame.
   *
   * @param general does that by way of {@link #run}
   */
  default Runnable bind(Frame frame, Dense[] inputs, Dense[] results, Runnable general) {
    return general;
  }

  /** Returns whether its first two inputs are the operands of a matrix product. */
  default boolean multiplies() {
    return false;
  }

  /** Returns the plans that it runs, for a listing. */
  default List<Plan> plans() {
    return List.of();
  }
}
