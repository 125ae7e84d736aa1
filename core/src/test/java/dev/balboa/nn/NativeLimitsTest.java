package dev.balboa.nn;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.rng;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.nn.Padding.SAME;
import static dev.balboa.nn.Padding.VALID;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Trees;
import dev.balboa.nn.ConvolutionTest.Case;
import dev.balboa.testing.Expect;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Sizes that oneDNN gets wrong if it is given them whole. */
class NativeLimitsTest {
  private static Tensor tenths(long... sizes) {
    return ones(1).mul(0.1).broadcastTo(sizes);
  }

  private static void assertAll(double expected, double relative, Tensor actual) {
    assertEquals(expected, actual.min().item(), relative * expected);
    assertEquals(expected, actual.max().item(), relative * expected);
  }

  /** Added one after another, these tenths come out 0.25% short. */
  @Test
  void aLargeWindowKeepsTheDigitsOfItsMean() {
    assertAll(0.1, 1e-6, Nn.avgPool2d(tenths(1, 512, 512, 1), 512));
  }

  @Test
  void aLongRowKeepsTheDigitsOfItsNorm() {
    assertAll(1, 1e-6, Norms.rmsNorm(tenths(1, 1 << 18), ones(1 << 18), 1e-12));
  }

  @Test
  void aLongProductKeepsItsDigits() {
    long k = 1 << 21;
    Tensor left = tenths(2, k).copy();
    assertAll(0.1 * k, 2e-5, left.matmul(ones(1).broadcastTo(k, 2).copy()));
  }

  @Test
  void aFilterGradientOverManyWindowsKeepsItsDigits() {
    for (Tensor images : List.of(tenths(32, 128, 128, 1), tenths(1, 1024, 512, 1))) {
      Tensor gradient = grad((Tensor w) -> Nn.conv2d(images, w, VALID).sum(), ones(2, 2, 1, 1));
      double windows = images.size(0) * (images.size(1) - 1.0) * (images.size(2) - 1.0);
      assertAll(0.1 * windows, 1e-3, gradient);
    }
  }

  /** Checked mode finds the write past the scratch memory that oneDNN makes here. */
  @Test
  void theFilterGradientOfAStridedPointwiseConvolutionOfFewChannels() {
    Tensor images = ones(1, 64, 64, 3);
    ConvOptions strided = ConvOptions.of(VALID).strides(2);
    Tensor gradient = grad((Tensor w) -> Nn.conv2d(images, w, strided).sum(), ones(1, 1, 3, 2));
    Expect.exactly(gradient, FLOAT32, Shape.of(1, 1, 3, 2), 1024, 1024, 1024, 1024, 1024, 1024);
  }

  static List<Case> banded() {
    ConvOptions same = ConvOptions.of(SAME);
    return List.of(
        new Case(Shape.of(2, 8193, 2), Shape.of(3, 2, 2), same),
        new Case(Shape.of(1, 17_000, 2), Shape.of(4, 2, 1), same.strides(2).dilations(3)),
        new Case(Shape.of(1, 261, 256, 1), Shape.of(3, 1, 1, 1), same),
        new Case(Shape.of(1, 7, 128, 128, 1), Shape.of(3, 1, 1, 1, 1), same));
  }

  @ParameterizedTest
  @MethodSource("banded")
  void bandsAddUpToTheWhole(Case banded) {
    List<Tensor> operands = banded.operands(rng(1));
    List<Tensor> wide = banded.passes(operands);
    List<Tensor> narrow = banded.passes(Trees.map(x -> x.cast(FLOAT32), operands));
    for (int pass = 0; pass < wide.size(); pass++) {
      assertEquals(FLOAT64, wide.get(pass).dtype());
      assertArrayEquals(wide.get(pass).toDoubleArray(), narrow.get(pass).toDoubleArray(), 0);
    }
  }
}
