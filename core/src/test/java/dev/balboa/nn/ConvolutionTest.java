package dev.balboa.nn;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.nn.Padding.SAME;
import static dev.balboa.nn.Padding.VALID;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Trees;
import dev.balboa.testing.Expect;
import dev.balboa.testing.Tf;
import dev.balboa.testing.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Convolution and pooling at sizes that threads share. Float32 runs on oneDNN where that is on, and
 * float64 always on the Java kernels. Small whole numbers make both exact.
 */
@Tag("kernels")
class ConvolutionTest {
  private static final ConvOptions KEEPING = ConvOptions.of(SAME);

  record Case(Shape image, Shape filter, ConvOptions options) {
    Tensor convolve(Tensor x, Tensor w) {
      return switch (image.rank()) {
        case 3 -> Nn.conv1d(x, w, options);
        case 4 -> Nn.conv2d(x, w, options);
        default -> Nn.conv3d(x, w, options);
      };
    }

    /** Returns the image, the filter and a gradient for the output. */
    List<Tensor> operands(Rng random) {
      Tensor x = whole(random, image);
      Tensor w = whole(random, filter);
      return new ArrayList<>(List.of(x, w, whole(random, convolve(x, w).shape())));
    }

    /** Returns the output, and the gradients for the image and the filter. */
    List<Tensor> passes(List<Tensor> operands) {
      List<Tensor> gradients =
          grad(
              p -> convolve(p.get(0), p.get(1)).mul(operands.get(2)).sum(), operands.subList(0, 2));
      return List.of(
          convolve(operands.get(0), operands.get(1)), gradients.get(0), gradients.get(1));
    }
  }

  static List<Case> large() {
    return List.of(
        new Case(Shape.of(7, 17, 15, 8), Shape.of(3, 3, 8, 19), KEEPING),
        new Case(Shape.of(1, 61, 40, 8), Shape.of(3, 3, 8, 24), KEEPING),
        new Case(Shape.of(1, 90, 40, 9), Shape.of(4, 3, 9, 24), KEEPING.strides(3, 1).dilations(2)),
        new Case(Shape.of(3, 30, 31, 16), Shape.of(3, 3, 8, 32), KEEPING.strides(2).groups(2)),
        new Case(Shape.of(1, 70, 60, 24), Shape.of(5, 5, 1, 24), KEEPING.groups(24)),
        new Case(Shape.of(1, 6, 90, 16), Shape.of(2, 2, 16, 32), ConvOptions.padded(9, 0)),
        new Case(Shape.of(1, 3001, 8), Shape.of(5, 8, 24), ConvOptions.padded(7).dilations(4)),
        new Case(Shape.of(1, 13, 9, 10, 6), Shape.of(3, 3, 3, 6, 16), KEEPING.dilations(2, 1, 1)),
        new Case(
            Shape.of(5, 7, 8, 9, 8), Shape.of(2, 3, 2, 8, 16), ConvOptions.of(VALID).strides(2)));
  }

  @ParameterizedTest
  @MethodSource("large")
  @Tag("full")
  void largePassesAgreeAcrossKernelsAndWithTensorFlow(Case large) {
    List<Tensor> operands = large.operands(rng(1));
    List<Tensor> wide = assertKernelsAgree(large, operands);
    List<Tensor> inputs = new ArrayList<>();
    for (Tensor operand : operands) {
      long[] sizes = operand.shape().toArray();
      // All sizes but the channels and the filter's are left to the run.
      Arrays.fill(sizes, 0, inputs.size() == 1 ? 0 : sizes.length - 1, -1);
      inputs.add(placeholder("x" + inputs.size(), FLOAT64, sizes));
    }
    List<Values> exported =
        Tf.run(trace(large::passes, inputs), operands.stream().map(Values::of).toList());
    for (int pass = 0; pass < wide.size(); pass++) {
      Expect.close(exported.get(pass), Values.of(wide.get(pass)), FLOAT64, "pass " + pass);
    }
  }

  @Test
  void infinitiesMeetPaddingAlikeInEveryPassOfRandomConvolutions() {
    Random shapes = new Random(2);
    Rng random = rng(2);
    for (int i = 0; i < 60; i++) {
      Case small = randomCase(shapes);
      for (int infinite = 0; infinite < 3; infinite++) {
        List<Tensor> operands = small.operands(random);
        Tensor x = operands.get(infinite);
        Tensor chosen = random.bernoulli(Math.min(1, 2.0 / x.shape().numElements()), x.shape());
        operands.set(infinite, where(chosen, Double.POSITIVE_INFINITY, x));
        assertKernelsAgree(small, operands);
      }
    }
  }

