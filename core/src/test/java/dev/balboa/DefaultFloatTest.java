package dev.balboa;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.defaultFloat;
import static dev.balboa.Balboa.eye;
import static dev.balboa.Balboa.fromFunction;
import static dev.balboa.Balboa.full;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.linspace;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.setDefaultFloat;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.withDefaultFloat;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.balboa.fft.Fft;
import dev.balboa.nn.BatchStats;
import dev.balboa.nn.Initializers;
import dev.balboa.nn.Nn;
import dev.balboa.testing.Expect;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class DefaultFloatTest {
  private static List<Tensor> factories() {
    Rng random = rng(0);
    Shape shape = Shape.of(3);
    return List.of(
        zeros(2),
        ones(shape),
        full(shape, 0.1),
        eye(2),
        linspace(0, 1, 3),
        arange(0, 1, 0.25),
        fromFunction(shape, i -> i[0]),
        where(tensor(true), 0.1, 0.2),
        arange(2).oneHot(2),
        Fft.fftFreq(4),
        Fft.rfftFreq(4),
        random.random(2),
        random.uniform(1, 2, shape),
        random.standardNormal(2),
        random.normal(1, 2, shape),
        random.truncatedNormal(1, 2, shape),
        Initializers.glorotUniform(random, 2, 2),
        BatchStats.initial(2).mean());
  }

  @Test
  void everyFactoryFollowsIt() {
    assertThat(withDefaultFloat(FLOAT64, DefaultFloatTest::factories))
        .extracting(Tensor::dtype)
        .containsOnly(FLOAT64);
    assertThat(factories()).extracting(Tensor::dtype).containsOnly(FLOAT32);
  }

  @Test
  void valuesKeepTheDigitsOfFloat64() {
    withDefaultFloat(
        FLOAT64,
        () -> {
          assertThat(where(tensor(true, false), 0.1, 0.2).toDoubleArray())
              .containsExactly(0.1, 0.2);
          double high = 1 + 0x1p-50;
          assertThat(rng(1).uniform(1, high, Shape.of(200)).uniqueValues().toDoubleArray())
              .containsExactly(1, 1 + 0x1p-52, 1 + 0x1p-51, 1 + 0x3p-52);
          assertThat(rng(1).truncatedNormal(1, 1, 1, high, Shape.of(200)).sub(1).abs().max().item())
              .isLessThanOrEqualTo(0x1p-50);
        });
  }

  @Test
  void itEndsWithItsBlockAndStaysOnItsThread() {
    DType elsewhere =
        withDefaultFloat(
            FLOAT64,
            () ->
                CompletableFuture.supplyAsync(() -> zeros(1).dtype(), Thread.ofVirtual()::start)
                    .join());
    assertThat(elsewhere).isEqualTo(FLOAT32);
    assertThatThrownBy(() -> withDefaultFloat(FLOAT64, () -> ones(2).add(ones(3))))
        .isInstanceOf(InvalidShapeException.class);
    assertThat(defaultFloat()).isEqualTo(FLOAT32);
    assertThatThrownBy(() -> setDefaultFloat(DType.INT32))
        .hasMessageContaining("float32 or float64");
  }

  @Test
  void aCompiledFunctionHasAPlanForEach() {
    Function<Tensor, Tensor> pick = jit((Tensor x) -> where(x, 0.1, 0.2));
    assertThat(pick.apply(tensor(true)).item()).isEqualTo(0.1f);
    assertThat(withDefaultFloat(FLOAT64, () -> pick.apply(tensor(true))).item()).isEqualTo(0.1);
  }

  @Test
  void aDropoutDropsTheSameElements() {
    Tensor x = ones(100);
    Expect.close(
        Nn.dropout(x, 0.5, rng(2)),
        withDefaultFloat(FLOAT64, () -> Nn.dropout(x, 0.5, rng(2))),
        "dropout");
  }
}
