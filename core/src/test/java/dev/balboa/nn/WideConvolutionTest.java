package dev.balboa.nn;

import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.rng;
import static dev.balboa.DType.FLOAT32;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.testing.Expect;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Convolutions with large 1 x 1 filters, of which those that skip no cell are matrix products. */
class WideConvolutionTest {
  @ParameterizedTest
  @CsvSource({"1, 7, 1", "3, 10, 1", "2, 5, 2"})
  void eachCellIsMultipliedByTheFilter(long batch, long side, int stride) {
    Tensor images = rng(0).integers(-9, 9, Shape.of(batch, side, side, 301));
    Tensor weights = rng(1).integers(-9, 9, Shape.of(301, 450));
    Tensor bias = rng(2).integers(-99, 99, Shape.of(450)).cast(FLOAT32);
    Tensor sums =
        images.get(":, ::%s, ::%s".formatted(stride, stride)).matmul(weights).cast(FLOAT32);
    Tensor filter = weights.cast(FLOAT32).reshape(1, 1, 301, 450);
    ConvOptions options = ConvOptions.padded(0).strides(stride);
    var layer = jit((Tensor x) -> Nn.conv2d(x, filter, options).add(bias).relu());
    // The packed filter is kept from its second use on.
    for (int call = 0; call < 2; call++) {
      Expect.within(0, sums, Nn.conv2d(images.cast(FLOAT32), filter, options));
      Expect.within(0, sums.add(bias).relu(), layer.apply(images.cast(FLOAT32)));
    }
  }
}
