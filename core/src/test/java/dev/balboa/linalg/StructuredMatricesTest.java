package dev.balboa.linalg;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.cov;
import static dev.balboa.Balboa.eye;
import static dev.balboa.Balboa.linspace;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.onesLike;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Named.named;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.testing.Expect;
import java.util.List;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Factorisations of matrices with repeated values and exact zeros, which random ones lack. */
class StructuredMatricesTest {
  static List<Named<IntFunction<Tensor>>> symmetric() {
    return List.of(
        named("ones", n -> ones(n, n)),
        named("complete graph", n -> eye(n).mul(n).sub(1)),
        named("checkerboard", n -> sums(n).remainder(2)),
        named("Hilbert", n -> sums(n).add(1).reciprocal()),
        named("rank two", StructuredMatricesTest::sums),
        named("path", n -> eye(FLOAT64, n, n, 1).add(eye(FLOAT64, n, n, -1))),
        named(
            "repeated features",
            n -> cov(rng(n).standardNormal(3, 50).take(arange(n).remainder(3), 0))));
  }

  private static Tensor sums(int n) {
    return arange(n).add(arange(n).expandDims(1)).cast(FLOAT64);
  }

  @ParameterizedTest
  @MethodSource("symmetric")
  void eighAndSvdConvergeAtEverySize(IntFunction<Tensor> family) {
    for (int n = 2; n <= 70; n += 1 + n / 24) {
      for (DType type : List.of(FLOAT32, FLOAT64)) {
        Tensor a = family.apply(n).cast(type);
        Eigh eigh = Linalg.eigh(a);
        assertFactors(a, eigh.eigenvectors(), eigh.eigenvalues(), eigh.eigenvectors().transpose());
        Svd svd = Linalg.svd(a);
        assertFactors(a, svd.u(), svd.s(), svd.vh());
      }
    }
  }

  private static void assertFactors(Tensor a, Tensor left, Tensor values, Tensor right) {
    double tolerance = Expect.tolerance(a.dtype());
    assertThat(left.mul(values).matmul(right).sub(a).abs().max().item())
        .as("%s", a.shape())
        .isLessThanOrEqualTo(tolerance * values.abs().max().item());
    assertThat(left.transpose().matmul(left).sub(eye(a.size(0))).abs().max().item())
        .isLessThan(tolerance);
  }

  @Test
  void aCovarianceMatrixIsExactlySymmetric() {
    for (int n = 2; n <= 70; n++) {
      Tensor covariances = cov(rng(n).standardNormal(n, 50));
      Expect.within(0, covariances.transpose(), covariances);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 2_000, 200_000})
  void aFloat32FitKeepsItsInterceptHoweverManyRowsItHas(int rows) {
    Tensor area = linspace(1000, 3000, rows);
    Tensor design = stack(List.of(onesLike(area), area), 1);
    Tensor price = area.mul(100).add(50_000);

    assertThat(Linalg.matrixRank(design).item()).isEqualTo(2);
    Expect.close(tensor(50_000f, 100f), Linalg.lstsq(design, price).solution(), "lstsq");
    assertThat(Linalg.pinv(design).matmul(price).div(tensor(50_000f, 100f)).toDoubleArray())
        .containsExactly(new double[] {1, 1}, within(1e-3));
  }

  @Test
  void aColumnThatOnlyRoundingSetsApartIsStillDropped() {
    Tensor x = rng(3).standardNormal(5_000);
    Tensor y = rng(4).standardNormal(5_000);
    Tensor design = stack(List.of(x, y, x.add(y)), 1);
    Lstsq fit = Linalg.lstsq(design, x.add(y));

    assertThat(Linalg.matrixRank(design).item()).isEqualTo(2);
    assertThat(fit.rank().item()).isEqualTo(2);
    // Of all the exact solutions, this is the shortest.
    Expect.close(tensor(1f, 1f, 2f).div(3), fit.solution(), "lstsq");
  }
}
