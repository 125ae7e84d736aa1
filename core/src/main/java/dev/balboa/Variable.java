package dev.balboa;

import dev.balboa.internal.transform.state.VariableCell;
import java.util.function.UnaryOperator;

/**
 * A place that holds a tensor of a fixed type and shape: the one mutable thing.
 *
 * {@snippet :
 * Variable steps = variable(tensor(0L));
 * steps.assignAdd(tensor(1L));
 * steps.value().item()   // 1.0
 * }
 *
 * <p>Threads may share a variable, and each update is atomic. Its value belongs to no scope. Under
 * {@code grad} it stores plain values, through which no gradient flows. A trace records reads and
 * assignments in program order, and each run of its graph makes them again. Under {@code vmap},
 * assigning a value that differs between rows throws.
 *
 * <p>A variable that is made inside a traced or mapped function is new in each call of it, and
 * cannot be used outside.
 */
public sealed interface Variable permits VariableCell {
  /** Returns the name that it asks for in a graph. */
  String name();

  /** Returns the type of its values. */
  DType dtype();

  /** Returns the shape of its values. */
  Shape shape();

  /** Returns the current value, which later assignments leave as it is. */
  Tensor value();

  /**
   * Replaces the value.
   *
   * @throws IllegalArgumentException if the new one has another type or shape
   */
  void assign(Tensor next);

  /** Adds to the value. */
  void assignAdd(Tensor amount);

  /** Subtracts from the value. */
  void assignSub(Tensor amount);

  /** Replaces the value by a function of it, which runs once, while other updates wait. */
  void update(UnaryOperator<Tensor> function);
}
