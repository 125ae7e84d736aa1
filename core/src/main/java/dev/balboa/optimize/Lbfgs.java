package dev.balboa.optimize;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.eye;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.Balboa.zeros;

import dev.balboa.LoopOptions;
import dev.balboa.Tensor;
import dev.balboa.Trees;
import dev.balboa.internal.ops.array.Converged;
import dev.balboa.internal.transform.solving.Equation;
import dev.balboa.linalg.Linalg;
import dev.balboa.linalg.Triangle;
import dev.balboa.optimize.BoxedFunction.Point;
import dev.balboa.sparse.IterationOptions;
import dev.balboa.sparse.SparseLinalg;
import java.util.List;

/**
 * L-BFGS within bounds. Each step holds the elements that press against a bound, takes the
 * quasi-Newton direction of the others, and searches along that direction's projection. Its data
 * are the start and the two bounds.
 *
 * @param options when to stop
 */
record Lbfgs(SearchOptions options) implements Equation {
  private static final int MEMORY = 10;

  /**
   * The gradient of a larger problem's solution is found by conjugate gradients, without the
   * Hessian.
   */
  private static final int LARGEST_HESSIAN = 200;

  /**
   * The latest steps, and the changes of the gradient that they made, from the oldest. Rows of
   * zeros count for nothing.
   */
  private record History(Tensor steps, Tensor changes) {
    History with(Point before, Point after) {
      return new History(
          appended(steps, after.x().sub(before.x())),
          appended(changes, after.gradient().sub(before.gradient())));
    }

    private static Tensor appended(Tensor rows, Tensor row) {
      return concat(List.of(rows.get("1:"), row.expandDims(0)), 0);
    }
  }

  /** A direction, and whether any curvature went into it. */
  private record Heading(Tensor direction, Tensor isScaled) {}

  private record State(
      Point point,
      History history,
      Tensor hasLevelled,
      Tensor isStuck,
      Tensor iterations,
      Tensor evaluations) {}

  @Override
  public String name() {
    return "minimize";
  }

  @Override
  public List<Tensor> search(Given given) {
    BoxedFunction function = boxed(given);
    Point first = function.at(given.data().getFirst());
    double tolerance = options.toleranceOr(1e-5);
    Tensor goal = function.steepest(first).minimum(1).mul(tolerance);
    Tensor none = zeros(goal.dtype(), MEMORY, first.x().size(0));
    State end =
        whileLoop(
            now ->
                function
                    .steepest(now.point())
                    .gt(goal)
                    .logicalAnd(now.hasLevelled().logicalOr(now.isStuck()).logicalNot())
                    .logicalAnd(now.point().value().isFinite()),
            now -> step(function, now, tolerance),
            new State(
                first,
                new History(none, none),
                tensor(false),
                tensor(false),
                tensor(0L),
                tensor(1L)),
            LoopOptions.defaults().maxIterations(options.limitOr(15_000)));
    Point last = end.point();
    Tensor steepest = function.steepest(last);
    Tensor holds =
        steepest
            .le(where(end.isStuck(), tolerance, goal))
            .logicalOr(end.hasLevelled())
            .logicalAnd(last.value().isFinite());
    String complaint =
        "did not converge: after %.0f iterations the value is %.6g, and the largest partial derivative %.3g. The function must be smooth, finite at the start, and bounded below";
    return List.of(
        Converged.require(
            name(), holds, last.x(), complaint, end.iterations(), last.value(), steepest),
        end.iterations(),
        end.evaluations());
  }

  private static BoxedFunction boxed(Given given) {
    return new BoxedFunction(given.function(), given.data().get(1), given.data().get(2));
  }

