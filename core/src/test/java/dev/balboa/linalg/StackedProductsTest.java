package dev.balboa.linalg;

import static dev.balboa.Balboa.rng;

import dev.balboa.Tensor;
import dev.balboa.testing.Expect;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Stacks of short matrices that share their right operand, which run as one tall product where
 * their strides allow.
 */
class StackedProductsTest {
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
}
