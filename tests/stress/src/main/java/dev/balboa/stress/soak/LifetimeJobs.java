package dev.balboa.stress.soak;

import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.variable;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.stress.soak.SoakMatrix.size;

import dev.balboa.Tensor;
import dev.balboa.Variable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Jobs whose tensors pass between threads, outlive scopes, or live long enough to be promoted. */
final class LifetimeJobs {
  private static final int COUNTS = 50_000;

  private final AtomicReference<@Nullable SoakMatrix> lent = new AtomicReference<>();
  private final AtomicReferenceArray<@Nullable SoakMatrix> kept = new AtomicReferenceArray<>(256);
  private final Variable counts = variable(zeros(FLOAT64, COUNTS));
  private final LongAdder counted = new LongAdder();
  private final Function<Tensor, Tensor> count =
      jit(x -> {
        counts.assignAdd(x);
        return x;
      });

  /** Uses a matrix whose scope another thread may end at any moment, and lends one in turn. */
  void lend(RandomGenerator random) {
    scope(() -> {
      SoakMatrix borrowed =
          lent.getAndSet(SoakMatrix.draw(random, size(random, 400), size(random, 400)));
      LockSupport.parkNanos(1); // Lets another thread borrow it.
      if (borrowed != null) {
        checkUnlessReleased(borrowed);
      }
    });
  }

  private static void checkUnlessReleased(SoakMatrix a) {
    Tensor gram;
    try {
      gram = a.tensor.matmul(a.tensor.transpose());
    } catch (IllegalStateException _) {
      return;
    }
    SoakCheck.matrix(
        gram,
        a.rows,
        a.rows,
        a.columns,
        (i, j) -> SoakCheck.sum(a.columns, k -> a.get(i, k) * a.get(j, k)));
  }

  /** Swaps a new matrix for one that has been kept for a while. */
  void keep(RandomGenerator random) {
    SoakMatrix fresh = SoakMatrix.draw(random, size(random, 700), size(random, 700));
    fresh.tensor.keep();
    SoakMatrix old = kept.getAndSet(random.nextInt(kept.length()), fresh);
    if (old != null) {
      SoakCheck.matrix(old.tensor, old.rows, old.columns, 0, old::get);
    }
  }

  /** Adds 1 to a shared variable, which a compiled function does in place. */
  void count(RandomGenerator random) {
    long before = counted.sum();
    if (random.nextBoolean()) {
      counts.assignAdd(tensor(1.0));
    } else {
      var _ = count.apply(tensor(1.0));
    }
    counted.increment();
    Tensor seen = counts.value();
    if (seen.min().item() <= before || seen.min().item() != seen.max().item()) {
      throw new AssertionError(
          "after over %s additions, the counts are %s".formatted(before, seen));
    }
  }

  /** Runs a job on a platform or virtual thread of its own. */
  static void onNewThread(RandomGenerator random) {
    Thread.Builder kind = random.nextBoolean() ? Thread.ofVirtual() : Thread.ofPlatform();
    Runnable job =
        random.nextBoolean() ? () -> EagerJobs.matmul(random) : () -> EagerJobs.convolve(random);
    CompletableFuture.runAsync(job, kind::start).join();
  }
}
