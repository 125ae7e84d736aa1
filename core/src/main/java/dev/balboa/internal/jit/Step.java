package dev.balboa.internal.jit;

import dev.balboa.internal.tensor.Dense;
import java.util.List;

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

  /** Returns the plans that it runs, for a listing. */
  default List<Plan> plans() {
    return List.of();
  }
}
