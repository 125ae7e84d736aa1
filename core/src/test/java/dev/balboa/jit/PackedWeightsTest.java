package dev.balboa.jit;

import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.scan;
import static dev.balboa.DType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.Balboa;
import dev.balboa.Rng;
import dev.balboa.Scanned;
import dev.balboa.Tensor;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A few rows times constant weights, beside the same product in float64. */
class PackedWeightsTest {
  @ParameterizedTest
  @CsvSource({"2, 256, 256", "3, 1021, 67", "7, 17, 4099", "16, 384, 1536", "48, 4096, 17"})
  void giveTheProductInEitherLayoutAndTheSameBitsEachTime(int m, int k, int n) {
    Rng random = rng(m);
    Tensor x = random.standardNormal(k, m).transpose();
    Tensor bias = random.standardNormal(n);
    Tensor residual = random.standardNormal(m, n);
    for (Tensor w : List.of(random.standardNormal(k, n), random.standardNormal(n, k).transpose())) {
      Tensor exact = x.cast(FLOAT64).matmul(w.cast(FLOAT64));
      var layers =
          jit((Tensor rows) ->
              List.of(rows.matmul(w), rows.neg().matmul(w).add(bias).add(residual).relu()));
      assertThat(layers.plan(x)).contains("packed matmul");
      List<Tensor> first = layers.apply(x);
      assertNear(exact, first.getFirst(), k);
      assertNear(exact.neg().add(bias).add(residual).relu(), first.getLast(), k);
      for (int call = 0; call < 2; call++) {
        assertThat(layers.apply(x).getLast().toFloatArray())
            .isEqualTo(first.getLast().toFloatArray());
      }
    }
  }

  @Test
  void aWeightThatIsNotFiniteReachesOnlyItsColumn() {
    Tensor w = rng(0).standardNormal(300, 300).at(5, 70).set(Float.POSITIVE_INFINITY);
    Tensor y = jit((Tensor x) -> x.matmul(w)).apply(Balboa.zeros(2, 3, 300));
    assertThat(y.isNan().sum(0, 1).toLongArray()[70]).isEqualTo(6);
    assertThat(y.isNan().sum().getLong()).isEqualTo(6);
  }

  @Test
  void serveEachStepOfALoop() {
    Tensor w = rng(0).standardNormal(256, 256).div(32);
    Tensor steps = rng(1).standardNormal(5, 3, 256);
    Function<Tensor, Tensor> recurrence =
        xs ->
            scan((Tensor h, Tensor x) -> new Scanned<>(h.matmul(w).add(x).tanh(), h), xs.get(0), xs)
                .state();
    assertNear(recurrence.apply(steps.cast(FLOAT64)), jit(recurrence).apply(steps), 1);
  }

  private static void assertNear(Tensor exact, Tensor actual, int terms) {
    assertThat(actual.sub(exact).abs().max().item()).isLessThan(1e-5 * Math.sqrt(terms));
  }
}
