package dev.balboa.sparse;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.zerosLike;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Converged;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.transform.solving.Equation;
import dev.balboa.internal.transform.solving.Ravel;
import dev.balboa.internal.transform.trace.Recorder;
import dev.balboa.linalg.Linalg;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;

/**
 * What conjugate gradients and GMRES share: the equation {@code a x = b}, its gradient, and the
 * final check.
 */
abstract sealed class KrylovSolver implements Equation permits ConjugateGradients, Gmres {
  /** From this size on, compiling the iterations takes less time than it saves. */
  private static final long WORTH_COMPILING = 10_000;

  /**
   * How many roundings of the solution a residual may amount to, where the tolerance asks for less.
   */
  private static final int ROUNDINGS = 100;

  final IterationOptions options;

  /**
   * How far a search got.
   *
   * @param x its last iterate
   * @param hasMet whether its own estimate of the residual met the tolerance
   * @param iterations how many it took
   */
  record Outcome(Tensor x, Tensor hasMet, Tensor iterations) {}

  KrylovSolver(IterationOptions options) {
    this.options = options;
  }

  /** Searches from a start, until the residual's norm is at most a goal. */
  abstract Outcome iterate(
      UnaryOperator<Tensor> a,
      UnaryOperator<Tensor> preconditioner,
      Tensor b,
      Tensor start,
      Tensor goal);

  abstract UnaryOperator<Tensor> transposed(UnaryOperator<Tensor> function, Tensor like);

  /** Returns what a message says that the user may try. */
  abstract String advice();

  final Tensor solve(SparseMatrix a, Tensor b) {
    Tensor side = Dispatch.usable(name(), b).cast(a.dtype().promote(b.dtype()));
    UnaryOperator<Tensor> solve = right -> solve(a::matmul, right);
    return (a.shape().size(0) >= WORTH_COMPILING
                && options.preconditioner == null
                && !Recorder.isOpen()
            ? jit(solve)
            : solve)
        .apply(side);
  }

  final Tensor solve(UnaryOperator<Tensor> a, Tensor b) {
    Ravel<Tensor> ravel = new Ravel<>(name(), b);
    UnaryOperator<Tensor> preconditioner =
        Objects.requireNonNullElse(options.preconditioner, x -> x);
    Tensor side = ravel.flatten("b", b);
    Tensor start =
        options.start == null
            ? zerosLike(side)
            : ravel.flatten(
                "the start", options.start.cast(b.dtype().promote(options.start.dtype())));
    Given given =
        new Given(
            List.of(
                x -> ravel.flatten("the product", a.apply(ravel.unflatten(x))),
                x ->
                    ravel.flatten(
                        "the preconditioner's result", preconditioner.apply(ravel.unflatten(x)))),
            List.of(side, start));
    return ravel.unflatten(solve(given).getFirst());
  }

  @Override
  public final List<Tensor> search(Given given) {
    // In this unit, no square of the right side overflows or underflows.
    Tensor largest = given.data().getFirst().abs().max();
    Tensor unit = where(largest.gt(0), largest, 1);
    Tensor b = given.data().getFirst().div(unit);
    Tensor size = Linalg.norm(b);
    UnaryOperator<Tensor> a = given.function();
    Outcome found =
        iterate(
            a,
            given.functions().getLast(),
            b,
            where(largest.gt(0), given.data().getLast().div(unit), 0),
            size.mul(options.rtol));
    Tensor left = Linalg.norm(b.sub(a.apply(found.x())));
    Tensor holds =
        left.le(size.mul(options.rtol))
            .logicalOr(
                found
                    .hasMet()
                    .logicalAnd(
                        left.le(
                            noise(a, found.x())
                                .add(size.mul(options.rtol))
                                .minimum(size.mul(0.5)))));
    String complaint =
        "did not converge: after %.0f iterations the residual is %.3g of the right side, and rtol is "
            + options.rtol
            + ". "
            + advice();
    return List.of(
        Converged.require(
            name(), holds, found.x().mul(unit), complaint, found.iterations(), left.div(size)));
  }

  /** Returns the residual that rounding the solution would leave. */
  static Tensor noise(UnaryOperator<Tensor> a, Tensor x) {
    Tensor scattered = arange(x.size(0)).square().sin().cast(x.dtype());
    return Linalg.norm(a.apply(x.mul(scattered))).mul(ROUNDINGS * x.dtype().finfo().eps());
  }

  @Override
  public final Tensor residual(Given given, Tensor x) {
    return given.function().apply(x).sub(given.data().getFirst());
  }

  @Override
  public final Tensor solveTransposed(Given given, Tensor x, Tensor b) {
    return solve(
            new Given(
                given.functions().stream().map(function -> transposed(function, b)).toList(),
                List.of(b, zerosLike(b))))
        .getFirst();
  }
}
