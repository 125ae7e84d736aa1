package dev.balboa.linalg;

import static dev.balboa.Balboa.rng;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.testing.Expect;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Products with few rows, which are joined into one or spared their packing. */
class ShortProductsTest {
  @ParameterizedTest
  @CsvSource({"1, 1", "1, 5", "1, 70", "3, 5", "3, 70"})
  void everyLayoutGivesTheSumsOfProducts(long rows, long columns) {
    Tensor matrix = rng(0).standardNormal(9, columns);
    Tensor stack = rng(1).standardNormal(4, 1, 5, rows, 9);
    for (Tensor view :
        List.of(
            stack,
            stack.swapAxes(0, 2),
            stack.swapAxes(0, 3),
            stack.flip(2),
            stack.get(":, :, ::2"),
            stack.get(":, :, :1").broadcastTo(stack.shape()))) {
      Expect.within(1e-5, view.expandDims(-1).mul(matrix).sum(-2), view.matmul(matrix));
    }
  }

  @ParameterizedTest
  @CsvSource({"3, 7, 16", "4, 16, 16", "7, 13, 17", "13, 2, 47", "18, 20, 33"})
  void smallProductsReachTheirLastRowsAndColumns(long rows, long depth, long columns) {
    for (DType type : List.of(DType.FLOAT32, FLOAT64, DType.INT32, DType.INT64)) {
      Tensor a = rng(0).integers(-9, 9, Shape.of(2, depth, rows)).cast(type).swapAxes(1, 2).flip(2);
      Tensor b = rng(1).integers(-9, 9, Shape.of(2, depth, columns)).cast(type);
      Expect.within(0, a.expandDims(-1).mul(b.expandDims(1)).sum(2).cast(type), a.matmul(b));
    }
  }
}
