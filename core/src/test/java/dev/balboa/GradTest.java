package dev.balboa;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.gradWithAux;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.valueAndGrad;
import static dev.balboa.Balboa.variable;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT16;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.testing.Expect.exactly;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What {@code grad} promises beyond each op's own rule. */
class GradTest {
  private record Model(
      Tensor w,
      List<Optional<Tensor>> extras,
      Map<String, Tensor[]> named,
      int steps,
      String name) {}

  @Test
  void nestsToAnyOrder() {
    double t = Math.tanh(0.5);
    assertThat(grad(grad(grad((Tensor x) -> x.tanh()))).apply(tensor(0.5)).item())
        .isCloseTo((1 - t * t) * (6 * t * t - 2), within(1e-14));
  }

  @Test
  void anInnerGradientDoesNotConfuseAnOuterVariableWithItsOwn() {
    assertThat(grad(x -> x.mul(grad(y -> x.add(y), x)), tensor(5f)).item()).isEqualTo(1);
    assertThat(grad(x -> x.mul(grad(y -> x.mul(y), tensor(2f))), tensor(5f)).item()).isEqualTo(10);
  }

  @Test
  void aTreeGetsATreeOfGradientsInItsOwnTypes() {
    Tensor shared = tensor(2.0, 3.0);
    Model model =
        new Model(
            shared,
            List.of(Optional.of(ones(FLOAT16)), Optional.empty()),
            Map.of("b", new Tensor[] {shared}, "a", new Tensor[] {ones(3)}),
            7,
            "m");
    Model g =
        grad(
            m ->
                m.w()
                    .square()
                    .add(m.named().get("b")[0])
                    .mul(m.extras().getFirst().orElseThrow())
                    .sum(),
            model);
    exactly(g.w(), FLOAT64, Shape.of(2), 4, 6);
    exactly(g.extras().getFirst().orElseThrow(), FLOAT16, Shape.scalar(), 18);
    exactly(g.named().get("b")[0], FLOAT64, Shape.of(2), 1, 1);
    exactly(g.named().get("a")[0], FLOAT32, Shape.of(3), 0, 0, 0);
    assertThat(g.steps() + g.name()).isEqualTo("7m");
    assertThat(Trees.paths(g)).containsExactly("w", "extras/0/value", "named/a/0", "named/b/0");
  }

  @Test
  void theValueAndFurtherResultsComeFromOneRun() {
    var result =
        gradWithAux(x -> new WithAux<>(x.square().sum(), List.of(x.neg())), tensor(1f, 2f));
    assertThat(result.value().item()).isEqualTo(5);
    assertThat(result.grad().toFloatArray()).containsExactly(2, 4);
    assertThat(result.aux().getFirst().abs().toFloatArray()).containsExactly(1, 2);
    assertThat(
            valueAndGrad((Tensor x) -> x.item() > 0 ? x.mul(stopGradient(x)) : x)
                .apply(tensor(3f))
                .grad()
                .item())
        .isEqualTo(3);
  }

  @Test
  void tiesShareTheGradientAndZerosDoNotSpoilAProducts() {
    assertThat(grad((Tensor x) -> x.max(), tensor(1f, 2f, 2f)).toFloatArray())
        .containsExactly(0, 0.5f, 0.5f);
    assertThat(grad(x -> x.maximum(x), tensor(1f)).item()).isEqualTo(1);
    assertThat(grad((Tensor x) -> x.prod(), tensor(2f, 0f, 3f)).toFloatArray())
        .containsExactly(0, 6, 0);
    assertThat(grad(x -> x.cumulativeProd().sum(), tensor(2f, 0f, 3f)).toFloatArray())
        .containsExactly(1, 8, 0);
    assertThat(
            grad(x -> grad((Tensor y) -> y.prod(), x).get("0"), tensor(0f, 0f, 3f)).toFloatArray())
        .containsExactly(0, 3, 0);
    assertThat(grad(x -> x.pow(0).add(x.pow(1)), tensor(0f)).item()).isEqualTo(1);
  }

  @Test
  void aLoopOverRowsNeedsNoWholeGradientForEachRow() {
    // A whole gradient for each of these rows would be 400 GB of additions.
    Tensor g = grad((Tensor x) -> stack(x.unstack(0), 0).sum(), ones(50_000, 40));
    assertThat(List.of(g.min().item(), g.max().item())).containsOnly(1.0);
  }

  @Test
  void whatWouldPassForAGradientIsRefusedByItsPath() {
    record Scaled(Tensor w, double rate) {}
    assertThatIllegalArgumentException()
        .isThrownBy(() -> grad(Scaled::w, new Scaled(ones(), 0.1)))
        .withMessageContaining("\"rate\"");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> grad(x -> x.getFirst().mean(), List.of(arange(2))))
        .withMessageContainingAll("int64", "\"0\"");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> grad(x -> x, ones(2)))
        .withMessageContaining("scalar");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Trees.map(Tensor::add, List.of(ones()), List.of()))
        .withMessageContaining("a list of 0");
  }

  @Test
  void itsTensorsBelongToItsThreadAndItsRun() {
    assertThatThrownBy(() ->
            grad(
                x -> CompletableFuture.supplyAsync(x::exp, Thread::startVirtualThread).join(),
                ones()))
        .hasCauseInstanceOf(IllegalStateException.class)
        .hasMessageContaining("another thread");
    List<Tensor> leaked = new ArrayList<>();
    grad(x -> leaked.add(x) ? x : x.neg(), ones());
    assertThatIllegalStateException()
        .isThrownBy(leaked.getFirst()::exp)
        .withMessageContaining("ended");
  }

  @Test
  void anAssignmentStoresThePlainValue() {
    Variable last = variable(zeros());
    Tensor slope =
        grad(
            x -> {
              last.assign(x.mul(2));
              return x.mul(last.value());
            },
            tensor(3f));
    assertThat(slope.item()).isEqualTo(6);
    assertThat(last.value().item()).isEqualTo(6);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> last.assign(ones(2)))
        .withMessageContaining("[2]");
  }

  @Test
  void updatesOfAVariableAreAtomic() {
    Variable count = variable(tensor(0L));
    IntStream.range(0, 2000).parallel().forEach(_ -> count.assignAdd(tensor(1L)));
    assertThat(count.value().item()).isEqualTo(2000);
  }

  @Test
  void theBackwardPassReleasesItsTemporariesAsItGoes() {
    List<Tensor> seen = new ArrayList<>();
    List<String> firstLater = new ArrayList<>();
    Function<Tensor, Tensor> twice =
        Balboa.customGradient(
            (Tensor x) -> x.mul(2),
            (_, _, upstream) -> {
              seen.add(upstream.mul(2));
              firstLater.add(seen.getFirst().toString());
              return seen.getLast();
            });
    Function<Tensor, Tensor> eight = twice.andThen(twice).andThen(twice);
    Tensor gradient = grad(eight.andThen(Tensor::sum), Balboa.ones(1 << 18));
    assertThat(firstLater.getLast()).endsWith("(released)");
    assertThat(List.of(gradient.min().item(), gradient.max().item())).containsOnly(8.0);
  }

  record Held(Variable weights) {}

  @Test
  void aVariableAmongTheParametersIsRefused() {
    Held held = new Held(Balboa.variable(tensor(3f, 4f)));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> grad((Held h) -> h.weights().value().square().sum(), held))
        .withMessageContainingAll("weights", "Variable");
  }
}
