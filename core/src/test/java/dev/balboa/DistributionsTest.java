package dev.balboa;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Rng.Replacement.WITH;
import static dev.balboa.Rng.Replacement.WITHOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.balboa.internal.cpu.random.Distribution;
import dev.balboa.internal.ops.random.RandomDraw;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Seeded draws against their mathematics, each within four standard errors. */
@Tag("full")
class DistributionsTest {
  private static final int COUNT = 40_000;
  private static final Shape MANY = Shape.of(COUNT);
  private static final double INF = Double.POSITIVE_INFINITY;

  private final Rng random = rng(7);

  @Test
  void normalsFollowTheirDistribution() {
    Tensor x = random.normal(3, 2, MANY);
    assertShare(0.5, x.lt(3));
    assertShare(0.8413447, x.lt(5));
    assertShare(0.0227501, x.lt(-1));
    assertShare(0.25, x.get("::2").lt(3).logicalAnd(x.get("1::2").lt(3)));
  }

  @Test
  void truncatedNormalsFollowTheirDistribution() {
    Tensor x = random.truncatedNormal(3, 2, MANY);
    assertShare(1, x.ge(-1).logicalAnd(x.le(7)));
    assertShare((0.8413447 - 0.0227501) / (1 - 2 * 0.0227501), x.lt(5));
    // The normal distribution has 2.866516e-7 beyond 5, and 9.964426e-8 beyond 5.2.
    Tensor tail = random.truncatedNormal(0, 1, 5, INF, MANY);
    assertShare(1, tail.ge(5).logicalAnd(tail.isFinite()));
    assertShare(9.964426e-8 / 2.866516e-7, tail.gt(5.2));
  }

  @Test
  void integersAreEvenInSmallAndHugeRanges() {
    assertShares(random.integers(-2, 3, MANY).add(2), 0.2, 0.2, 0.2, 0.2, 0.2);
    // A remainder of 64 bits would fill the first third twice as often, and a product would favour
    // one residue.
    Tensor huge = random.integers(Long.MIN_VALUE, 1L << 62, MANY);
    assertShare(1, huge.lt(1L << 62));
    assertShare(1 / 3.0, huge.lt(-(1L << 62)));
    assertShares(huge.remainder(3), 1 / 3.0, 1 / 3.0, 1 / 3.0);
    assertShare(1, random.integers(9, 10, MANY).eq(9));
  }

  @Test
  void integersAreTheSpanTimesARandomFraction() {
    for (long span : new long[] {10, (1L << 32) - 1, 1L << 32, 0x1234_5678_9abc_def1L, -1}) {
      int count = span >>> 32 == 0 ? 3 : 4;
      int[] words =
          new RandomDraw(Distribution.BITS, DType.INT32)
              .call(tensor(7L, 0L), tensor(count, 50L))
              .toIntArray();
      long[] drawn =
          rng(7).integers(Long.MIN_VALUE, Long.MIN_VALUE + span, Shape.of(50)).toLongArray();
      for (int i = 0; i < drawn.length; i++) {
        BigInteger fraction = BigInteger.ZERO;
        for (int word = count - 1; word >= 0; word--) {
          fraction =
              fraction
                  .shiftLeft(32)
                  .add(BigInteger.valueOf(Integer.toUnsignedLong(words[word * 50 + i])));
        }
        BigInteger product = fraction.multiply(new BigInteger(Long.toUnsignedString(span)));
        assertEquals(Long.MIN_VALUE + product.shiftRight(32 * count).longValue(), drawn[i]);
      }
    }
  }

  @Test
  void bernoulliFollowsItsProbabilities() {
    assertShare(0.3, random.bernoulli(0.3, MANY));
    Tensor drawn = random.bernoulli(tensor(0f, 0.9f, 1f).broadcastTo(COUNT, 3));
    assertShare(0, drawn.get(":, 0"));
    assertShare(0.9, drawn.get(":, 1"));
    assertShare(1, drawn.get(":, 2"));
  }

  @Test
  void categoricalFollowsTheSoftmaxOfEachRow() {
    Tensor logits = tensor(new double[][] {{0, -INF, Math.log(3)}, {1e30, 1e30, 0}});
    Tensor drawn = random.categorical(logits.broadcastTo(COUNT, 2, 3));
    assertShares(drawn.get(":, 0"), 0.25, 0, 0.75);
    assertShares(drawn.get(":, 1"), 0.5, 0.5, 0);
  }

  @Test
  void everyPermutationIsAsLikely() {
    long[] orders = LongStream.range(0, 3000).map(_ -> code(random.permutation(3), 3)).toArray();
    for (long order : new long[] {1, 2, 3, 5, 6, 7}) {
      assertShare(1 / 6.0, tensor(orders).eq(order));
    }
    assertTrue(random.permutation(1000).sort(0).arrayEqual(arange(1000)));
    assertEquals(Shape.of(0), random.permutation(0).shape());
    Tensor rows = arange(12).reshape(6, 2);
    assertTrue(rng(1).permutation(rows).arrayEqual(rows.take(rng(1).permutation(6), 0)));
  }