  @Test
  void anInfiniteWeightOrGradientTimesPaddingIsNan() {
    double inf = Double.POSITIVE_INFINITY;
    Case one = new Case(Shape.of(1, 2, 1), Shape.of(3, 1, 1), KEEPING);
    Tensor weights = Balboa.tensor(inf, 1, 1).cast(FLOAT32).reshape(3, 1, 1);
    Tensor upstream = Balboa.tensor(inf, 1).cast(FLOAT32).reshape(1, 2, 1);
    List<Tensor> passes = one.passes(List.of(ones(1, 2, 1), weights, upstream));
    assertArrayEquals(new double[] {Double.NaN, inf}, passes.get(0).toDoubleArray());
    assertArrayEquals(new double[] {Double.NaN, inf, inf}, passes.get(2).toDoubleArray());
  }

  @Test
  void aFilterServesRepeatedCallsAcrossScopesAndShapes() {
    Rng random = rng(3);
    Tensor wide = whole(random, Shape.of(3, 3, 32, 48));
    Tensor filter = wide.cast(FLOAT32);
    for (int call = 0; call < 9; call++) {
      Tensor x = whole(random, call < 7 ? Shape.of(2, 6, 6, 32) : Shape.of(1, 9, 4, 32));
      boolean transposed = call >= 3 && call < 6;
      scope(() -> {
        Tensor y = Nn.conv2d(x, wide, SAME);
        // Takes over, and overwrites, whatever an earlier scope released.
        assertEquals(filter.shape(), ones(filter.shape()).shape());
        assertTrue(
            transposed
                ? Nn.convTranspose2d(y.cast(FLOAT32), filter, KEEPING)
                    .arrayEqual(Nn.convTranspose2d(y, wide, KEEPING))
                : Nn.conv2d(x.cast(FLOAT32), filter, SAME).arrayEqual(y));
      });
    }
  }

  @Test
  @Tag("full")
  void largePoolsAndTheirGradientsAgreeAcrossKernelsAndWithTensorFlow() {
    PoolOptions window = PoolOptions.of(3).strides(2).padding(SAME);
    checkPool(x -> Nn.maxPool1d(x, window), 5, 2000, 19);
    checkPool(x -> Nn.avgPool1d(x, window), 5, 2000, 19);
    checkPool(x -> Nn.maxPool2d(x, window), 7, 30, 29, 19);
    checkPool(x -> Nn.avgPool2d(x, window), 7, 30, 29, 19);
    checkPool(x -> Nn.maxPool3d(x, window), 3, 12, 11, 10, 19);
    checkPool(x -> Nn.avgPool3d(x, window), 3, 12, 11, 10, 19);
  }

  @Test
  void transposedOutputsHaveTheUsualOrTheChosenSize() {
    Tensor x = ones(1, 4, 2);
    Tensor filter = ones(3, 5, 2);
    ConvOptions valid = ConvOptions.of(VALID).strides(2);
    assertEquals(Shape.of(1, 8, 5), Nn.convTranspose1d(x, filter, KEEPING.strides(2)).shape());
    assertEquals(Shape.of(1, 9, 5), Nn.convTranspose1d(x, filter, valid).shape());
    assertEquals(Shape.of(1, 6, 5), Nn.convTranspose1d(x, filter, VALID).shape());
    assertEquals(
        Shape.of(1, 4, 4, 5),
        Nn.convTranspose2d(ones(1, 2, 2, 2), ones(3, 3, 5, 2), VALID).shape());
    assertEquals(
        Shape.of(1, 3, 3, 3, 5),
        Nn.convTranspose3d(ones(1, 2, 2, 2, 2), ones(2, 2, 2, 5, 2), VALID).shape());
    assertEquals(Shape.of(1, 10, 5), Nn.convTranspose1d(x, filter, valid.outputSizes(10)).shape());
    refused("from 9 to 10, not 11", () -> Nn.convTranspose1d(x, filter, valid.outputSizes(11)));
    refused("padding is larger", () -> Nn.convTranspose1d(x, filter, ConvOptions.padded(4)));
    refused("[spatial..., out, in]", () -> Nn.convTranspose1d(x, ones(3, 2, 5), valid));
    refused("only a transposed", () -> Nn.conv1d(x, ones(3, 2, 5), valid.outputSizes(1)));
  }

