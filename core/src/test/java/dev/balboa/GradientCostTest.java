package dev.balboa;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.cond;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jacobian;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.linspace;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.onesLike;
import static dev.balboa.Balboa.scan;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.vmap;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.testing.Expect;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Calls whose obvious form takes far more than their result needs. At these sizes that form would
 * ask for ten gigabytes or more, or move hundreds.
 */
@Tag("full")
class GradientCostTest {
  private static final int TRIPS = 5_000;

  private static final long LENGTH = 1 << 24;

  record Total(Tensor i, Tensor sum) {}

  @Test
  void aTallJacobianIsTakenForwards() {
    Tensor times = linspace(0, 1, 1_000_000);
    Tensor slopes = jacobian((Tensor p) -> times.mul(p.get("0")).add(p.get("1")).exp(), zeros(2));
    assertThat(slopes.sub(stack(List.of(times, onesLike(times)), 1)).abs().max().item()).isZero();
  }

  @Test
  void aBroadcastVecdotMakesOnlyItsResult() {
    Tensor rows = ones(1 << 16).broadcastTo(200, 1 << 16);
    Tensor products = rows.expandDims(1).vecdot(rows.expandDims(0));
    assertThat(products.shape()).isEqualTo(Shape.of(200, 200));
    assertThat(products.toFloatArray()).containsOnly(1 << 16);
  }

  @Test
  void aMatrixThatAStackSharesGetsOneGradient() {
    Tensor stack = ones(20_000, 1, 1, 1).broadcastTo(20_000, 1, 1, 500);
    Tensor gradient = grad(w -> stack.matmul(w).sum(), ones(2, 500, 500).get(":, :, :250"));
    assertThat(List.of(gradient.min().item(), gradient.max().item())).containsOnly(20_000.0);
  }

  @Test
  void aLoopThatReadsElementsAddsTheirGradientsInPlace() {
    assertTwiceEachIndex((x, i) -> x.take(i, 0).square());
    assertTwiceEachIndex((x, i) -> x.get(Index.at(i)).square());
    assertTwiceEachIndex(
        (x, i) -> cond(i.gt(0), () -> x.take(i, 0).square(), () -> x.take(i, 0)).mul(i.minimum(1)));
  }

  /** Fills a table with {@code x[i] = k x[i - 1] + 1}, one row of some width at a time. */
  private static Tensor filled(Tensor k, int rows, Function<Tensor, Index> row, boolean adds) {
    return scan(
            (Tensor x, Tensor i) -> {
              Tensor value = x.get(row.apply(i.sub(1))).mul(k).add(1);
              Update update = x.at(row.apply(i));
              return new Scanned<>(adds ? update.add(value) : update.set(value), List.of());
            },
            zeros(FLOAT64, rows, 2),
            arange(1, rows))
        .state()
        .get(-1)
        .mean();
  }

  /** The last row is {@code 1 / (1 - k)}, whose derivatives at a half are 4 and 16. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLoopThatFillsATableSavesOnlyWhatItReads(boolean adds) {
    for (Function<Tensor, Index> row :
        List.<Function<Tensor, Index>>of(Index::at, i -> Index.window(i, 1))) {
      Function<Tensor, Tensor> slope = grad((Tensor k) -> filled(k, 300, row, adds));
      assertThat(jit(slope).plan(tensor(0.5))).doesNotContain("[299, 300, 2]");
      Expect.close(tensor(4.0), jit(slope).apply(tensor(0.5)), "first");
      Expect.close(tensor(16.0), jit(grad(slope)).apply(tensor(0.5)), "second");
      Expect.close(tensor(4.0, 1.0), jit(vmap(slope)).apply(tensor(0.5, 0.0)), "mapped");
    }
  }

  private static void assertTwiceEachIndex(BinaryOperator<Tensor> term) {
    Function<Tensor, Tensor> total =
        x ->
            whileLoop(
                    s -> s.i().lt(TRIPS),
                    s -> new Total(s.i().add(1), s.sum().add(term.apply(x, s.i()))),
                    new Total(tensor(0L), tensor(0f)))
                .sum();
    Tensor x = arange(LENGTH).cast(DType.FLOAT32);
    for (Function<Tensor, Tensor> gradient : List.of(grad(total), jit(grad(total)))) {
      Tensor slopes = gradient.apply(x);
      Expect.close(x.get(":" + TRIPS).mul(2), slopes.get(":" + TRIPS), "read");
      assertThat(slopes.get(TRIPS + ":").countNonzero().item()).isZero();
    }
  }
}
