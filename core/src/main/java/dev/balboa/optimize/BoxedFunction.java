package dev.balboa.optimize;

import static dev.balboa.Balboa.valueAndGrad;
import static dev.balboa.Balboa.where;

import dev.balboa.Tensor;
import dev.balboa.ValueAndGrad;
import java.util.function.UnaryOperator;

/**
 * A scalar function of a vector that is kept within bounds.
 *
 * @param function the function
 * @param lower the least values
 * @param upper the greatest values
 */
record BoxedFunction(UnaryOperator<Tensor> function, Tensor lower, Tensor upper) {
  /**
   * A point inside the bounds.
   *
   * @param x where it lies
   * @param value the function there
   * @param gradient its gradient there
   */
  record Point(Tensor x, Tensor value, Tensor gradient) {}

  /** Evaluates the function at the nearest point inside the bounds. */
  Point at(Tensor x) {
    Tensor inside = x.clip(lower, upper);
    ValueAndGrad<Tensor> found = valueAndGrad(function, inside);
    return new Point(inside, found.value(), found.grad());
  }

  /** Marks the elements that a bound keeps from moving in some direction. */
  Tensor isBlocked(Tensor x, Tensor direction) {
    return x.le(lower)
        .logicalAnd(direction.le(0))
        .logicalOr(x.ge(upper).logicalAnd(direction.ge(0)));
  }

  /**
   * Returns the derivative along the path that goes in a direction until it meets a bound, and then
   * along that.
   */
  Tensor slope(Point point, Tensor direction) {
    return where(isBlocked(point.x(), direction), 0, direction.mul(point.gradient())).sum();
  }

  /** Returns the largest partial derivative among the elements that can move downhill. */
  Tensor steepest(Point point) {
    return where(isBlocked(point.x(), point.gradient().neg()), 0, point.gradient()).abs().max();
  }
}
