package dev.balboa.internal.transform.state;

import dev.balboa.Tensor;

/**
 * Intercepts the reads and writes of variables. A trace is a holder, so that assignments become
 * data flow and every op stays pure. So is {@code vmap}, which gives each row its own random
 * stream.
 */
public interface VariableHolder {
  /** Returns a variable's value at this point of the program. */
  Tensor read(VariableCell cell);

  /** Sets a variable to a value that has been checked, and that no tape follows. */
  void write(VariableCell cell, Tensor value);

  /** Takes a new variable, which lives no longer than this holder. */
  void declare(VariableCell cell, Tensor initial);
}
