package dev.balboa.nn;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT16;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Trees;
import dev.balboa.testing.Expect;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the op table cannot show of norms, attention, dropout and initialisers. */
@Tag("kernels")
class LayersTest {
  @Test
  void normsOfManyRowsWithALargeMeanFollowFloat64() {
    Rng random = rng(0);
    Tensor x = random.normal(1000, 1, Shape.of(1001, 130));
    List<Tensor> narrow = List.of(x, random.random(130), random.random(130));
    BatchStats stats = BatchStats.initial(130);
    List<Function<List<Tensor>, Tensor>> norms =
        List.of(
            p -> Norms.layerNorm(p.get(0), p.get(1), p.get(2)),
            p -> Norms.rmsNorm(p.get(0), p.get(1)),
            p -> Norms.batchNormTraining(p.get(0), p.get(1), p.get(2), stats).output());
    for (Function<List<Tensor>, Tensor> norm : norms) {
      Tensor wide = norm.apply(Trees.map(p -> p.cast(FLOAT64), narrow));
      // A few roundings of the mean. The mean square less the squared mean would be off by 0.1.
      assertEquals(0, norm.apply(narrow).sub(wide).abs().max().item(), 8 * Math.ulp(1000f));
    }
  }

  @Test
  void halvesWhoseSquaresOverflowAreNormalised() {
    Tensor x = tensor(-1000f, 1000f).cast(FLOAT16);
    Tensor one = ones(FLOAT16, 2);
    Expect.exactly(Norms.rmsNorm(x, one), FLOAT16, Shape.of(2), -1, 1);
    Expect.exactly(Norms.layerNorm(x, one, one), FLOAT16, Shape.of(2), 0, 2);
  }

  @Test
  void runningStatisticsPassNoGradient() {
    Tensor slope =
        grad(
            (Tensor x) ->
                Norms.batchNormTraining(x, ones(1), ones(1), BatchStats.initial(1))
                    .stats()
                    .mean()
                    .sum(),
            ones(2, 1));
    Expect.exactly(slope, FLOAT32, Shape.of(2, 1), 0, 0);
  }

  @Test
  void aQueryThatSeesNoKeyGivesZerosAndNoGradient() {
    Rng random = rng(1);
    List<Tensor> inputs = List.of(random.random(2, 3), random.random(2, 3), random.random(2, 3));
    Tensor visible = tensor(new boolean[][] {{false, false}, {true, false}});
    AttentionOptions plain = AttentionOptions.defaults();
    Tensor additive = where(visible, 0, Double.NEGATIVE_INFINITY);
    for (AttentionOptions options :
        List.of(plain.mask(visible), plain.mask(additive), plain.causal(-1))) {
      Function<List<Tensor>, Tensor> attend =
          p -> Nn.attention(p.get(0), p.get(1), p.get(2), options);
      assertTrue(attend.apply(inputs).get("0").arrayEqual(zeros(3)));
      assertTrue(attend.apply(inputs).get("1").arrayEqual(inputs.get(2).get("0")));
      List<Tensor> slopes = grad(p -> attend.apply(p).sum(), inputs);
      assertTrue(slopes.get(0).arrayEqual(zeros(2, 3)));
      assertTrue(slopes.get(1).arrayEqual(zeros(2, 3)));
      Expect.exactly(slopes.get(2), FLOAT32, Shape.of(2, 3), 1, 1, 1, 0, 0, 0);
    }
  }

  @Test
  void dropoutKeepsTheMeanAndItsGradientFollowsTheMask() {
    Tensor x = ones(100_000);
    Tensor dropped = Nn.dropout(x, 0.2, rng(2));
    assertEquals(1.25, dropped.max().item());
    assertEquals(0.2, dropped.eq(0).mean().item(), 4 * Math.sqrt(0.2 * 0.8 / 1e5));
    assertTrue(grad((Tensor y) -> Nn.dropout(y, 0.2, rng(2)).sum(), x).arrayEqual(dropped));
    assertTrue(Nn.dropout(x, 0, rng(2)).arrayEqual(x));
    assertTrue(Nn.dropout(x, 1, rng(2)).arrayEqual(zeros(100_000)));
  }

  @Test
  void initialisersHaveTheirVariances() {
    Rng random = rng(3);
    long[] sizes = {3, 5, 40, 100};
    double in = 600;
    double out = 1500;
    assertSpread(Initializers.glorotUniform(random, sizes), 2 / (in + out), 1.8);
    assertSpread(Initializers.glorotNormal(random, sizes), 2 / (in + out), 3);
    assertSpread(Initializers.heUniform(random, sizes), 2 / in, 1.8);
    assertSpread(Initializers.heNormal(random, sizes), 2 / in, 3);
    assertSpread(Initializers.lecunUniform(random, sizes), 1 / in, 1.8);
    assertSpread(Initializers.lecunNormal(random, sizes), 1 / in, 3);
  }

  @Test
  void badOperandsAreRefusedUnderTheLayersName() {
    Tensor x = ones(2, 3);
    Tensor heads = ones(3, 2, 4);
    refused("linear: the input", () -> Nn.linear(x, x, ones(3)));
    refused("linear: the bias", () -> Nn.linear(x, ones(3, 2), ones(2, 1)));
    refused("embedding: each id", () -> Nn.embedding(ones(1), x));
    refused("dropout: the rate", () -> Nn.dropout(x, 1.5, rng(0)));
    refused("layerNorm: the scale", () -> Norms.layerNorm(x, ones(2), ones(3)));
    refused("rmsNorm: the epsilon", () -> Norms.rmsNorm(x, ones(3), -1));
    refused(
        "batchNorm: the mean", () -> Norms.batchNorm(x, ones(3), ones(3), BatchStats.initial(1)));
    refused(
        "fewer than two",
        () -> Norms.batchNormTraining(ones(1, 3), ones(3), ones(3), BatchStats.initial(3)));
    refused("multiple", () -> Nn.attention(heads, ones(2, 2, 4), ones(2, 2, 4)));
    refused(
        "attention: the mask",
        () -> Nn.attention(x, x, x, AttentionOptions.defaults().mask(ones(2, 2, 2))));
    refused("neither bool nor float", () -> AttentionOptions.defaults().mask(tensor(1, 0)));
    refused("heNormal", () -> Initializers.heNormal(rng(0), 5));
    assertThatThrownBy(() -> Nn.embedding(tensor(-1), x))
        .isInstanceOf(IndexOutOfBoundsException.class)
        .hasMessageContaining("embedding: the id -1");
  }

  /** The fourth moment tells a uniform distribution, at 1.8, from a normal one, at 3. */
  private static void assertSpread(Tensor weights, double variance, double kurtosis) {
    Tensor squares = weights.square().div(variance);
    assertEquals(1, squares.mean().item(), 0.025);
    assertEquals(kurtosis, squares.square().mean().item(), 0.2);
  }

  private static void refused(String words, Runnable call) {
    assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(words);
  }

  @Test
  void layerNormIgnoresALargeMean() {
    for (int length : new int[] {7, 768, 20_000}) {
      Tensor constant = ones(2, length).mul(1234.567);
      assertEquals(
          0, Norms.layerNorm(constant, ones(length), zeros(length)).abs().max().item(), 1e-5);

      // Sixteenths can be added to a million exactly.
      Tensor x = rng(1).integers(-16, 16, Shape.of(2, length)).div(16).cast(FLOAT32);
      Expect.close(
          Norms.layerNorm(x, ones(length), zeros(length)),
          Norms.layerNorm(x.add(1e6), ones(length), zeros(length)),
          "rows of " + length);
    }
  }
}
