package dev.balboa.linalg;

import static dev.balboa.Balboa.rng;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.testing.Expect;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Products of views whose lines are a power of two apart, which a kernel may copy in blocks. */
class StridedProductsTest {
  @ParameterizedTest
  @CsvSource({"5, 300, 40", "40, 300, 5", "33, 530, 47", "70, 64, 256"})
  void eachLayoutAndTypeGivesTheExactSums(long rows, long depth, long columns) {
    Tensor a = rng(0).integers(-9, 9, Shape.of(rows, depth));
    Tensor b = rng(1).integers(-9, 9, Shape.of(depth, columns));
    Tensor sums = a.expandDims(-1).mul(b).sum(1);
    for (DType type : List.of(DType.FLOAT32, DType.FLOAT64)) {
      for (Tensor left : layoutsOf(a.cast(type))) {
        for (Tensor right : layoutsOf(b.cast(type))) {
          Expect.within(0, sums.cast(type), left.matmul(right));
        }
      }
    }
  }

  private static List<Tensor> layoutsOf(Tensor matrix) {
    return List.of(matrix, spaced(matrix), spaced(matrix.transpose()).transpose());
  }

  private static Tensor spaced(Tensor matrix) {
    Tensor rest = Balboa.ones(matrix.dtype(), matrix.size(0), 1024 - matrix.size(1));
    return Balboa.concat(List.of(matrix, rest), 1).get(":, :" + matrix.size(1));
  }
}
