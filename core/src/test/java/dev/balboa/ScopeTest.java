package dev.balboa;

import static dev.balboa.Balboa.full;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.variable;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Scopes behave alike for tensors on the heap and in the native pool. */
@ParameterizedClass
@ValueSource(longs = {4, 50_000})
class ScopeTest {
  @Parameter long size;

  private final List<Tensor> leaked = new ArrayList<>();

  record Pair(Tensor first, Map<String, Tensor> rest) {}

  @Test
  void theResultsTreeSurvivesAndTheRestIsReleased() {
    Pair pair = scope(() -> new Pair(leak(ones(size)).mul(2).get("::2"), Map.of("k", ones(size))));
    overwriteFreedMemory();
    assertThat(pair.first().mean().item() + pair.rest().get("k").mean().item()).isEqualTo(3);
    assertThatIllegalStateException()
        .isThrownBy(leaked.getFirst()::exp)
        .withMessageContainingAll("exp", "keep()");
    assertThatIllegalStateException().isThrownBy(leaked.getFirst()::toFloatArray);
    assertThatIllegalStateException().isThrownBy(leaked.getFirst()::keep);
    assertThat(leaked.getFirst().toString()).endsWith("(released)");
  }

  @Test
  void aResultPassesOnlyToTheEnclosingScope() {
    Tensor outside = ones(size);
    scope(() -> {
      assertThat(leak(scope(() -> ones(size))).mean().item()).isEqualTo(1);
      leak(scope(() -> ones(size).keep()));
      leak(scope(outside, x -> x.get(":")));
    });
    overwriteFreedMemory();
    assertThatIllegalStateException().isThrownBy(leaked.get(0)::sum);
    assertThat(leaked.get(1).add(leaked.get(2)).mean().item()).isEqualTo(2);
  }

  @Test
  void anExceptionEndsTheScope() {
    Runnable failing = () -> leak(ones(size)).get("0, 0");
    assertThatThrownBy(() -> scope(failing)).isInstanceOf(IndexOutOfBoundsException.class);
    assertThatIllegalStateException().isThrownBy(leaked.getFirst()::sum);
    assertThat(ones(size).mean().item()).isEqualTo(1);
  }

  @Test
  void aResultThatIsNoTreeIsRefusedRatherThanReleased() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> scope(() -> List.of(new AtomicReference<>(ones(size)))))
        .withMessageContainingAll("\"0\"", "AtomicReference");
    assertThat(scope(() -> ones(size).toFloatArray())).containsOnly(1);
  }

  @Test
  void variablesGraphsAndTapesKeepWhatTheyHold() {
    Variable variable = variable(zeros(size));
    scope(() -> variable.assignAdd(ones(size)));
    Traced<Tensor, Tensor> traced =
        scope(() -> trace(x -> x.add(ones(size).mul(2)), placeholder("x", FLOAT32)));
    Tensor slope =
        grad(
            x -> {
              Tensor y = scope(() -> x.mul(ones(size).mul(3)).square().mean());
              overwriteFreedMemory();
              return y;
            },
            tensor(1f));
    assertThat(variable.value().mean().item()).isEqualTo(1);
    assertThat(traced.apply(tensor(1f)).mean().item()).isEqualTo(3);
    assertThat(Math.round(slope.item())).isEqualTo(18);
  }

  @Test
  void anotherThreadGetsTheRightValueOrAnException() {
    AtomicReference<Tensor> shared = new AtomicReference<>(ones(size));
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<Set<Double>> seen =
        CompletableFuture.supplyAsync(
            () -> {
              Set<Double> means = new HashSet<>(Set.of(1.0));
              while (!done.get()) {
                means.add(meanOrOne(shared.get()));
              }
              return means;
            },
            Thread::startVirtualThread);
    for (int i = 0; i < 1000; i++) {
      scope(() -> shared.set(ones(size)));
      overwriteFreedMemory();
    }
    done.set(true);
    assertThat(seen.join()).containsExactly(1.0);
    assertThatIllegalStateException().isThrownBy(shared.get()::sum);
  }

  private static double meanOrOne(Tensor tensor) {
    try {
      return tensor.mean().item();
    } catch (IllegalStateException released) {
      return 1;
    }
  }

  private Tensor leak(Tensor tensor) {
    leaked.add(tensor);
    return tensor;
  }

  private void overwriteFreedMemory() {
    scope(() -> IntStream.range(0, 4).forEach(_ -> full(Shape.of(size), Double.NaN)));
  }
}
