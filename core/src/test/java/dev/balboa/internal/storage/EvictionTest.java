package dev.balboa.internal.storage;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.testing.Expect;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A result that is evicted, since its like were dropped, still has its values if it is kept. */
class EvictionTest {
  private static final int COUNT = 1 << 16;
  private static final Tensor NUMBERS = arange(COUNT).cast(FLOAT64);

  @BeforeAll
  static void startCollecting() {
    Collector.pace(0);
    Collector.collectFully();
  }

  private static Tensor multiples(double factor) {
    return tensor(IntStream.range(0, COUNT).mapToDouble(i -> factor * i).toArray());
  }

  private static boolean isEvicted(Tensor tensor) {
    Evictable watched = ((Dense) tensor).storage().evictable();
    return watched != null && watched.isEvicted();
  }

  /** Runs some code until what it returns has been evicted, and drops the earlier ones. */
  private static Tensor evicted(Supplier<Tensor> code) {
    for (int round = 0; round < 8; round++) {
      Tensor found = ifEvicted(code.get());
      if (found != null) {
        return found;
      }
      Collector.collectFully();
    }
    throw new AssertionError("nothing was evicted");
  }

  private static Tensor ifEvicted(Tensor tensor) {
    return isEvicted(tensor) ? tensor : null;
  }

  /** Returns 3 times the numbers, the end of a chain, after one read. */
  private static Tensor readOnce(Consumer<Tensor> reader) {
    Tensor triple = NUMBERS.add(NUMBERS).add(NUMBERS);
    reader.accept(triple);
    return triple;
  }

  @Test
  void everyKindOfUseFindsTheValues() {
    List<Function<Tensor, Tensor>> uses =
        List.of(
            x -> x,
            x -> x.add(0),
            x -> x.flip(0).add(0).flip(0),
            x -> scope(() -> x.add(0)),
            x -> jit((Tensor y) -> y.mul(2).div(2)).apply(x),
            x -> grad(y -> y.square().sum().div(2), x),
            x -> CompletableFuture.supplyAsync(() -> x.add(0)).join());
    for (int i = 0; i < uses.size(); i++) {
      int reads = i + 1; // Each use teaches the site that its results are read once more.
      Tensor triple =
          evicted(() -> readOnce(x -> IntStream.range(0, 2 * reads).forEach(_ -> x.sum().item())));

      Expect.within(0, multiples(3), uses.get(i).apply(triple));
    }
  }

  @Test
  void aResultTakesThePlaceOfItsInput() {
    List<Tensor> last = new ArrayList<>();
    Tensor triple = evicted(() -> readOnce(x -> last.add(x.add(x))));

    Expect.within(0, multiples(6), last.getLast());
    Expect.within(0, multiples(3), triple);
  }

  @Test
  void anInputThatIsAlsoReadInAnotherOrderIsNotOverwritten() {
    List<Tensor> last = new ArrayList<>();
    Tensor triple = evicted(() -> readOnce(x -> last.add(x.add(x.flip(0)))));

    assertThat(last.getLast().toDoubleArray()).containsOnly(3.0 * (COUNT - 1));
    Expect.within(0, multiples(3), triple);
  }

  @Test
  void resultsThatAreKeptAreNeverEvicted() {
    List<Tensor> history = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      history.add(readOnce(x -> x.sum().item()));
      Collector.collectFully();
    }

    assertThat(history).noneMatch(EvictionTest::isEvicted);
  }

  @Test
  void aLongLoopKeepsItsValuesAndAShortChain() {
    Tensor sum = NUMBERS;
    Tensor before = sum;
    for (int i = 1; i < 1000; i++) {
      before = sum;
      sum = sum.add(NUMBERS);
      if (i % 5 == 0 && i < 20) {
        Collector.collectFully();
      }
    }

    Expect.within(0, multiples(1000), sum);
    Expect.within(0, multiples(999), before);
  }

  @Test
  void aKeptResultLetsGoOfItsSources() {
    List<WeakReference<Storage>> sources = new ArrayList<>();
    Tensor kept =
        evicted(() -> {
          Tensor source = multiples(1);
          sources.add(new WeakReference<>(((Dense) source).storage()));
          Tensor doubled = source.mul(2);
          assertThat(doubled.max().item()).isEqualTo(2.0 * (COUNT - 1));
          return doubled;
        });

    for (int round = 0; round < 4; round++) {
      Evicted.settleKept();
      Collector.collectFully();
    }

    assertThat(sources).allMatch(source -> source.refersTo(null));
    Expect.within(0, multiples(2), kept);
  }

  @Test
  void anotherThreadReadsIntactValuesWhileTheLastReadRuns() {
    Tensor expected = multiples(3);
    for (int i = 0; i < 200; i++) {
      List<CompletableFuture<Double>> errors = new ArrayList<>();
      boolean isShared = i >= 10;
      readOnce(x -> {
        if (isShared) {
          errors.add(CompletableFuture.supplyAsync(() -> x.sub(expected).abs().max().item()));
        }
        assertThat(x.neg().min().item()).isEqualTo(-3.0 * (COUNT - 1));
      });
      if (!isShared) {
        Collector.collectFully();
      }
      errors.forEach(error -> assertThat(error.join()).isZero());
    }
  }
}