  @Test
  void choiceWithReplacementFollowsItsWeights() {
    assertShares(random.choice(4, MANY), 0.25, 0.25, 0.25, 0.25);
    assertShares(random.choice(5, MANY, WITH, tensor(0, 1, 0, 3, 0)), 0, 0.25, 0, 0.75, 0);
    assertEquals(Shape.of(4, 5, 2), random.choice(arange(6).reshape(3, 2), Shape.of(4, 5)).shape());
    assertEquals(Shape.of(0), random.choice(0, Shape.of(0)).shape());
  }

  @Test
  void choiceWithoutReplacementNeverRepeats() {
    for (long count : new long[] {2000, 20_000, Long.MAX_VALUE}) {
      Tensor picks = random.choice(count, Shape.of(2000), WITHOUT);
      assertEquals(2000, LongStream.of(picks.toLongArray()).distinct().count());
      assertShare(1, picks.ge(0).logicalAnd(picks.lt(count)));
      assertShare(0.25, picks.get(":1000").lt(count / 4));
    }
  }

  @Test
  void weightedChoiceWithoutReplacementDrawsFromWhatIsLeft() {
    Tensor weights = tensor(0.5, 0.3, 0.2, 0);
    Tensor pairs =
        tensor(
            LongStream.range(0, 3000)
                .map(_ -> code(random.choice(4, Shape.of(2), WITHOUT, weights), 4))
                .toArray());
    double[] p = weights.toDoubleArray();
    for (int pair = 0; pair < 16; pair++) {
      int first = pair / 4;
      int second = pair % 4;
      assertShare(first == second ? 0 : p[first] * p[second] / (1 - p[first]), pairs.eq(pair));
    }
  }

  @Test
  void badArgumentsAreRefusedAndUseNoDraw() {
    refused("integers: low", () -> random.integers(3, 3, MANY));
    refused("bernoulli", () -> random.bernoulli(Double.NaN, MANY));
    refused("bernoulli", () -> random.bernoulli(tensor(0.5, 1.5)));
    refused("finite logit", () -> random.categorical(tensor(-INF, -INF)));
    refused("finite logit", () -> random.categorical(tensor(0, Double.NaN)));
    refused("last axis", () -> random.categorical(tensor(1f)));
    refused("6 deviations", () -> random.truncatedNormal(0, 1, 7, 8, MANY));
    refused("deviation", () -> random.truncatedNormal(0, -1, MANY));
    refused("permutation", () -> random.permutation(-1));
    refused("cannot pick 4 from 3", () -> random.choice(3, Shape.of(4), WITHOUT));
    refused("at least 2", () -> random.choice(2, Shape.of(2), WITHOUT, tensor(1, 0)));
    refused("0 or more", () -> random.choice(2, MANY, WITH, tensor(2, -1)));
    refused("each of the 3", () -> random.choice(3, MANY, WITH, tensor(1, 1)));
    assertTrue(random.state().value().arrayEqual(tensor(7L, 0L)));
  }

  @Test
  void threadsAndVectorWidthsChangeNothing() throws Exception {
    String vectors = "--add-modules=jdk.incubator.vector";
    assertThat(inAnotherJvm("-Dbalboa.threads=1")).contains(Digest.of());
    assertThat(inAnotherJvm("-Dbalboa.threads=5", vectors, "-XX:MaxVectorSize=16"))
        .contains(Digest.of());
  }

  /** Prints a hash of each kind of draw, at sizes that threads share. */
  static final class Digest {
    private Digest() {}

    static void main() {
      System.out.println(of());
    }

    static String of() {
      Rng random = rng(11);
      Shape shape = Shape.of(50_003);
      Tensor weights = random.random(DType.FLOAT64, 50_003);
      return Stream.of(
              weights,
              random.random(shape),
              random.standardNormal(shape),
              random.standardNormal(DType.FLOAT64, 50_003),
              random.truncatedNormal(0, 1, shape),
              random.integers(-5, 1L << 40, shape),
              random.bernoulli(weights),
              random.categorical(random.standardNormal(500, 100)),
              random.permutation(50_003),
              random.choice(50_003, shape, WITH, weights),
              random.choice(50_003, Shape.of(999), WITHOUT, weights))
          .map(drawn -> Arrays.hashCode(drawn.toDoubleArray()))
          .toList()
          .toString();
    }
  }

  private static String inAnotherJvm(String... flags) throws IOException {
    List<String> command = new ArrayList<>(List.of(flags));
    command.addFirst(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Digest.class.getName()));
    try (var output = new ProcessBuilder(command).redirectErrorStream(true).start().inputReader()) {
      return output.readAllAsString();
    }
  }

  /** Numbers the first two of some picks. */
  private static long code(Tensor picks, int base) {
    long[] values = picks.toLongArray();
    return values[0] * base + values[1];
  }

  private static void assertShares(Tensor drawn, double... chances) {
    for (int value = 0; value < chances.length; value++) {
      assertShare(chances[value], drawn.eq(value));
    }
  }

  private static void assertShare(double chance, Tensor hits) {
    double count = (double) hits.size(0);
    assertEquals(chance, hits.sum().item() / count, 4 * Math.sqrt(chance * (1 - chance) / count));
  }

  private static void refused(String words, Runnable call) {
    assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(words);
  }
}
