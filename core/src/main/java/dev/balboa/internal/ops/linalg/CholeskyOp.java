package dev.balboa.internal.ops.linalg;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.zerosLike;
import static dev.balboa.internal.ops.linalg.Matrices.below;
import static dev.balboa.internal.ops.linalg.Matrices.left;
import static dev.balboa.internal.ops.linalg.Matrices.right;
import static dev.balboa.internal.ops.linalg.Matrices.top;
import static dev.balboa.internal.ops.linalg.Matrices.transposed;

import dev.balboa.Tensor;
import dev.balboa.internal.cpu.linalg.CholeskyKernel;
import dev.balboa.internal.cpu.linalg.MatrixStack;
import dev.balboa.internal.cpu.linalg.MatrixView;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The lower Cholesky factor of the symmetric matrix that a lower triangle defines. */
public record CholeskyOp() implements Factorisation {
  /** The gradient of a smaller matrix, or of one whose size is unknown, is taken in one piece. */
  private static final long LARGEST_WHOLE = 128;

  @Override
  public String name() {
    return "cholesky";
  }

  @Override
  public Spec[] inferAll(Tensor[] inputs) {
    return new Spec[] {Spec.of(Matrices.requireSquare(name(), inputs[0]))};
  }

  @Override
  public boolean readsLowerOnly() {
    return true;
  }

  @Override
  public boolean worksInResult() {
    return true;
  }

  @Override
  public @Nullable String factorise(MatrixView a, MatrixView[] results) {
    long failed = CholeskyKernel.factorise(a);
    if (failed > 0) {
      return "is not positive definite: its leading %s by %s block is singular or indefinite."
          .formatted(failed, failed);
    }
    a.clearAbove();
    return null;
  }

  @Override
  public MatrixStack.LanesTask inLanes(MatrixStack[] results) {
    return (lanes, first) -> {
      lanes.factoriseSymmetric();
      lanes.write(results[0], first, 0);
    };
  }

  @Override
  public Tensor gradient(@Nullable Tensor[] upstream, Tensor a, Tensor[] results) {
    return byHalves(results[0], Matrices.orZeros(upstream[0], results[0]));
  }

  /**
   * Goes back through a factorisation in blocks, which takes a fifth of the arithmetic of the
   * closed form. It reads the upstream gradient's lower triangle, and returns a lower triangle.
   */
  private static Tensor byHalves(Tensor l, Tensor upstream) {
    if (l.shape().size(-1) <= LARGEST_WHOLE) {
      return whole(l, upstream);
    }
    Size half = Size.of(l.shape().size(-1) / 2);
    Tensor first = left(top(l, half), half);
    Tensor between = left(below(l, half), half);
    Tensor ofLast = byHalves(right(below(l, half), half), right(below(upstream, half), half));
    Tensor byBetween =
        left(below(upstream, half), half).sub(ofLast.add(transposed(ofLast)).matmul(between));
    Tensor ofBetween = lowerSolve().callFromRight(first, byBetween);
    Tensor byFirst = left(top(upstream, half), half).sub(transposed(ofBetween).matmul(between));
    Tensor upper = concat(List.of(byHalves(first, byFirst), zerosLike(transposed(ofBetween))), -1);
    return concat(List.of(upper, concat(List.of(ofBetween, ofLast), -1)), -2);
  }

  private static Tensor whole(Tensor l, Tensor upstream) {
    Tensor inner = Matrices.lowerHalf(transposed(l).matmul(upstream));
    return Matrices.folded(
        lowerSolve().callFromRight(l, lowerSolve().forTranspose().call(transposed(l), inner)));
  }

  private static Solver lowerSolve() {
    return new TriangularSolve("cholesky/gradient", true);
  }
}
