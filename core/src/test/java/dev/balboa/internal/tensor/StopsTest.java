package dev.balboa.internal.tensor;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.scan;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.variable;
import static dev.balboa.Balboa.vmap;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.DType.FLOAT32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import dev.balboa.Scanned;
import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.internal.storage.Scope;
import dev.balboa.internal.transform.state.VariableHolders;
import dev.balboa.internal.transform.trace.Recorder;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class StopsTest {
  /** Work that would not end, and the method whose frame shows that it has got going. */
  record Endless(String frame, Function<Tensor, Tensor> work) {}

  static List<Named<Endless>> endless() {
    return List.of(
        named("eager", new Endless("WhileLoops.run", StopsTest::loop)),
        named("eager scan", new Endless("Scan.run", StopsTest::longScan)),
        named("grad", new Endless("WhileLoops.run", grad((Tensor x) -> loop(x).sum()))),
        named("vmap", new Endless("LoopRun.iterate", vmap(StopsTest::loop))),
        named("recorded", new Endless("LoopRun.iterate", x -> recorded(StopsTest::loop, x))),
        named(
            "recorded scan", new Endless("LoopRun.iterate", x -> recorded(StopsTest::longScan, x))),
        named("jit", new Endless("LoopStep.run", jit(StopsTest::loop))),
        named("jit scan", new Endless("LoopStep.run", jit(StopsTest::longScan))),
        named("while tracing", new Endless("StopsTest.javaLoop", jit(StopsTest::javaLoop))));
  }

  @ParameterizedTest
  @MethodSource("endless")
  void leavesNothingOpen(Endless endless) {
    stopAt(endless.frame(), () -> scope(() -> endless.work().apply(ones(4))));

    assertThat(Scope.current()).isNull();
    assertThat(Recorder.isOpen()).isFalse();
    assertThat(Transform.floor()).isNull();
    assertThat(VariableHolders.isOutermost()).isTrue();
    assertThat(ones(4).sum().item()).isEqualTo(4);
  }

  @Test
  void aStoppedPlanLeavesVariablesAsTheyWere() {
    Variable weights = variable(ones(1 << 14));
    Function<Tensor, Tensor> step =
        jit(x -> {
          weights.assign(loop(weights.value().add(x)));
          return x;
        });

    stopAt("LoopStep.iterate", () -> assertThat(step.apply(ones(1))).isNull());

    assertThat(weights.value().toFloatArray()).containsOnly(1);
  }

  private static void stopAt(String frame, Runnable work) {
    Thread worker = Thread.currentThread();
    Thread.ofPlatform()
        .daemon()
        .start(() -> {
          while (worker.isAlive()
              && !Arrays.toString(worker.getStackTrace()).contains(frame + "(")) {
            Thread.onSpinWait();
          }
          Stops.wanted = worker;
        });
    assertThatThrownBy(work::run).isInstanceOf(Stops.Stopped.class);
  }

  private static Tensor loop(Tensor x) {
    return whileLoop(s -> s.sum().gt(0), s -> s.add(1), x);
  }

  private static Tensor longScan(Tensor x) {
    Tensor rows = arange(1).broadcastTo(1L << 40);
    return scan((Tensor s, Tensor _) -> new Scanned<>(s.add(1), true), x, rows).state();
  }

  private static Tensor javaLoop(Tensor x) {
    Tensor sum = x;
    while (sum.rank() == 1) {
      sum = sum.add(1);
    }
    return sum;
  }

  private static Tensor recorded(Function<Tensor, Tensor> function, Tensor x) {
    return trace(function, placeholder("x", FLOAT32, 4)).apply(x);
  }
}