  private static State step(BoxedFunction function, State now, double tolerance) {
    Point here = now.point();
    Heading heading =
        heading(
            now.history(), here.gradient(), function.isBlocked(here.x(), here.gradient().neg()));
    Tensor direction = heading.direction();
    LineSearch.Bracket found =
        new LineSearch(function, here, direction)
            .run(where(heading.isScaled(), 1, Linalg.norm(direction).reciprocal()));
    Tensor hasMoved = found.best().x().ne(here.x()).any();
    double eps = direction.dtype().finfo().eps();
    Tensor fall =
        function.slope(here, direction).neg().maximum(here.value().sub(found.best().value()));
    Tensor noise = where(hasMoved, Math.max(tolerance * tolerance, eps), 100 * eps);
    Tensor isRounding =
        hasMoved
            .logicalNot()
            .logicalAnd(direction.abs().le(here.x().abs().max().mul(16 * eps)).all());
    Tensor hasLevelled =
        fall.le(here.value().abs().mul(noise)).logicalOr(isRounding).logicalAnd(heading.isScaled());
    // A search that finds nothing is tried once more, straight downhill.
    History history =
        Trees.map(rows -> where(hasMoved, rows, 0), now.history().with(here, found.best()));
    return new State(
        found.best(),
        history,
        hasLevelled,
        hasMoved.logicalOr(heading.isScaled()).logicalNot(),
        now.iterations().add(1),
        now.evaluations().add(found.evaluations()));
  }

  /**
   * Applies the inverse Hessian in Byrd, Nocedal and Schnabel's compact form, from the pairs that
   * curve upwards among the free elements.
   */
  private static Heading heading(History history, Tensor wholeGradient, Tensor isHeld) {
    Tensor gradient = where(isHeld, 0, wholeGradient);
    Tensor steps = where(isHeld, 0, history.steps());
    Tensor changes = where(isHeld, 0, history.changes());
    Tensor products = steps.matmul(changes.transpose());
    Tensor gram = changes.matmul(changes.transpose());
    Tensor curvatures = products.diagonal();
    Tensor isUsed =
        curvatures.gt(
            Linalg.vectorNorm(steps, 2, 1)
                .mul(gram.diagonal().sqrt())
                .mul(gradient.dtype().finfo().eps()));
    Tensor latest = where(isUsed, arange(MEMORY), 0).max();
    Tensor scale = where(isUsed.any(), curvatures.div(gram.diagonal()).take(latest), 1);
    Tensor triangle =
        where(isUsed.logicalAnd(isUsed.expandDims(1)), products, eye(gradient.dtype(), MEMORY));
    Tensor first =
        Linalg.solveTriangular(triangle, where(isUsed, steps.matmul(gradient), 0), Triangle.UPPER);
    Tensor rest = gradient.sub(first.matmul(changes)).mul(scale);
    Tensor second =
        Linalg.solveTriangular(
            triangle.transpose(),
            where(isUsed, curvatures.mul(first).sub(changes.matmul(rest)), 0),
            Triangle.LOWER);
    return new Heading(rest.add(second.matmul(steps)).neg(), isUsed.any());
  }

  /**
   * A held element equals its bound, and the gradient of the others is 0. That has a symmetric
   * Jacobian.
   */
  @Override
  public Tensor residual(Given given, Tensor x) {
    BoxedFunction function = boxed(given);
    Tensor isLow = x.le(function.lower());
    Tensor isHeld = isLow.logicalOr(x.ge(function.upper()));
    Tensor bound = where(isLow, function.lower(), function.upper());
    return where(isHeld, x.sub(bound), grad(given.function(), where(isHeld, bound, x)));
  }

  @Override
  public Tensor solveTransposed(Given given, Tensor x, Tensor b) {
    if (x.size(0) <= LARGEST_HESSIAN) {
      return Equation.super.solveTransposed(given, x, b);
    }
    return SparseLinalg.cg(
        v -> grad((Tensor at) -> residual(given, at).matmul(v), x),
        b,
        IterationOptions.defaults().rtol(Math.pow(x.dtype().finfo().eps(), 0.7)));
  }
}
