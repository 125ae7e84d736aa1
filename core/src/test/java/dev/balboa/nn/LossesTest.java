package dev.balboa.nn;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT16;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT64;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.testing.Expect;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class LossesTest {
  private static final double INF = Double.POSITIVE_INFINITY;

  @Test
  void aClassThatIsRuledOutCostsNothing() {
    Tensor logits = tensor(0, -INF, Math.log(3));
    Tensor sure = tensor(1.0, 0, 0);
    List<UnaryOperator<Tensor>> losses =
        List.of(
            x -> Losses.crossEntropy(x, tensor(0)),
            x -> Losses.crossEntropy(x, sure),
            x -> Losses.klDivergence(x.logSoftmax(-1), sure));
    for (UnaryOperator<Tensor> loss : losses) {
      assertEquals(Math.log(4), loss.apply(logits).item(), 1e-15);
      assertArrayEquals(new double[] {-0.75, 0, 0.75}, grad(loss, logits).toDoubleArray(), 1e-15);
    }
    assertEquals(INF, Losses.crossEntropy(logits, tensor(1)).item());
  }

  @Test
  void binaryCrossEntropyHoldsAtZeroAndFarOut() {
    Tensor logits = tensor(0, 50, -1e30, INF, -INF, INF);
    Tensor targets = tensor(true, true, true, true, false, false);
    UnaryOperator<Tensor> losses =
        x -> Losses.binaryCrossEntropyWithLogits(x, targets, Reduction.NONE);
    double[] values = losses.apply(logits).toDoubleArray();
    assertArrayEquals(new double[] {Math.log(2), 0, 1e30, 0, 0, INF}, values, 1e-15);
    assertEquals(Math.exp(-50), values[1], 1e-35);
    assertArrayEquals(
        new double[] {-0.5, 0, -1, 0, 0, 1},
        grad((Tensor x) -> losses.apply(x).sum(), logits).toDoubleArray(),
        1e-15);
  }

  @Test
  void halvesAreSquaredAndSummedInFloat32() {
    Tensor errors = tensor(400f, 0, 0, 0).cast(FLOAT16);
    Expect.exactly(
        Losses.meanSquaredError(errors, zeros(FLOAT16, 4)), FLOAT16, Shape.scalar(), 40_000);
  }

  @Test
  void labelsOutOfRangeAreErrorsInTracesToo() {
    Traced<Tensor, Tensor> loss =
        trace(y -> Losses.crossEntropy(ones(DType.FLOAT64, 2, 3), y), placeholder("y", INT64, -1));
    for (long label : new long[] {-1, 3}) {
      Tensor labels = tensor(0, label);
      assertThatThrownBy(() -> Losses.crossEntropy(ones(2, 3), labels))
          .isInstanceOf(IndexOutOfBoundsException.class)
          .hasMessageContaining("crossEntropy: the label " + label);
      assertThatThrownBy(() -> loss.apply(labels)).isInstanceOf(IndexOutOfBoundsException.class);
    }
  }

  @Test
  void operandsNeverBroadcast() {
    List<BinaryOperator<Tensor>> losses =
        List.of(
            Losses::crossEntropy,
            Losses::binaryCrossEntropyWithLogits,
            Losses::meanSquaredError,
            Losses::meanAbsoluteError,
            Losses::klDivergence,
            (x, t) -> Losses.huber(x, t, 1));
    for (BinaryOperator<Tensor> loss : losses) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> loss.apply(ones(3, 1), ones(3)))
          .withMessageContaining("one shape");
      var traced = trace(t -> loss.apply(ones(3), t), placeholder("t", FLOAT32, -1));
      assertThatIllegalArgumentException().isThrownBy(() -> traced.apply(ones(1)));
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Losses.crossEntropy(ones(3, 2), zeros(INT64, 3, 1)))
        .withMessageContaining("integer labels of [3]");
  }
}
