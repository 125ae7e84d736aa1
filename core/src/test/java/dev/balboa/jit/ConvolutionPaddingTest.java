package dev.balboa.jit;

import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.rng;
import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.Tensor;
import dev.balboa.nn.ConvOptions;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Padding;
import dev.balboa.testing.Expect;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A compiled convolution takes over the zeros before it, and no other padding. */
class ConvolutionPaddingTest {
  private static final Tensor IMAGES = rng(0).standardNormal(2, 6, 7, 3);
  private static final Tensor FILTER = rng(1).standardNormal(3, 2, 3, 4);

  @ParameterizedTest
  @CsvSource({
    "0, 1, 2, 0, 0, true",
    "0, 2, 0, 1, 0, true",
    "0, 3, 0, 0, 0, false",
    "1, 1, 1, 0, 0, false",
    "0, 1, 1, 1, 5, false"
  })
  void itGivesWhatTheCallsDo(
      long images, long above, long below, long left, double value, boolean isFolded) {
    long[][] widths = {{images, 0}, {above, below}, {left, 0}, {0, 0}};
    Function<Tensor, Tensor> model =
        x -> Nn.conv2d(x.pad(widths, value), FILTER, ConvOptions.of(Padding.VALID).strides(2));
    Expect.close(model.apply(IMAGES), jit(model).apply(IMAGES), "padded");
    assertThat(jit(model).plan(IMAGES).contains("= pad(")).isNotEqualTo(isFolded);
  }

  @Test
  void paddingThatFollowsFromTheSizesIsLeftAlone() {
    Function<Tensor, Tensor> model =
        x ->
            Nn.conv2d(
                x.pad(new long[][] {{0, 0}, {1, 0}, {0, 1}, {0, 0}}),
                FILTER,
                ConvOptions.of(Padding.SAME).strides(2));
    Expect.close(model.apply(IMAGES), jit(model).apply(IMAGES), "same");
  }
}
