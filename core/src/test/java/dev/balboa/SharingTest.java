package dev.balboa;

import static dev.balboa.Balboa.cond;
import static dev.balboa.Balboa.full;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.variable;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT32;
import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.graph.Graph;
import dev.balboa.tensorflow.ControlFlow;
import dev.balboa.tensorflow.GraphFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** One function, graph, variable or generator, used by many platform or virtual threads at once. */
@ParameterizedClass
@ValueSource(booleans = {false, true})
class SharingTest {
  private static final int WIDTH = 64;
  private static final int CALLS = 200;

  @Parameter boolean virtual;

  private final Tensor weights = ones(WIDTH, WIDTH);

  /** Takes rows that are full of n, from 1 to 9, to rows that are full of 128 n. */
  private Tensor model(Tensor x) {
    Tensor hidden = x.matmul(weights).relu();
    Tensor doubled = whileLoop(s -> s.max().le(hidden.max()), s -> s.mul(2), hidden);
    return cond(x.sum().gt(0), () -> doubled, doubled::neg);
  }

  @Test
  void aFunctionOrAGraphServesChangingShapes() throws Exception {
    Traced<Tensor, Tensor> traced = trace(this::model, placeholder("x", FLOAT32, -1, WIDTH));
    List<Function<Tensor, Tensor>> forms =
        List.of(
            jit(this::model),
            traced,
            loaded(traced, ControlFlow.FUNCTIONAL),
            loaded(traced, ControlFlow.DATAFLOW));
    Function<Tensor, Tensor> slope = jit(grad((Tensor x) -> traced.apply(x).sum()));
    together(call -> {
      int fill = 1 + call % 9;
      Tensor x = full(FLOAT32, Shape.of(10 + call % 7 * 20, WIDTH), fill);
      assertFullOf(2 * WIDTH * fill, scope(x, forms.get(call % forms.size())));
      assertFullOf(2 * WIDTH, slope.apply(x));
    });
  }

  @Test
  void noUpdateOfAVariableIsLostOrSeenInPart() throws Exception {
    Variable total = variable(zeros(5000));
    together(_ -> {
      scope(() -> total.assignAdd(tensor(1f)));
      Tensor seen = total.value();
      assertFullOf(seen.getDouble(0), seen);
    });
    assertFullOf(CALLS, total.value());
  }

  @Test
  void noUpdateInACompiledFunctionOrAGraphIsLost() throws Exception {
    Variable total = variable(zeros(5000));
    Function<Tensor, Tensor> count =
        x -> {
          total.assignAdd(x);
          return total.value().max();
        };
    List<Function<Tensor, Tensor>> forms =
        List.of(jit(count), trace(count, placeholder("x", FLOAT32)));
    Set<Double> counts = ConcurrentHashMap.newKeySet();
    together(call -> {
      counts.add(forms.get(call % 2).apply(tensor(1f)).item());
      Tensor seen = total.value();
      assertFullOf(seen.getDouble(0), seen);
    });
    assertFullOf(CALLS, total.value());
    assertThat(counts).hasSize(CALLS);
  }

  @Test
  void eachDrawGetsNumbersOfItsOwn() throws Exception {
    Rng random = Balboa.rng(1);
    Function<Tensor, Tensor> draw = x -> random.integers(0, Long.MAX_VALUE, x.shape());
    List<Function<Tensor, Tensor>> forms = List.of(draw, jit(draw));
    Set<Long> drawn = ConcurrentHashMap.newKeySet();
    together(call -> drawn.add(forms.get(call % 2).apply(tensor(0)).getLong()));
    assertThat(drawn).hasSize(CALLS);
  }

  private static Function<Tensor, Tensor> loaded(Traced<Tensor, Tensor> traced, ControlFlow form)
      throws IOException {
    Graph graph = GraphFiles.read(GraphFiles.toBytes(traced.graph(), form));
    return x -> graph.run(Map.of("x:0", x), traced.outputNames()).getFirst();
  }

  private static void assertFullOf(double value, Tensor x) {
    assertThat(List.of(x.min().item(), x.max().item())).containsOnly(value);
  }

  /** Makes each call on a new thread. */
  private void together(IntConsumer body) throws InterruptedException, ExecutionException {
    Thread.Builder kind = virtual ? Thread.ofVirtual() : Thread.ofPlatform();
    try (ExecutorService threads = Executors.newThreadPerTaskExecutor(kind.factory())) {
      List<Future<?>> calls = new ArrayList<>();
      for (int i = 0; i < CALLS; i++) {
        int call = i;
        calls.add(threads.submit(() -> body.accept(call)));
      }
      for (Future<?> call : calls) {
        call.get();
      }
    }
  }

  @Test
  void aProductHasTheSameBitsWhetherOrNotTheWorkersAreFree() throws Exception {
    Rng random = Balboa.rng(2);

    Tensor a = random.standardNormal(256, 64);
    Tensor b = random.standardNormal(64, 64);
    Tensor turnedA = a.transpose().copy().transpose();
    Tensor turnedB = b.transpose().copy().transpose();
    Set<Integer> hashes = ConcurrentHashMap.newKeySet();
    IntConsumer multiply =
        _ -> {
          List<Tensor> products = List.of(a.matmul(b), turnedA.matmul(b), a.matmul(turnedB));
          hashes.add(Arrays.hashCode(Balboa.stack(products, 0).toFloatArray()));
        };
    multiply.accept(0);
    together(multiply);
    assertThat(hashes).hasSize(1);
  }
}
