package dev.balboa.table;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.onesLike;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.vjp;
import static dev.balboa.Balboa.zeros;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.balboa.Index;
import dev.balboa.Tensor;
import dev.balboa.Trees;
import dev.balboa.internal.storage.Storage;
import dev.balboa.testing.Expect;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Ends a scope under every row of the op table. */
@Execution(ExecutionMode.CONCURRENT)
@Tag("broad")
@Tag("full")
class OpTableScopeTest {
  @ParameterizedTest
  @MethodSource("dev.balboa.table.OpTableTest#rows")
  void eachReleasedInputIsRefusedOnAnyThread(Row row) {
    List<Tensor> inputs = inputs(row);
    for (int i = 0; i < inputs.size(); i++) {
      Tensor input = inputs.get(i);
      Supplier<Tensor> released = () -> leaked(() -> inPool(input));
      Tensor elsewhere = CompletableFuture.supplyAsync(released, Thread::startVirtualThread).join();
      for (Tensor gone : List.of(leaked(input::copy), released.get(), elsewhere)) {
        List<Tensor> given = new ArrayList<>(inputs);
        given.set(i, gone);
        assertThatIllegalStateException()
            .as("input %s", i)
            .isThrownBy(() -> row.call.apply(given))
            .withMessageContaining("keep()");
      }
    }
  }

  @ParameterizedTest
  @MethodSource("dev.balboa.table.OpTableTest#rows")
  void plansAndTracesOutliveTheScopeThatFilledThem(Row row) {
    List<Tensor> inputs = inputs(row);
    Tensor expected = row.call.apply(inputs);
    List<Function<Tensor, Tensor>> survivors =
        leaked(() -> {
          List<Tensor> captured = Trees.map(OpTableScopeTest::inPool, inputs);
          Function<Tensor, Tensor> call = x -> row.call.apply(withFirst(x, captured));
          Function<Tensor, Tensor> compiled = jit(call);
          var _ = compiled.apply(captured.getFirst());
          Tensor first = OpTableTest.placeholders("x", inputs, false).getFirst();
          return List.of(compiled, trace(call, first));
        });
    for (Function<Tensor, Tensor> survivor : survivors) {
      Expect.close(expected, scope(inputs.getFirst(), survivor), "in a later scope");
      Expect.close(expected, survivor.apply(inputs.getFirst()), "after both scopes");
    }
  }

  @ParameterizedTest
  @MethodSource("dev.balboa.table.OpTableTest#rows")
  void aTapeOutlivesTheScopeThatFilledIt(Row row) {
    List<Tensor> inputs = inputs(row);
    Tensor result = row.call.apply(inputs);
    if (row.differentiable
        && inputs.getFirst().dtype().isFloating()
        && result.dtype().isFloating()) {
      Tensor upstream = onesLike(result);
      Function<Tensor, Tensor> pullback =
          leaked(() -> pullback(row, Trees.map(OpTableScopeTest::inPool, inputs)));
      Tensor expected = pullback(row, inputs).apply(upstream);
      Expect.close(expected, scope(upstream, pullback), "in a later scope");
      Expect.close(expected, pullback.apply(upstream), "after both scopes");
    }
  }

  private static Function<Tensor, Tensor> pullback(Row row, List<Tensor> inputs) {
    return vjp((Tensor x) -> row.call.apply(withFirst(x, inputs)), inputs.getFirst()).pullback();
  }

  /** Returns the largest sample, in float32 where the row takes it, as that reaches oneDNN. */
  private static List<Tensor> inputs(Row row) {
    Sample sample = Sample.largest(row);
    return sample.tensors(sample.types().getFirst());
  }

  private static List<Tensor> withFirst(Tensor first, List<Tensor> inputs) {
    List<Tensor> changed = new ArrayList<>(inputs);
    changed.set(0, first);
    return changed;
  }

  /** Returns a copy in the native pool, which poisons it when it is released. */
  private static Tensor inPool(Tensor x) {
    Tensor padded = concat(List.of(x.flatten(), zeros(x.dtype(), Storage.LARGEST_ON_HEAP + 1)), 0);
    return padded.get(Index.sliceTo(x.shape().numElements())).reshape(x.shape());
  }

  /** Returns what some code makes in a scope, without the scope's knowing. */
  private static <T> T leaked(Supplier<T> code) {
    List<T> made = new ArrayList<>();
    scope(() -> {
      made.add(code.get());
    });
    return made.getFirst();
  }
}
