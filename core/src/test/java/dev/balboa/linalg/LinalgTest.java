package dev.balboa.linalg;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.linalg.Matrices;
import dev.balboa.testing.Expect;
import java.util.List;
import java.util.function.UnaryOperator;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Errors, extreme values and conventions. Ordinary values are in the op table. */
class LinalgTest {
  private final Tensor identity = tensor(new double[][] {{1, 0}, {0, 1}});
  private final Tensor singular = tensor(new double[][] {{1, 2}, {2, 4}});

  @Test
  void errorsNameTheFirstBadMatrixOfABatch() {
    Tensor batch = stack(List.of(identity, identity, singular, singular), 0).reshape(2, 2, 2, 2);
    assertRefused(() -> Linalg.inv(batch), "inv: matrix [1, 0] of the batch", "singular");
    assertRefused(() -> Linalg.solve(batch, ones(2)), "solve: matrix [1, 0]", "singular");
    assertRefused(() -> Linalg.cholesky(batch), "cholesky: matrix [1, 0]", "not positive definite");
    assertRefused(() -> Linalg.matrixPower(singular, -1), "matrixPower: the matrix", "singular");
    assertRefused(
        () -> Linalg.solveTriangular(zeros(2, 2), ones(2), Triangle.LOWER),
        "solveTriangular",
        "singular");
  }

  @Test
  void choleskyNamesTheBlockThatIsIndefinite() {
    Tensor a = Matrices.identityLike(zeros(50, 50)).mul(Balboa.sub(36.5, arange(50)));
    assertRefused(() -> Linalg.cholesky(a), "leading 38 by 38 block");
  }

  /** The factor times its transpose is the matrix again, whose lower triangle is read twice. */
  @Test
  void theGradientOfALargeCholeskyFactorUndoesItsSquare() {
    Tensor root = rng(0).standardNormal(FLOAT64, 2, 301, 400);
    Tensor weights = rng(1).standardNormal(FLOAT64, 2, 301, 301);
    Tensor slope =
        grad(
            (Tensor a) -> {
              Tensor l = Linalg.cholesky(a);
              return l.matmul(l.matrixTranspose()).mul(weights).sum();
            },
            root.matmul(root.matrixTranspose()));
    Tensor expected = weights.tril().add(weights.matrixTranspose().tril(-1));
    assertThat(slope.sub(expected).abs().max().item()).isLessThan(1e-10);
  }

  @Test
  void aPivotThatIsOnlyRoundingErrorCountsAsSingular() {
    for (DType type : List.of(FLOAT32, FLOAT64)) {
      assertRefused(() -> Linalg.inv(arange(1, 10).reshape(3, 3).cast(type)), "singular");
    }
  }

  @Test
  void aBadlyScaledMatrixIsNotSingular() {
    Tensor a = tensor(new double[][] {{1e100, 1}, {1, 2e-100}});
    assertArrayEquals(new double[] {2e-100, -1, -1, 1e100}, Linalg.inv(a).toDoubleArray(), 1e85);
    assertEquals(-1, Linalg.inv(a).get("0, 1").item(), 1e-15);
  }

  @Test
  void wrongShapesNameTheUsersCall() {
    assertRefused(() -> Linalg.det(ones(2, 3)), "det", "square");
    assertRefused(() -> Linalg.svd(ones(3)), "svd", "needs a matrix");
    assertRefused(() -> Linalg.solve(identity, ones(3)), "solve", "as many rows");
    assertRefused(() -> Linalg.lstsq(ones(2, 3, 2), ones(3, 3, 1)), "lstsq", "cannot broadcast");
    assertRefused(() -> Linalg.cross(ones(2), ones(2)), "cross", "size 3");
    assertRefused(() -> Linalg.outer(identity, ones(2)), "outer", "two vectors");
    assertRefused(() -> Linalg.norm(identity, 3), "norm", "vectorNorm");
    assertRefused(() -> Linalg.pinv(identity, -1), "pinv", "rtol");
    assertRefused(
        () -> Linalg.eigvalsh(ones(1).broadcastTo(50_000, 50_000)), "eigvalsh", "too large");
  }

  @Test
  void sizesThatATraceDidNotKnowAreCheckedWhenItRuns() {
    var traced = trace(a -> Linalg.solve(a, ones(FLOAT64, 2)), placeholder("a", FLOAT64, -1, -1));
    assertRefused(() -> traced.apply(ones(FLOAT64, 2, 3)), "solve", "square");
    assertRefused(() -> traced.apply(ones(FLOAT64, 3, 3)), "solve", "as many rows");
  }

  @Test
  void aMatrixThatIsNotFiniteGivesNanAndSparesItsNeighbours() {
    List<UnaryOperator<Tensor>> calls =
        List.of(
            Linalg::inv,
            Linalg::det,
            Linalg::svdvals,
            Linalg::eigvalsh,
            Linalg::pinv,
            Linalg::cholesky,
            a -> Linalg.qr(a).q(),
            a -> Linalg.svd(a).vh(),
            a -> Linalg.eigh(a).eigenvectors());
    Tensor good = Matrices.identityLike(zeros(FLOAT64, 30, 30));
    for (double bad : new double[] {Double.NaN, Double.NEGATIVE_INFINITY}) {
      Tensor spoilt = Balboa.where(arange(900).reshape(30, 30).eq(871), bad, good);
      for (UnaryOperator<Tensor> call : calls) {
        Tensor result = call.apply(stack(List.of(spoilt, good), 0));
        assertThat(result.get("0").isNan().toBooleanArray()).containsOnly(true);
        assertThat(result.get("1").isFinite().toBooleanArray()).containsOnly(true);
      }
      assertRefused(() -> Linalg.matrixRank(spoilt), "matrixRank", "NaN");
      assertRefused(() -> Linalg.lstsq(spoilt, ones(30)), "lstsq", "NaN");
    }
  }

