package dev.balboa.jit;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.scan;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.jit.Scans.states;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.balboa.Scanned;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.testing.Expect;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Products that {@code jit} takes out of a {@code scan}. */
class LoopFissionTest {
  private static final int WIDTH = 64;
  private static final Tensor XS = rng(0).standardNormal(FLOAT64, 7, 3, WIDTH);
  private static final Tensor W = rng(1).standardNormal(FLOAT64, WIDTH, WIDTH).div(8);
  private static final Tensor U = rng(2).standardNormal(FLOAT64, WIDTH, WIDTH).div(8);

  private static long productsInLoops(String plan) {
    return plan.lines().filter(line -> line.startsWith("     ") && line.contains("matmul")).count();
  }

  @Test
  void productsOfTheRowsComeBeforeTheLoop() {
    var compiled =
        jit((Tensor xs) ->
            states((s, x) -> s.add(x.matmul(W).tanh().matmul(U)), zeros(FLOAT64, 3, WIDTH), xs));

    assertThat(productsInLoops(compiled.plan(XS))).isZero();
    Expect.within(1e-12, XS.matmul(W).tanh().matmul(U).cumulativeSum(0), compiled.apply(XS));
  }

  @Test
  void theWeightsMayBeOnTheLeftOfVectorsThatAreLookedUp() {
    Tensor ids = rng(3).integers(0, WIDTH, Shape.of(9));
    var compiled =
        jit((Tensor rows) ->
            states((s, id) -> s.add(W.matmul(U.take(id, 0))), zeros(FLOAT64, WIDTH), rows));

    assertThat(productsInLoops(compiled.plan(ids))).isZero();
    Expect.within(
        1e-12, U.take(ids, 0).matmul(W.transpose()).cumulativeSum(0), compiled.apply(ids));
    assertThatThrownBy(() -> compiled.apply(ids.at("5").set(WIDTH)))
        .hasMessageContaining("out of range");
  }

  @Test
  void aSumOfProductsComesAfterTheLoopUnlessItsPartsAreRead() {
    Function<Tensor, Scanned<Tensor, List<Tensor>>> total =
        xs ->
            scan(
                (Tensor s, Tensor x) ->
                    new Scanned<>(x.transpose().matmul(x).add(s), List.<Tensor>of()),
                W,
                xs);
    Function<Tensor, Tensor> parts = xs -> states((s, x) -> x.transpose().matmul(x).add(s), W, xs);
    Tensor expected = XS.swapAxes(1, 2).matmul(XS).cumulativeSum(0).add(W);

    assertThat(productsInLoops(jit(total).plan(XS))).isZero();
    Expect.within(1e-12, expected.get("-1"), jit(total).apply(XS).state());
    Expect.within(1e-12, expected, jit(parts).apply(XS));
  }

  @Test
  void aRecurrentNetworkKeepsOnlyTheProductsOfItsState() {
    Function<List<Tensor>, List<Tensor>> gradient =
        grad((List<Tensor> p) ->
            states(
                    (h, x) -> x.matmul(p.get(0)).add(h.matmul(p.get(1))).tanh(),
                    XS.get("0"),
                    p.get(2))
                .square()
                .sum());
    List<Tensor> point = List.of(W, U, XS);
    var compiled = jit(gradient);

    // The state goes forward through U, its gradient back through U, and that of a row through W.
    assertThat(productsInLoops(compiled.plan(point))).isEqualTo(3);
    for (int i = 0; i < point.size(); i++) {
      Expect.within(1e-10, gradient.apply(point).get(i), compiled.apply(point).get(i));
    }
  }

  @Test
  void aMaskedRowOfNanLeavesTheGradientFinite() {
    Tensor xs = XS.at("2").set(Double.NaN);
    BinaryOperator<Tensor> loss =
        (w, rows) ->
            scan(
                    (Tensor s, Tensor x) ->
                        new Scanned<>(s.add(where(x.isNan(), 0, x.matmul(w)).sum()), List.of()),
                    tensor(0.0),
                    rows)
                .state();
    Tensor expected = XS.at("2").set(0).sum(0, 1).expandDims(1).broadcastTo(W.shape());

    Expect.within(
        1e-12, expected, jit((Tensor rows) -> grad(w -> loss.apply(w, rows), W)).apply(xs));
  }
}
