package dev.balboa.sparse;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.eye;
import static dev.balboa.Balboa.fullLike;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.Balboa.zerosLike;

import dev.balboa.DType;
import dev.balboa.Index;
import dev.balboa.LoopOptions;
import dev.balboa.Tensor;
import dev.balboa.linalg.Linalg;
import dev.balboa.linalg.Triangle;
import java.util.function.UnaryOperator;

/**
 * Restarted GMRES. It is preconditioned from the right, so that the residual which it minimises is
 * the true one.
 */
final class Gmres extends KrylovSolver {
  private record Cycles(Tensor x, Tensor residual, Tensor norm, Tensor before, Tensor iterations) {}

  /**
   * An Arnoldi process, with the QR factors of its Hessenberg matrix. Rows and columns that are
   * still to come hold zeros, or the identity's.
   *
   * @param basis a row for each orthonormal vector
   * @param rotations the transpose of Q
   * @param triangle R
   * @param count how many columns are done
   */
  private record Arnoldi(Tensor basis, Tensor rotations, Tensor triangle, Tensor count) {
    /** Returns the share of the cycle's first residual that is left. */
    Tensor share() {
      return rotations.get(":, 0").take(count).abs();
    }
  }

  Gmres(IterationOptions options) {
    super(options);
  }

  @Override
  public String name() {
    return "gmres";
  }

  @Override
  Outcome iterate(
      UnaryOperator<Tensor> a,
      UnaryOperator<Tensor> preconditioner,
      Tensor b,
      Tensor start,
      Tensor goal) {
    long limit = options.limitFor(b.size(0));
    Tensor first = b.sub(a.apply(start));
    Cycles end =
        whileLoop(
            now ->
                now.norm()
                    .gt(goal)
                    .logicalAnd(now.norm().lt(now.before()))
                    .logicalAnd(now.iterations().lt(limit)),
            now ->
                scope(() -> {
                  Arnoldi found = arnoldi(v -> a.apply(preconditioner.apply(v)), now, goal, limit);
                  Tensor x =
                      now.x().add(preconditioner.apply(bestCombination(found)).mul(now.norm()));
                  Tensor residual = b.sub(a.apply(x));
                  return new Cycles(
                      x,
                      residual,
                      Linalg.norm(residual),
                      now.norm(),
                      now.iterations().add(found.count()));
                }),
            new Cycles(
                start,
                first,
                Linalg.norm(first),
                fullLike(goal, Double.POSITIVE_INFINITY),
                tensor(0L)));
    return new Outcome(end.x(), end.norm().ge(end.before()), end.iterations());
  }

  private Arnoldi arnoldi(UnaryOperator<Tensor> a, Cycles cycles, Tensor goal, long limit) {
    long size = Math.min(options.restart, cycles.x().size(0));
    DType type = goal.dtype();
    Tensor basis =
        cycles.residual().div(cycles.norm()).expandDims(0).pad(new long[][] {{0, size}, {0, 0}});
    return whileLoop(
        now ->
            now.share()
                .mul(cycles.norm())
                .gt(goal)
                .logicalAnd(cycles.iterations().add(now.count()).lt(limit)),
        now -> scope(() -> extended(a, now)),
        new Arnoldi(basis, eye(type, size + 1), eye(type, size), tensor(0L)),
        LoopOptions.defaults().maxIterations(size));
  }

  private static Arnoldi extended(UnaryOperator<Tensor> a, Arnoldi now) {
    Tensor j = now.count();
    Tensor next = j.add(1);
    Tensor image = a.apply(now.basis().take(j, 0));
    // Classical Gram-Schmidt is two products, and done twice it is as accurate as the modified one.
    Tensor rough = now.basis().matmul(image);
    Tensor nearly = image.sub(rough.matmul(now.basis()));
    Tensor correction = now.basis().matmul(nearly);
    Tensor fresh = nearly.sub(correction.matmul(now.basis()));
    Tensor length = Linalg.norm(fresh);
    Tensor column = rough.add(correction).at(next).set(length);
    Tensor rotations =
        rotated(now.rotations(), j, now.rotations().take(j, 0).matmul(column), length);
    return new Arnoldi(
        now.basis().at(next).set(fresh.div(where(length.gt(0), length, 1))),
        rotations,
        now.triangle().at(Index.all(), Index.at(j)).set(rotations.matmul(column).get(":-1")),
        next);
  }

  /** Mixes two neighbouring rows by the rotation that takes {@code (x, y)} to {@code (r, 0)}. */
  private static Tensor rotated(Tensor rows, Tensor j, Tensor x, Tensor y) {
    Tensor length = x.hypot(y);
    Tensor cos = where(length.gt(0), x.div(length), 1);
    Tensor sin = where(length.gt(0), y.div(length), 0);
    Tensor upper = rows.take(j, 0);
    Tensor lower = rows.take(j.add(1), 0);
    return rows.at(j)
        .set(upper.mul(cos).add(lower.mul(sin)))
        .at(j.add(1))
        .set(lower.mul(cos).sub(upper.mul(sin)));
  }

  /**
   * A singular matrix can leave a 0 on R's diagonal. That vector is then left out, and the cycles
   * stall.
   */
  private static Tensor bestCombination(Arnoldi found) {
    long size = found.triangle().size(0);
    Tensor isUsed = arange(size).lt(found.count()).logicalAnd(found.triangle().diagonal().ne(0));
    Tensor triangle = where(isUsed, found.triangle(), eye(found.triangle().dtype(), size));
    Tensor weights =
        Linalg.solveTriangular(
            triangle, where(isUsed, found.rotations().get(":-1, 0"), 0), Triangle.UPPER);
    return weights.matmul(found.basis().get(":-1"));
  }

  @Override
  UnaryOperator<Tensor> transposed(UnaryOperator<Tensor> function, Tensor like) {
    return y -> grad((Tensor x) -> function.apply(x).matmul(y), zerosLike(like));
  }

  @Override
  String advice() {
    return "Unless the matrix is singular, set a preconditioner, a longer restart or more iterations";
  }
}
