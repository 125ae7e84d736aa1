package dev.balboa.nn;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.testing.Expect;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * 3 x 3 convolutions of many channels, which run on transformed tiles, against their definition in
 * float64.
 */
class WinogradConvolutionTest {
  private static final int[] ONE_EACH = {1, 1};

  static IntStream seeds() {
    return IntStream.range(0, 8);
  }

  private static Tensor byDefinition(Tensor images, Tensor filter, int[] before, int[] after) {
    Tensor padded =
        images
            .cast(FLOAT64)
            .pad(new long[][] {{0, 0}, {before[0], after[0]}, {before[1], after[1]}, {0, 0}});
    Tensor sum = tensor(0.0).cast(FLOAT64);
    for (int tap = 0; tap < 9; tap++) {
      int i = tap / 3;
      int j = tap % 3;
      Tensor cells =
          padded.get(
              ":, %s:%s, %s:%s".formatted(i, padded.size(1) - 2 + i, j, padded.size(2) - 2 + j));
      sum = sum.add(cells.matmul(filter.get(i + ", " + j).cast(FLOAT64)));
    }
    return sum;
  }

  private static List<Tensor> gradients(
      BinaryOperator<Tensor> layer, Tensor images, Tensor filter, Tensor upstream) {
    return grad(
        (List<Tensor> x) -> layer.apply(x.get(0), x.get(1)).mul(upstream).sum(),
        List.of(images, filter));
  }

  private static Tensor same(Tensor images, Tensor filter) {
    return Nn.conv2d(images, filter, Padding.SAME);
  }

  private static Tensor sameByDefinition(Tensor images, Tensor filter) {
    return byDefinition(images, filter, ONE_EACH, ONE_EACH);
  }

  private static Tensor digits(long seed, Shape shape) {
    return rng(seed).integers(-4, 6, shape).cast(FLOAT32);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void smallIntegersGiveExactSumsAndGradients(int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    int in = random.nextInt(64, 80);
    int out = random.nextInt(64, 100);
    int[] before = random.ints(2, 0, 3).toArray();
    int[] after = random.ints(2, 0, 5).toArray();
    Tensor images =
        digits(
            seed,
            Shape.of(random.nextInt(2, 6), random.nextInt(9, 30), random.nextInt(10, 30), in));
    Tensor filter = digits(seed + 100, Shape.of(3, 3, in, out));
    BinaryOperator<Tensor> layer = (x, w) -> Nn.conv2d(x, w, ConvOptions.padded(before, after));
    Tensor sums = byDefinition(images, filter, before, after).cast(FLOAT32);
    Tensor other = digits(seed + 200, sums.shape());
    var residual = jit((Tensor x) -> layer.apply(x, filter).add(other).relu());
    // The transformed filter is kept from its second use on.
    for (int call = 0; call < 2; call++) {
      Expect.within(0, sums, layer.apply(images, filter));
      Expect.within(0, sums.add(other).relu(), residual.apply(images));
    }
    List<Tensor> expected =
        gradients((x, w) -> byDefinition(x, w, before, after), images, filter, other);
    List<Tensor> actual = gradients(layer, images, filter, other);
    Expect.within(0, expected.get(0), actual.get(0));
    Expect.within(0, expected.get(1), actual.get(1));
  }

  @Test
  void theErrorIsThatOfADirectSum() {
    Tensor images = rng(0).standardNormal(2, 15, 15, 128).add(3);
    Tensor filter = rng(1).standardNormal(3, 3, 128, 64);
    Tensor error = same(images, filter).sub(sameByDefinition(images, filter)).abs();
    Tensor sizeOfTerms = sameByDefinition(images.abs(), filter.abs());
    assertThat(error.div(sizeOfTerms).max().item()).isLessThan(2 * Math.ulp(1f));
  }

  @Test
  void aHugeCellReachesOnlyItsOwnWindows() {
    Tensor images = digits(0, Shape.of(1, 16, 16, 64));
    Tensor filter = digits(1, Shape.of(3, 3, 64, 64));
    Tensor change = same(images.at("0, 7, 8").set(1e30), filter).ne(same(images, filter));
    assertThat(change.at("0, 6:9, 7:10").set(0).any().item()).isZero();
  }

  @Test
  void aCellUnderATapOfZerosHasNoEffect() {
    Tensor images = rng(0).standardNormal(1, 16, 16, 64);
    Tensor causal = rng(1).standardNormal(3, 3, 64, 64).at("2").set(0);
    Expect.within(
        0,
        same(images, causal).get(":, :9"),
        same(images.at(":, 9:").set(1e6), causal).get(":, :9"));
  }

  @Test
  void anInfinityStaysOne() {
    Tensor images = ones(1, 16, 16, 64).at("0, 7, 8, 0").set(Double.POSITIVE_INFINITY);
    Tensor filter = ones(3, 3, 64, 64);
    Tensor expected = sameByDefinition(images, filter).cast(FLOAT32);
    assertThat(same(images, filter).eq(expected).all().item()).isOne();
    Tensor gradient =
        gradients(WinogradConvolutionTest::same, images, filter, ones(1, 16, 16, 64)).get(1);
    assertThat(gradient.get(":, :, 0").eq(Double.POSITIVE_INFINITY).all().item()).isOne();
    assertThat(gradient.get("1, 1, 1:").eq(256).all().item()).isOne();
  }
}
