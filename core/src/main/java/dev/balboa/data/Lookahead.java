package dev.balboa.data;

import static dev.balboa.Balboa.defaultFloat;
import static dev.balboa.Balboa.withDefaultFloat;

import dev.balboa.DType;
import dev.balboa.kernels.machine.BackgroundThread;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Makes a source's batches on a thread of its own, which ends when it has been idle for a second.
 */
final class Lookahead<T> {
  private record Pending<T>(Place place, Future<Optional<T>> batch) {}

  private final Source<T> source;
  private final ExecutorService thread =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          work -> new BackgroundThread("balboa-batches", work));
  private @Nullable Pending<T> pending;

  Lookahead(Source<T> source) {
    this.source = source;
  }

  /** Starts on a batch, unless that is the one in hand. */
  void prepare(Place place) {
    if (pending == null || !pending.place().equals(place)) {
      DType type = defaultFloat();
      pending =
          new Pending<>(place, thread.submit(() -> withDefaultFloat(type, () -> source.at(place))));
    }
  }

  /** Waits for a batch, and throws what making it threw. */
  Optional<T> at(Place place) {
    prepare(place);
    try {
      return Objects.requireNonNull(pending).batch().get();
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Batches: the thread was interrupted.");
    } catch (ExecutionException e) {
      pending = null;
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException thrown ? thrown : new IllegalStateException(e);
    }
  }
}
