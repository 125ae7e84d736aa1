package dev.balboa.integrate;

import static dev.balboa.DType.FLOAT64;

import dev.balboa.ConvergenceException;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.Trees;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.linalg.Matrices;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.transform.solving.Closure;
import dev.balboa.internal.transform.solving.Ravel;
import dev.balboa.internal.transform.trace.Recorder;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Solves ordinary differential equations, and integrates samples.
 *
 * {@snippet :
 * Tensor times = linspace(FLOAT64, 0, 10, 101);
 * Tensor y = Integrate.solveIvp((t, y) -> y.mul(-0.5), times, tensor(2.0));   // 2 exp(-t / 2)
 * Integrate.trapezoid(y, times);
 * }
 */
public final class Integrate {
  private Integrate() {}

  /**
   * Solves {@code dy/dt = f(t, y)} with adaptive steps, and returns the state at each time, stacked
   * along a new first axis. It runs under {@code jit} and {@code vmap}. Its gradient solves the
   * adjoint equation, to the same tolerances.
   *
   * @param times the first is that of the initial state. They ascend, or descend
   * @param initial any {@linkplain Trees tree} of real or complex tensors
   * @throws ConvergenceException if the steps become too short or too many
   */
  public static <S> S solveIvp(BiFunction<Tensor, S, S> f, Tensor times, S initial) {
    return solveIvp(f, times, initial, OdeOptions.defaults());
  }

  /** As {@link #solveIvp(BiFunction, Tensor, Object)}, with options. */
  public static <S> S solveIvp(
      BiFunction<Tensor, S, S> f, Tensor times, S initial, OdeOptions options) {
    String op = "solveIvp";
    Axes.requireVectors(op, times, times);
    Ravel<S> ravel = new Ravel<>(op, initial);
    Tensor wide = times.cast(FLOAT64);
    Tensor gaps = wide.diff();
    Tensor isInOrder =
        gaps.ge(0).all().logicalOr(gaps.le(0).all()).logicalAnd(wide.isFinite().all());
    BinaryOperator<Tensor> slope =
        (t, y) -> ravel.flatten("the derivative", f.apply(t.cast(y.dtype()), ravel.unflatten(y)));
    Tensor checked =
        RuntimeCheck.that(op, isInOrder, "the times must be finite, and ascend or descend", wide);
    return ravel.unflatten(solve(slope, checked, ravel.flatten("the state", initial), options));
  }

  /** Under a transform, f is recorded once, to find out what it captured. */
  private static Tensor solve(
      BinaryOperator<Tensor> f, Tensor times, Tensor y, OdeOptions options) {
    Tensor t = times.get(0);
    if (!Recorder.isOpen()
        && t instanceof Dense
        && y instanceof Dense
        && f.apply(t, y) instanceof Dense) {
      return new Flow(_ -> f, options).follow(times, y, List.of());
    }
    Closure closure =
        new Closure("solveIvp", at -> f.apply(at.getFirst(), at.getLast()), List.of(t, y));
    Field field =
        parameters -> {
          Function<List<Tensor>, Tensor> bound = closure.with(parameters.iterator());
          return (now, state) -> bound.apply(List.of(now, state));
        };
    return new Flow(field, options)
        .solve(Stream.concat(Stream.of(times, y), closure.captured().stream()).toList());
  }

  /** Integrates samples along their last axis, given where they lie. */
  public static Tensor trapezoid(Tensor y, Tensor x) {
    return trapezoid(y, x, -1);
  }

  /**
   * Integrates samples along an axis. They lie at a vector of places, or at places that broadcast
   * against them.
   */
  public static Tensor trapezoid(Tensor y, Tensor x, int axis) {
    return areas(y, x, axis).sum(-1);
  }

  /** Integrates evenly spaced samples along their last axis. */
  public static Tensor trapezoid(Tensor y, double spacing) {
    return heights(y, -1).sum(-1).mul(spacing);
  }

  /** Returns the integral up to each sample along the last axis, which starts with 0. */
  public static Tensor cumulativeTrapezoid(Tensor y, Tensor x) {
    Tensor areas = areas(y, x, -1);
    long[][] widths = new long[areas.rank()][2];
    widths[areas.rank() - 1][0] = 1;
    return areas.cumulativeSum(-1).pad(widths);
  }

  private static Tensor areas(Tensor y, Tensor x, int axis) {
    Tensor places =
        x.rank() == 1 ? x : x.moveAxis(Axes.resolve("trapezoid", y, axis) - y.rank(), -1);
    if (Matrices.differ(places.shape().size(-1), y.shape().size(axis))) {
      throw new InvalidShapeException(
          "trapezoid: needs a place for each sample, not %s.".formatted(Axes.describe(y, x)));
    }
    return heights(y, axis).mul(places.cast(Types.floating(x.dtype())).diff());
  }

  private static Tensor heights(Tensor y, int axis) {
    Tensor halves = y.moveAxis(Axes.resolve("trapezoid", y, axis), -1).mul(0.5);
    return halves.get("..., 1:").add(halves.get("..., :-1"));
  }
}
