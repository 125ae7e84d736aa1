package dev.balboa.linalg;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.complex;
import static dev.balboa.Balboa.eye;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.testing.Expect;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Many small matrices are done side by side, a lane for each. */
@Tag("kernels")
class SmallMatricesTest {
  private static final int COUNT = 531;

  private static Tensor product(Tensor a, Tensor b) {
    return a.cast(FLOAT64).expandDims(-1).mul(b.expandDims(-3)).sum(-2);
  }

  @ParameterizedTest
  @CsvSource({
    "2, 2, 2",
    "3, 3, 1",
    "1, 4, 3",
    "4, 4, 4",
    "5, 2, 7",
    "8, 8, 8",
    "5, 9, 16",
    "13, 6, 37",
    "1, 50, 1",
    "1, 40, 20",
    "20, 40, 1"
  })
  void productsOfWholeNumbersAreExact(int m, int k, int n) {
    for (DType type : List.of(FLOAT32, FLOAT64)) {
      Tensor a = rng(1).integers(-9, 9, Shape.of(COUNT, m, k)).cast(type);
      Tensor b = rng(2).integers(-9, 9, Shape.of(COUNT, n, k)).cast(type).matrixTranspose();
      for (Tensor right : List.of(b, b.copy(), b.get("0"), b.flip(0))) {
        assertThat(a.matmul(right).toLongArray()).isEqualTo(product(a, right).toLongArray());
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 7})
  void solversUndoAProductOfKnownFactors(int n) {
    for (DType type : List.of(FLOAT32, FLOAT64)) {
      Tensor diagonal = rng(3).random(type, COUNT, 1, n).add(2);
      Tensor lower = rng(4).random(type, COUNT, n, n).tril(-1).add(eye(type, n).mul(diagonal));
      Tensor definite = product(lower, lower.matrixTranspose()).cast(type);
      Expect.close(lower, Linalg.cholesky(definite), "cholesky");

      // With its rows reversed, every step must find its pivot.
      Tensor a = lower.flip(1);
      Tensor x = rng(5).standardNormal(type, COUNT, n, 2);
      Expect.close(x, Linalg.solve(a, product(a, x).cast(type)), "solve");
      Expect.close(x, product(Linalg.inv(a), product(a, x)).cast(type), "inv");
      Expect.close(diagonal.prod(1, 2).mul(n % 4 < 2 ? 1 : -1), Linalg.det(a), "det");
    }
  }

  /** Among the matrices are zeros, ties, repeated eigenvalues and dependent columns. */
  private static Tensor mixed(DType type, int m, int n) {
    Tensor kind = arange(COUNT).remainder(7).reshape(-1, 1, 1);
    Tensor drawn = rng(6).standardNormal(type, COUNT, m, n);
    return where(kind.eq(0), drawn.round(), where(kind.eq(1), 1, where(kind.eq(2), 0, drawn)));
  }

  private static void checkOrthonormal(Tensor q) {
    checkNear(eye(FLOAT64, q.size(-1)), product(q.matrixTranspose(), q), q.dtype());
  }

  private static void checkNear(Tensor expected, Tensor actual, DType type) {
    assertThat(actual.sub(expected).abs().max().item()).isLessThan(200 * type.finfo().eps());
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "2, 2", "3, 3", "8, 3", "3, 7", "16, 16"})
  void qrFactorsAreOrthonormalAndTriangular(int m, int n) {
    for (DType type : List.of(FLOAT32, FLOAT64)) {
      for (double scale : new double[] {1, 0x1p100, 0x1p-100}) {
        Tensor a = mixed(type, m, n);
        Qr found = Linalg.qr(a.mul(scale));
        checkOrthonormal(found.q());
        checkNear(a, product(found.q(), found.r().triu().div(scale)), type);
        assertThat(found.r().tril(-1).ne(0).any().getBoolean()).isFalse();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 5, 8})
  void eigenvectorsRebuildTheLowerTriangle(int n) {
    for (double scale : new double[] {1, 0x1p600, 0x1p-600}) {
      Tensor lower = mixed(FLOAT64, n, n).tril();
      Eigh found = Linalg.eigh(where(ones(n, n).tril().eq(0), Double.NaN, lower.mul(scale)));
      Tensor v = found.eigenvectors();
      Tensor values = found.eigenvalues().div(scale);
      checkOrthonormal(v);
      checkNear(lower, product(v.mul(values.expandDims(1)), v.matrixTranspose()).tril(), FLOAT64);
      checkNear(values.sort(), Linalg.eigvalsh(lower), FLOAT64);
      checkNear(values.sort(), values, FLOAT64);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 4, 7})
  void luHasThePivotsThatEachMatrixHasAlone(int n) {
    Tensor a = mixed(FLOAT64, n, n);
    Lu found = Linalg.lu(a);
    checkNear(
        a.takeAlongAxis(found.permutation().expandDims(-1), 1),
        product(found.l(), found.u()),
        FLOAT64);
    for (int i = 0; i < 70; i++) {
      assertThat(found.permutation().get(i).toLongArray())
          .isEqualTo(Linalg.lu(a.get(i)).permutation().toLongArray());
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "5, 5", "7, 3", "3, 7", "1, 4"})
  void complexLuFactorsRebuildTheirMatrices(int m, int n) {
    Tensor a = complex(mixed(FLOAT64, m, n), mixed(FLOAT64, m, n).flip(1));
    Lu found = Linalg.lu(a);
    checkNear(
        a.takeAlongAxis(found.permutation().expandDims(-1), 1),
        found.l().matmul(found.u()),
        FLOAT64);
    assertThat(found.l().abs().max().item()).isLessThan(1.42);
  }

  @Test
  void oneBadMatrixIsNamedOrKeptApart() {
    Tensor isBad = arange(COUNT).eq(400).reshape(-1, 1, 1);
    Tensor singular = where(isBad, arange(9).reshape(3, 3).add(1), eye(FLOAT64, 3));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Linalg.inv(singular))
        .withMessageContaining("matrix [400]");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Linalg.cholesky(singular))
        .withMessageContaining("matrix [400]");
    Tensor inverse = Linalg.inv(where(isBad, Double.NaN, eye(FLOAT64, 3)));
    assertThat(inverse.isNan().toLongArray())
        .isEqualTo(isBad.broadcastTo(COUNT, 3, 3).toLongArray());
  }

  @Test
  void aDeterminantOverflowsOnlyIfItsValueDoes() {
    Tensor a = eye(4).mul(tensor(1e30f, 1e30f, 1e-30f, 1e-30f)).broadcastTo(COUNT, 4, 4);
    Expect.close(ones(COUNT), Linalg.det(a), "det");
  }
}
