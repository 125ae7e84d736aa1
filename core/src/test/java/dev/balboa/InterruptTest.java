package dev.balboa;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.scan;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.vmap;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.DType.FLOAT32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import dev.balboa.graph.Graph;
import dev.balboa.tensorflow.ControlFlow;
import dev.balboa.tensorflow.GraphFiles;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** An interrupt ends a loop that would not end by itself. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class InterruptTest {
  static List<Named<Function<Tensor, Tensor>>> endless() throws IOException {
    return List.of(
        named("eager", InterruptTest::loop),
        named("eager scan", InterruptTest::longScan),
        named("grad", grad((Tensor x) -> loop(x).sum())),
        named("vmap", vmap(InterruptTest::loop)),
        named("jit", jit(InterruptTest::loop)),
        named("jit scan", jit(InterruptTest::longScan)),
        named("loaded, functional", loaded(ControlFlow.FUNCTIONAL)),
        named("loaded, dataflow", loaded(ControlFlow.DATAFLOW)));
  }

  @ParameterizedTest
  @MethodSource("endless")
  void cancelsTheCallAndStaysSet(Function<Tensor, Tensor> work) {
    CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS)
        .execute(Thread.currentThread()::interrupt);

    assertThatThrownBy(() -> work.apply(ones(4))).isInstanceOf(CancellationException.class);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(loop(ones(1).neg()).item()).isEqualTo(-1);
  }

  private static Tensor loop(Tensor x) {
    return whileLoop(s -> s.sum().gt(0), s -> s.add(1), x);
  }

  private static Tensor longScan(Tensor x) {
    Tensor rows = arange(1).broadcastTo(1L << 40);
    return scan((Tensor s, Tensor _) -> new Scanned<>(s.add(1), true), x, rows).state();
  }

  private static Function<Tensor, Tensor> loaded(ControlFlow form) throws IOException {
    Traced<Tensor, Tensor> traced = trace(InterruptTest::loop, placeholder("x", FLOAT32, -1));
    Graph graph = GraphFiles.read(GraphFiles.toBytes(traced.graph(), form));
    return x -> graph.run(Map.of("x", x), traced.outputNames()).getFirst();
  }
}
