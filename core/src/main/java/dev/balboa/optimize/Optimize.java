package dev.balboa.optimize;

import static dev.balboa.Balboa.broadcastArrays;
import static dev.balboa.Balboa.fullLike;
import static dev.balboa.Balboa.tensor;

import dev.balboa.ConvergenceException;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.Trees;
import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.transform.autodiff.Differentiation;
import dev.balboa.internal.transform.solving.Equation;
import dev.balboa.internal.transform.solving.Ravel;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Finds minima, fits and roots. The unknowns are any {@linkplain Trees tree}, and the derivatives
 * come from {@code grad}. A search that does not converge throws a {@link ConvergenceException}.
 * Each runs under {@code jit} and {@code vmap}, and its result has a gradient by whatever the
 * function captured.
 *
 * {@snippet :
 * record Decay(Tensor height, Tensor rate) {}
 * CurveFit<Decay> fit = Optimize.curveFit(
 *     (t, p) -> t.mul(p.rate()).neg().exp().mul(p.height()), times, counts, new Decay(tensor(1.0), tensor(1.0)));
 * fit.errors().rate();
 * }
 */
public final class Optimize {
  private Optimize() {}

  /**
   * Finds a local minimum of a smooth scalar function, by L-BFGS.
   *
   * <p>It stops when no partial derivative is above the tolerance, which is 1e-5, or that share of
   * the largest at the start if that is less. It also stops when the value falls by less than the
   * tolerance squared, as a share of itself.
   */
  public static <P> Minimum<P> minimize(Function<P, Tensor> function, P start) {
    return minimize(function, start, SearchOptions.defaults());
  }

  /** As {@link #minimize(Function, Object)}, with options. */
  public static <P> Minimum<P> minimize(
      Function<P, Tensor> function, P start, SearchOptions options) {
    Ravel<P> ravel = new Ravel<>("minimize", start);
    Tensor unbounded = fullLike(ravel.flatten("the start", start), Double.POSITIVE_INFINITY);
    return minimize(
        function,
        start,
        new Bounds<>(ravel.unflatten(unbounded.neg()), ravel.unflatten(unbounded)),
        options);
  }

  /**
   * As {@link #minimize(Function, Object)}, within bounds. The function is never called outside
   * them.
   */
  public static <P> Minimum<P> minimize(Function<P, Tensor> function, P start, Bounds<P> bounds) {
    return minimize(function, start, bounds, SearchOptions.defaults());
  }

  /** As {@link #minimize(Function, Object, Bounds)}, with options. */
  public static <P> Minimum<P> minimize(
      Function<P, Tensor> function, P start, Bounds<P> bounds, SearchOptions options) {
    String op = "minimize";
    Ravel<P> ravel = new Ravel<>(op, start);
    Tensor lower = ravel.spread("the lower bound", bounds.lower());
    Tensor upper = ravel.spread("the upper bound", bounds.upper());
    Tensor first =
        RuntimeCheck.that(
            op,
            lower.le(upper),
            "a lower bound lies above its upper one",
            ravel.flatten("the start", start).clip(lower, upper));
    UnaryOperator<Tensor> objective =
        x -> Differentiation.scalar(op, function.apply(ravel.unflatten(x))).cast(x.dtype());
    List<Tensor> found =
        new Lbfgs(options)
            .solve(new Equation.Given(List.of(objective), List.of(first, lower, upper)));
    return new Minimum<>(
        ravel.unflatten(found.get(0)), objective.apply(found.get(0)), found.get(1), found.get(2));
  }

  /**
   * Minimises the sum of the squares of some residuals, which are any tree, by Levenberg-Marquardt.
   *
   * <p>It stops when the share of the residuals' norm that a change of the parameters could explain
   * is below the tolerance: 1e-7, or 1e-3 in float32.
   */
  public static <P> Minimum<P> leastSquares(Function<P, ?> residuals, P start) {
    return leastSquares(residuals, start, SearchOptions.defaults());
  }

  /** As {@link #leastSquares(Function, Object)}, with options. */
  public static <P> Minimum<P> leastSquares(
      Function<P, ?> residuals, P start, SearchOptions options) {
    LevenbergMarquardt method = new LevenbergMarquardt("leastSquares", false, options);
    Ravel<P> ravel = new Ravel<>(method.name(), start);
    UnaryOperator<Tensor> flat = onVectors(method.name(), residuals, ravel);
    List<Tensor> found = method.solve(flat, ravel.flatten("the start", start));
    return new Minimum<>(
        ravel.unflatten(found.get(0)),
        flat.apply(found.get(0)).square().sum().mul(0.5),
        found.get(1),
        found.get(1).add(1));
  }