  @Test
  void theOtherTriangleIsNeverRead() {
    Tensor good = Matrices.identityLike(zeros(FLOAT64, 40, 40));
    Tensor a = Balboa.where(ones(40, 40).triu(1).gt(0), Double.NaN, good);
    Expect.close(good, Linalg.cholesky(a), "cholesky");
    Expect.close(ones(FLOAT64, 40), Linalg.eigvalsh(a), "eigvalsh");
    Expect.close(good, Linalg.solveTriangular(a, good, Triangle.LOWER), "solveTriangular");
  }

  @Test
  void normsNeitherOverflowNorUnderflow() {
    for (double scale : new double[] {1e300, 1e-300, 1e30, 1e-30}) {
      DType type = Math.abs(Math.log10(scale)) > 38 ? FLOAT64 : FLOAT32;
      Tensor x = tensor(3 * scale, 4 * scale).cast(type);
      assertEquals(5, Linalg.norm(x).item() / scale, 1e-5);
      assertEquals(Math.cbrt(91), Linalg.vectorNorm(x, 3).item() / scale, 1e-5);
      assertEquals(2.4, Linalg.vectorNorm(x, -2).item() / scale, 1e-5);
      assertEquals(5, Linalg.matrixNorm(x.reshape(1, 2)).item() / scale, 1e-5);
      assertEquals(5, Linalg.matrixNorm(x.reshape(1, 2), MatrixNorm.TWO).item() / scale, 1e-5);
      assertArrayEquals(new double[] {0.6, 0.8}, grad(Linalg::norm, x).toDoubleArray(), 1e-5);
    }
    assertEquals(13, Linalg.norm(tensor(5, 12)).item());
    assertEquals(500, Linalg.norm(tensor(300, 400).cast(DType.FLOAT16)).item());
  }

  @Test
  void determinantsSurvivePartialProductsThatOverflow() {
    Tensor a =
        Matrices.identityLike(zeros(FLOAT64, 4, 4)).mul(tensor(1e200, -1e200, 1e-200, 1e-200));
    assertEquals(-1, Linalg.det(a).item(), 1e-15);
    assertEquals(400 * Math.log(10), Linalg.slogdet(a.get(":2, :2")).logAbsDet().item(), 1e-12);
    assertEquals(0, Linalg.det(singular).item());
    assertEquals(0, Linalg.slogdet(singular).sign().item());
    assertEquals(Double.NEGATIVE_INFINITY, Linalg.slogdet(singular).logAbsDet().item());
  }

  @Test
  void aRankDeficientFitIsTheShortestOne() {
    Lstsq fit = Linalg.lstsq(singular, tensor(1.0, 7.0));
    assertArrayEquals(new double[] {0.6, 1.2}, fit.solution().toDoubleArray(), 1e-14);
    assertEquals(5, fit.residuals().item(), 1e-13);
    assertEquals(1, fit.rank().item());
    assertEquals(0, Linalg.matrixRank(zeros(0, 3)).item());
    assertEquals(
        3,
        Linalg.matrixRank(rng(0).standardNormal(40, 3).matmul(rng(1).standardNormal(3, 30)))
            .item());
  }

  @Test
  void theFirstOfTiedEntriesSettlesAVectorsSign() {
    double h = Math.sqrt(0.5);
    Tensor a = tensor(new double[][] {{2, 1}, {1, 2}});
    assertArrayEquals(
        new double[] {h, h, -h, h}, Linalg.eigh(a).eigenvectors().toDoubleArray(), 1e-15);
    assertArrayEquals(new double[] {h, h, h, -h}, Linalg.svd(a).u().toDoubleArray(), 1e-15);
  }

  @Test
  void gradientsExistWhereValuesRepeatOrVanish() {
    Expect.close(ones(FLOAT64, 2, 2).neg(), grad(a -> Linalg.pinv(a).sum(), identity), "pinv");
    Expect.close(identity, grad(a -> Linalg.eigh(a).eigenvalues().sum(), identity), "eigh");
    Expect.close(identity, grad(a -> Linalg.svd(a).s().sum(), identity), "svd");
    Expect.close(zeros(3), grad(Linalg::norm, zeros(3)), "norm");
  }

  @Test
  void integersBecomeFloatsAndTypesPromote() {
    Tensor a = tensor(new int[][] {{2, 0}, {0, 4}});
    Expect.exactly(Linalg.inv(a), FLOAT64, Shape.of(2, 2), 0.5, 0, 0, 0.25);
    Expect.exactly(Linalg.inv(a.cast(DType.INT16)), FLOAT32, Shape.of(2, 2), 0.5, 0, 0, 0.25);
    Expect.exactly(Linalg.solve(a, tensor(1L, 1L)), FLOAT64, Shape.of(2), 0.5, 0.25);
    Expect.exactly(Linalg.svdvals(a.cast(DType.INT64)), FLOAT64, Shape.of(2), 4, 2);
  }

  private static void assertRefused(ThrowingCallable call, String... words) {
    assertThatIllegalArgumentException().isThrownBy(call).withMessageContainingAll(words);
  }
}
