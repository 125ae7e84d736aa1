package dev.balboa;

import dev.balboa.internal.ops.functions.AdvancedIndexing;
import dev.balboa.internal.ops.indexing.Scatter;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import java.util.List;

/**
 * Some elements of a tensor, about to be changed in a copy. {@link Tensor#at(String)} makes one.
 *
 * {@snippet :
 * Tensor b = a.at("1:, 0").set(0);
 * Tensor counts = zeros(10).at(Index.at(labels)).add(1);
 * }
 *
 * <p>Values broadcast to the shape that {@code get} would give, and are cast to the tensor's type.
 * An integer tensor refuses floats, and integers that it cannot hold. Every update copies the whole
 * tensor, so build a matrix row by row with {@link Balboa#stack(long,
 * java.util.function.LongFunction)} instead.
 */
public final class Update {
  private final Tensor tensor;
  private final List<Index> indices;

  Update(Tensor tensor, List<Index> indices) {
    this.tensor = tensor;
    this.indices = indices;
  }

  /** Replaces the elements. Where an index repeats, the last value stays. */
  public Tensor set(Tensor values) {
    return apply("set", Scatter.Mode.SET, values);
  }

  /** Replaces the elements by a number. */
  public Tensor set(long value) {
    return set(Scalars.of("set", tensor.dtype(), value));
  }

  /** Replaces the elements by a number. */
  public Tensor set(double value) {
    return set(Scalars.of("set", tensor.dtype(), value));
  }

  /** Adds to the elements, as often as an index repeats. */
  public Tensor add(Tensor values) {
    return apply("add", Scatter.Mode.ADD, values);
  }

  /** Adds a number to the elements, as often as an index repeats. */
  public Tensor add(long value) {
    return add(operand("add", value));
  }

  /** Adds a number to the elements, as often as an index repeats. */
  public Tensor add(double value) {
    return add(operand("add", value));
  }

  /** Multiplies the elements, as often as an index repeats. */
  public Tensor mul(Tensor values) {
    return apply("mul", Scatter.Mode.MUL, values);
  }

  /** Multiplies the elements by a number, as often as an index repeats. */
  public Tensor mul(long value) {
    return mul(operand("mul", value));
  }

  /** Multiplies the elements by a number, as often as an index repeats. */
  public Tensor mul(double value) {
    return mul(operand("mul", value));
  }

  /** Lowers each element to the least of its values. */
  public Tensor min(Tensor values) {
    return apply("min", Scatter.Mode.MIN, values);
  }

  /** Lowers the elements above a number to it. */
  public Tensor min(long value) {
    return min(Scalars.of("min", tensor.dtype(), value));
  }

  /** Lowers the elements above a number to it. */
  public Tensor min(double value) {
    return min(Scalars.of("min", tensor.dtype(), value));
  }

  /** Raises each element to the largest of its values. */
  public Tensor max(Tensor values) {
    return apply("max", Scatter.Mode.MAX, values);
  }

  /** Raises the elements below a number to it. */
  public Tensor max(long value) {
    return max(Scalars.of("max", tensor.dtype(), value));
  }

  /** Raises the elements below a number to it. */
  public Tensor max(double value) {
    return max(Scalars.of("max", tensor.dtype(), value));
  }

  private Tensor operand(String op, long value) {
    return Scalars.operand(op, tensor.dtype(), value);
  }

  private Tensor operand(String op, double value) {
    DType type = tensor.dtype();
    return type.isFloating() ? Scalars.operand(op, type, value) : Scalars.of(op, type, value);
  }

  private Tensor apply(String op, Scatter.Mode mode, Tensor values) {
    DType own = tensor.dtype();
    DType given = Dispatch.usable(op, values).dtype();
    // A term or a factor that the tensor's type cannot hold may still give a result that it can.
    boolean isArithmetic = mode == Scatter.Mode.ADD || mode == Scatter.Mode.MUL;
    DType type =
        isArithmetic && own.isFloating() && !given.canCast(own) ? widerThan(own, given) : own;
    return new AdvancedIndexing(op, tensor.cast(type), indices).update(mode, values).cast(own);
  }

  private static DType widerThan(DType own, DType given) {
    return given.isFloating() ? own.promote(given) : Types.working(own);
  }

  @Override
  public String toString() {
    return "Update of " + Spec.of(tensor) + " at " + indices;
  }
}