  /**
   * Fits {@code model(x, params)} to y by {@link #leastSquares}, and estimates the parameters'
   * covariance from the residuals.
   *
   * @throws ConvergenceException also if the data do not determine every parameter where the search
   *     ends
   */
  public static <P> CurveFit<P> curveFit(
      BiFunction<Tensor, P, Tensor> model, Tensor x, Tensor y, P start) {
    return curveFit(model, x, y, start, Sigma.relative(tensor(1)));
  }

  /**
   * As {@link #curveFit(BiFunction, Tensor, Tensor, Object)}, for data of unequal or known
   * precision.
   */
  public static <P> CurveFit<P> curveFit(
      BiFunction<Tensor, P, Tensor> model, Tensor x, Tensor y, P start, Sigma sigma) {
    return curveFit(model, x, y, start, sigma, SearchOptions.defaults());
  }

  /** As {@link #curveFit(BiFunction, Tensor, Tensor, Object, Sigma)}, with options. */
  public static <P> CurveFit<P> curveFit(
      BiFunction<Tensor, P, Tensor> model,
      Tensor x,
      Tensor y,
      P start,
      Sigma sigma,
      SearchOptions options) {
    LevenbergMarquardt method = new LevenbergMarquardt("curveFit", false, options);
    Ravel<P> ravel = new Ravel<>(method.name(), start);
    Tensor data =
        RuntimeCheck.that(
            method.name(), y.isFinite(), "y holds NaN or an infinity. Leave out those points", y);
    // A column less a row would broadcast to a matrix, and fit something else.
    UnaryOperator<Tensor> flat =
        onVectors(
            method.name(),
            p ->
                EnsureShape.to(
                    method.name(),
                    "the weighted residuals",
                    model.apply(x, p).sub(data).div(sigma.values),
                    y.shape()),
            ravel);
    Tensor best = method.solve(flat, ravel.flatten("the start", start)).getFirst();
    FitCovariance covariance = FitCovariance.at(flat, best, sigma.isAbsolute);
    return new CurveFit<>(
        ravel.unflatten(covariance.determined(best)),
        ravel.unflatten(covariance.matrix().diagonal().sqrt()),
        covariance.matrix());
  }

  /**
   * Finds a zero of a function that gives as many numbers as it takes, by Newton steps within a
   * trust region. It stops at the level of rounding, or when the function is within the tolerance
   * of 0.
   */
  public static <P> P root(Function<P, ?> function, P start) {
    return root(function, start, SearchOptions.defaults());
  }

  /** As {@link #root(Function, Object)}, with options. */
  public static <P> P root(Function<P, ?> function, P start, SearchOptions options) {
    LevenbergMarquardt method = new LevenbergMarquardt("root", true, options);
    Ravel<P> ravel = new Ravel<>(method.name(), start);
    UnaryOperator<Tensor> flat = onVectors(method.name(), function, ravel);
    return ravel.unflatten(
        method
            .solve(
                x -> EnsureShape.to("root", "the function's numbers", flat.apply(x), x.shape()),
                ravel.flatten("the start", start))
            .getFirst());
  }

  /**
   * Finds a zero of an element-wise function between each pair of ends, at which its signs must
   * differ. It cannot fail for a continuous function.
   *
   * {@snippet :
   * Optimize.findRoot(x -> x.cos().sub(x), tensor(0.0), tensor(1.0))   // 0.7390851332151607
   * }
   */
  public static Tensor findRoot(UnaryOperator<Tensor> function, Tensor low, Tensor high) {
    DType type = Types.exactFloating(low.dtype().promote(high.dtype()));
    List<Tensor> ends =
        broadcastArrays(low.cast(type), high.cast(type), function.apply(low.cast(type)));
    return new Chandrupatla()
        .solve(new Equation.Given(List.of(x -> function.apply(x).cast(type)), ends.subList(0, 2)))
        .getFirst();
  }

  private static <P> UnaryOperator<Tensor> onVectors(
      String op, Function<P, ?> function, Ravel<P> ravel) {
    return x -> Ravel.joined(op, function.apply(ravel.unflatten(x)), x.dtype());
  }
}
