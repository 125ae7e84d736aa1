package dev.balboa.sparse;

import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.whileLoop;

import dev.balboa.LoopOptions;
import dev.balboa.Tensor;
import java.util.function.UnaryOperator;

/** The preconditioned method of conjugate gradients. */
final class ConjugateGradients extends KrylovSolver {
  private record State(
      Tensor x,
      Tensor residual,
      Tensor direction,
      Tensor product,
      Tensor squaredNorm,
      Tensor iterations) {}

  ConjugateGradients(IterationOptions options) {
    super(options);
  }

  @Override
  public String name() {
    return "cg";
  }

  @Override
  Outcome iterate(
      UnaryOperator<Tensor> a,
      UnaryOperator<Tensor> preconditioner,
      Tensor b,
      Tensor start,
      Tensor goal) {
    Tensor residual = b.sub(a.apply(start));
    Tensor direction = preconditioner.apply(residual);
    Tensor squaredGoal = goal.square();
    State end =
        whileLoop(
            now -> now.squaredNorm().gt(squaredGoal),
            now -> scope(() -> step(a, preconditioner, now)),
            new State(
                start,
                residual,
                direction,
                residual.matmul(direction),
                residual.matmul(residual),
                tensor(0L)),
            LoopOptions.defaults().maxIterations(options.limitFor(b.size(0))));
    return new Outcome(end.x(), end.squaredNorm().le(squaredGoal), end.iterations());
  }

  private State step(UnaryOperator<Tensor> a, UnaryOperator<Tensor> preconditioner, State now) {
    Tensor image = a.apply(now.direction());
    Tensor length = now.product().div(now.direction().matmul(image));
    Tensor residual = now.residual().sub(image.mul(length));
    Tensor smoothed = preconditioner.apply(residual);
    Tensor product = residual.matmul(smoothed);
    return new State(
        now.x().add(now.direction().mul(length)),
        residual,
        smoothed.add(now.direction().mul(product.div(now.product()))),
        product,
        options.preconditioner == null ? product : residual.matmul(residual),
        now.iterations().add(1));
  }

  @Override
  UnaryOperator<Tensor> transposed(UnaryOperator<Tensor> function, Tensor like) {
    return function;
  }

  @Override
  String advice() {
    return "The matrix must be symmetric and positive definite. If it is, set a preconditioner or more iterations";
  }
}
