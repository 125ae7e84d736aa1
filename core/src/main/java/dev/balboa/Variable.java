package dev.balboa;

import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.trace.Recorder;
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
 * {@code grad} it stores plain values, through which no gradient flows. Reading or writing it
 * inside {@code trace} throws, since the graph would hold one moment's value for ever.
 */
public final class Variable {
  private final Object lock = new Object();
  private volatile Dense value;

  Variable(Tensor initial) {
    this.value = plain("variable", initial);
  }

  /** Returns the type of its values. */
  public DType dtype() {
    return value.dtype();
  }

  /** Returns the shape of its values. */
  public Shape shape() {
    return value.shape();
  }

  /** Returns the current value, which later assignments leave as it is. */
  public Tensor value() {
    Recorder.refuseEffect("value");
    return value;
  }

  /**
   * Replaces the value.
   *
   * @throws IllegalArgumentException if the new one has another type or shape
   */
  public void assign(Tensor next) {
    change("assign", _ -> next);
  }

  /** Adds to the value. */
  public void assignAdd(Tensor amount) {
    change("assignAdd", now -> now.add(amount));
  }

  /** Subtracts from the value. */
  public void assignSub(Tensor amount) {
    change("assignSub", now -> now.sub(amount));
  }

  /** Replaces the value by a function of it, which runs once, while other updates wait. */
  public void update(UnaryOperator<Tensor> function) {
    change("update", function);
  }

  Tensor getAndUpdate(UnaryOperator<Tensor> function) {
    synchronized (lock) {
      Tensor before = value;
      update(function);
      return before;
    }
  }

  private void change(String op, UnaryOperator<Tensor> function) {
    Recorder.refuseEffect(op);
    synchronized (lock) {
      Tensor next = Dispatch.usable(op, function.apply(value));
      if (!Spec.of(next).equals(Spec.of(value))) {
        String problem =
            "%s: a variable of %s cannot hold %s.".formatted(op, Spec.of(value), Spec.of(next));
        throw next.dtype() == dtype()
            ? new InvalidShapeException(problem)
            : new IllegalArgumentException(problem + " Cast it first.");
      }
      value = plain(op, next);
    }
  }

  private static Dense plain(String op, Tensor tensor) {
    Dense values = Dispatch.values(op, tensor);
    values.storage().keep();
    return values;
  }

  @Override
  public String toString() {
    return "Variable " + value;
  }
}
