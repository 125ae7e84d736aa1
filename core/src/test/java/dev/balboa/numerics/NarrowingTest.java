package dev.balboa.numerics;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.linspace;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.BFLOAT16;
import static dev.balboa.DType.FLOAT16;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT8;
import static dev.balboa.DType.UINT32;
import static dev.balboa.DType.UINT8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.metrics.Metrics;
import dev.balboa.metrics.Predictions;
import dev.balboa.nn.Images;
import dev.balboa.testing.Expect;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** An operand keeps its digits on its way into an op, or is refused. */
class NarrowingTest {
  static Stream<Case> cases() {
    Tensor times = tensor(1_700_000_001, 1_700_000_050);
    Tensor half = tensor(49_152f).cast(FLOAT16);
    return Stream.of(
        new Case("less a double", times, x -> x.sub(1.7e9), 1, 50),
        new Case("less a float tensor", times, x -> x.sub(tensor(1.7e9f)), 1, 50),
        new Case("above a float tensor", times, x -> x.gt(tensor(1.7e9f)), 1, 1),
        new Case("mean", times, x -> x.mean().sub(1.7e9), 25.5),
        new Case("std", times.cast(UINT32), Tensor::std, 24.5),
        new Case("quotient", times, x -> x.div(2).diff(), 24.5),
        new Case("over a large number", half, x -> x.div(98_304), 0.5),
        new Case("times a small number", half, x -> x.mul(1e-8), 4.9152e-4),
        new Case("below a large number", half, x -> x.lt(49_153), 1),
        new Case("less an odd number", tensor(256f).cast(BFLOAT16), x -> x.sub(257), -1),
        new Case("times a tiny number", tensor(1e30f), x -> x.mul(1e-50), 1e-20),
        new Case("equal to an odd long", tensor(0x1p24f), x -> x.eq((1L << 24) + 1), 0));
  }

  @ParameterizedTest
  @MethodSource("cases")
  @Tag("full")
  void isRight(Case narrow) {
    narrow.check();
    narrow.checkExported();
  }

  @Test
  void anUpdateRefusesAnIntegerThatDoesNotFit() {
    assertRefused(() -> zeros(INT32, 1).at("0").add(tensor(5_000_000_000L)), "int32");
    assertRefused(() -> zeros(UINT8, 2).at(":").set(tensor(1, -1)), "uint8");
    Expect.exactly(zeros(INT8, 2).at(":").set(tensor(-128L, 127L)), INT8, Shape.of(2), -128, 127);
  }

  @Test
  void aRangeRefusesToRepeatValues() {
    assertRefused(() -> arange(1.7e9, 1.7e9 + 3, 1.0), "float32");
    assertRefused(() -> arange(FLOAT16, 0, 3000, 1), "float16");
    assertRefused(() -> linspace(1e8, 1e8 + 10, 11), "float32");
    Expect.exactly(arange(FLOAT64, 1.7e9, 1.7e9 + 3, 1.0).diff(), FLOAT64, Shape.of(2), 1, 1);
    Expect.exactly(linspace(2, 2, 3), FLOAT32, Shape.of(3), 2, 2, 2);
  }

  @Test
  void aUniformDrawIsNotRoundedUpToItsBound() {
    Tensor draws = rng(5).uniform(1e6, 1e6 + 1, Shape.of(1000));
    assertThat(draws.min().item()).isGreaterThanOrEqualTo(1e6);
    assertThat(draws.max().item()).isLessThan(1e6 + 1);
  }

  @Test
  void accuracyComparesValuesAsTheyAre() {
    assertRefused(() -> accuracy(tensor(0.9f, 0.1f), tensor(1, 0)), "argmax");
    assertRefused(() -> accuracy(tensor(0.9f, 0.1f), tensor(true, false)), "gt(0.5)");
    assertThat(accuracy(tensor(2, 1), tensor(true, true))).isEqualTo(0.5);
    assertThat(accuracy(tensor(257L, 1L), tensor(1, 1).cast(UINT8))).isEqualTo(0.5);
  }

  @Test
  void suppressionTellsFloat64BoxesAndScoresApart() {
    Tensor boxes = tensor(new double[][] {{0, 0, 1, 1}, {0, 0, 1, 1}, {2, 2, 3, 3}}).add(1e9);
    Tensor scores = tensor(0.5, 0.5 + 1e-12, 0.25);
    assertThat(Images.nonMaxSuppression(boxes, scores, 3, 0.5).toLongArray()).containsExactly(1, 2);
  }

  private static double accuracy(Tensor predictions, Tensor targets) {
    return Metrics.accuracy().compute(new Predictions(predictions, targets)).item();
  }

  private static void assertRefused(ThrowingCallable call, String phrase) {
    assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(phrase);
  }
}