  @Test
  void badOptionsAreRefused() {
    refused("dilations", () -> KEEPING.dilations(0));
    refused("padded", () -> ConvOptions.padded(-1));
    refused("groups", () -> KEEPING.groups(0));
    refused("each of 2 groups", () -> Nn.conv1d(ones(1, 4, 4), ones(3, 4, 2), KEEPING.groups(2)));
    refused(
        "one number, or 1", () -> Nn.conv1d(ones(1, 4, 4), ones(3, 4, 2), KEEPING.strides(1, 2)));
    refused("globalAvgPool", () -> Nn.globalAvgPool(ones(2, 3)));
  }

  private static void refused(String words, Runnable call) {
    assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(words);
  }

  /** Whole numbers tie often, so this checks which of equal cells wins too. */
  private static void checkPool(UnaryOperator<Tensor> pool, long... sizes) {
    Tensor x = whole(rng(4), Shape.of(sizes));
    Function<Tensor, List<Tensor>> passes =
        y -> List.of(pool.apply(y), grad((Tensor z) -> pool.apply(z).square().sum(), y));
    List<Tensor> wide = passes.apply(x);
    List<Tensor> narrow = passes.apply(x.cast(FLOAT32));
    List<Values> exported =
        Tf.run(trace(passes, placeholder("x", FLOAT64, sizes)), List.of(Values.of(x)));
    for (int pass = 0; pass < 2; pass++) {
      Expect.close(exported.get(pass), Values.of(wide.get(pass)), FLOAT64, "pass " + pass);
      Expect.close(exported.get(pass), Values.of(narrow.get(pass)), FLOAT32, "pass " + pass);
    }
  }

  private static List<Tensor> assertKernelsAgree(Case tried, List<Tensor> operands) {
    List<Tensor> wide = tried.passes(operands);
    List<Tensor> narrow = tried.passes(Trees.map(x -> x.cast(FLOAT32), operands));
    for (int pass = 0; pass < wide.size(); pass++) {
      Expect.close(wide.get(pass).cast(FLOAT32), narrow.get(pass), "pass " + pass + " of " + tried);
    }
    return wide;
  }

  private static Case randomCase(Random random) {
    int axes = random.nextInt(1, 4);
    int groups = random.nextInt(1, 4);
    long in = random.nextBoolean() ? 1 : random.nextInt(2, 10);
    Shape image =
        Shape.of(random.nextInt(1, 3))
            .concatenateWith(Shape.of(random.longs(axes, 5, 8).toArray()));
    Shape window = Shape.of(random.longs(axes, 1, 4).toArray());
    ConvOptions padding =
        random.nextBoolean()
            ? KEEPING
            : ConvOptions.padded(
                random.ints(axes, 0, 4).toArray(), random.ints(axes, 0, 4).toArray());
    return new Case(
        image.append(in * groups),
        window.append(in).append(groups * random.nextLong(1, 10)),
        padding
            .strides(random.ints(axes, 1, 4).toArray())
            .dilations(random.ints(axes, 1, 3).toArray())
            .groups(groups));
  }

  private static Tensor whole(Rng random, Shape shape) {
    return random.integers(-3, 4, shape).cast(FLOAT64);
  }

  @Test
  void everyRowOfOneStridedColumnIsWritten() {
    Tensor image = Balboa.arange(24).cast(DType.FLOAT32).reshape(1, 6, 4, 1);
    Tensor sums =
        Nn.conv2d(image, Balboa.ones(2, 3, 1, 1), ConvOptions.of(Padding.VALID).strides(1, 3));
    // The window at row r sums 4r + {0, 1, 2, 4, 5, 6}.
    Expect.exactly(sums, DType.FLOAT32, Shape.of(1, 5, 1, 1), 18, 42, 66, 90, 114);
  }

  @Test
  void aFilterGradientCountsTheWindowsThatReachPastDeepPadding() {
    ConvOptions options =
        ConvOptions.padded(new int[] {3, 0, 0}, new int[] {1, 0, 0}).strides(2, 1, 1);
    Tensor volume = Balboa.ones(1, 4, 1, 1, 1);
    Tensor gradient =
        Balboa.grad((Tensor w) -> Nn.conv3d(volume, w, options).sum(), Balboa.ones(4, 1, 1, 1, 1));
    // The windows start at -3, -1 and 1, and cells 0 to 3 exist.
    Expect.exactly(gradient, DType.FLOAT32, Shape.of(4, 1, 1, 1, 1), 1, 2, 2, 2);
  }
}
