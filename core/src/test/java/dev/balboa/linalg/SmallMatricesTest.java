package dev.balboa.linalg;

import static dev.balboa.Balboa.arange;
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
