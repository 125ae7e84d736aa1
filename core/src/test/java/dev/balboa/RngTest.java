package dev.balboa;

import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT64;
import static dev.balboa.testing.Tf.attr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.balboa.testing.Expect;
import dev.balboa.testing.Tf;
import dev.balboa.testing.Values;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tensorflow.Operand;
import org.tensorflow.proto.DataType;

/** The generator's state, and its numbers against TensorFlow's. */
@Tag("kernels")
class RngTest {
  /** Both halves of the key are in use, and a double holds it. */
  private static final long KEY = -0x1234_5678_9abcL;

  @Test
  void stateHoldsTheKeyAndCountsDraws() {
    Rng random = rng(42);
    Expect.exactly(random.state().value(), INT64, Shape.of(2), 42, 0);
    random.random(5);
    random.standardNormal(0);
    Expect.exactly(random.state().value(), INT64, Shape.of(2), 42, 2);
  }

  @Test
  void assigningTheStateRepeatsTheDraws() {
    Rng random = rng(42);
    random.random(3);
    Rng restored = rng(0);
    restored.state().assign(random.state().value());
    Tensor next = random.standardNormal(9);
    assertTrue(next.arrayEqual(restored.standardNormal(9)));
    assertFalse(next.arrayEqual(restored.standardNormal(9)));
  }

  @ParameterizedTest
  @CsvSource({
    "FLOAT32, 0, 1",
    "FLOAT32, 3, 7",
    "FLOAT32, 8589934593, 100003",
    "FLOAT64, 0, 1",
    "FLOAT64, 3, 7",
    "FLOAT64, 8589934593, 100003"
  })
  @Tag("full")
  void drawsAreThoseOfTensorFlow(DType type, long draw, int count) {
    assertArrayEquals(
        tensorFlow("StatelessRandomUniformV2", type, draw, count),
        at(draw).random(type, count).toDoubleArray());
    // TensorFlow rounds the angle, up to 2 pi, to the type, and the radius is up to 5.7.
    assertArrayEquals(
        tensorFlow("StatelessRandomNormalV2", type, draw, count),
        at(draw).standardNormal(type, count).toDoubleArray(),
        type == FLOAT32 ? 3e-6 : 6e-15);
  }

  private static Rng at(long draw) {
    Rng random = rng(0);
    random.state().assign(tensor(KEY, draw));
    return random;
  }

  private static double[] tensorFlow(String op, DType type, long draw, int count) {
    int philox = 1;
    var dtype = attr("dtype", type == FLOAT32 ? DataType.DT_FLOAT : DataType.DT_DOUBLE);
    try (Tf tf = new Tf()) {
      return tf.read(
              tf.op(op, new int[] {count}, unsigned(tf, KEY), unsigned(tf, 0, draw), philox, dtype))
          .data();
    }
  }

  private static Operand<?> unsigned(Tf tf, long... values) {
    return tf.cast(tf.constant(Values.of(tensor(values))), DataType.DT_UINT64);
  }

  @Test
  void aShapeDrawsWhatItsSizesDo() {
    assertThat(rng(1).random(DType.FLOAT64, Shape.of(2, 3)).toDoubleArray())
        .isEqualTo(rng(1).random(DType.FLOAT64, 2, 3).toDoubleArray());
    assertThat(rng(1).standardNormal(DType.FLOAT64, Shape.of(2, 3)).toDoubleArray())
        .isEqualTo(rng(1).standardNormal(DType.FLOAT64, 2, 3).toDoubleArray());
  }
}
