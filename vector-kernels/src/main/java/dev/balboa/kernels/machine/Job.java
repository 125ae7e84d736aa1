package dev.balboa.kernels.machine;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One caller's work, in chunks that threads claim. The caller is thread 0, and the workers count on
 * from 1.
 */
final class Job {
  private final Thread caller = Thread.currentThread();
  private final int threads;
  private final long items;
  private final int chunks;
  private final Workers.Task task;
  private final AtomicIntegerArray claimed;
  private final AtomicInteger unfinished;
  private volatile boolean exhausted;
  private volatile boolean callerParked;
  private volatile @Nullable Throwable failure;

  Job(int threads, long items, int chunks, Workers.Task task) {
    this.threads = threads;
    this.items = items;
    this.chunks = chunks;
    this.task = task;
    this.claimed = new AtomicIntegerArray(chunks);
    this.unfinished = new AtomicInteger(chunks);
  }

  @SuppressWarnings("ReferenceEquality")
  boolean isCalledByThisThread() {
    return caller == Thread.currentThread();
  }

  /** Returns how many workers it has work for. */
  int helpers() {
    return Math.min(chunks, threads) - 1;
  }

  boolean wants(int worker) {
    return !exhausted && worker < threads;
  }

  /**
   * Each thread starts at its own share, which the op before has left in that core's cache. A
   * worker leaves between two chunks if another job needs it more.
   */
  @SuppressWarnings("ReferenceEquality")
  void work(int thread) {
    int home = chunks < threads ? thread : thread * (chunks / threads);
    for (int i = 0; i < chunks && !exhausted; i++) {
      int chunk = (home + i) % chunks;
      if (claimed.get(chunk) == 0 && claimed.compareAndSet(chunk, 0, 1)) {
        run(chunk);
        if (thread > 0 && Workers.jobFor(thread) != this) {
          return;
        }
      }
    }
    exhausted = true;
  }

  private void run(int chunk) {
    try {
      task.run(boundary(chunk), boundary(chunk + 1));
    } catch (Throwable t) {
      failure = t;
    }
    if (unfinished.decrementAndGet() == 0 && callerParked) {
      LockSupport.unpark(caller);
    }
  }

  private long boundary(int chunk) {
    return items / chunks * chunk + items % chunks * chunk / chunks;
  }

  /**
   * Waits for the last chunk, and returns whether it had to sleep. Leaving early would free memory
   * that a worker is still writing.
   */
  boolean await(long start) {
    while (unfinished.get() > 0 && System.nanoTime() - start < 4 * Workers.LINGER_NANOS) {
      Thread.onSpinWait();
    }
    boolean interrupted = false;
    callerParked = unfinished.get() > 0;
    while (unfinished.get() > 0) {
      LockSupport.park(this);
      interrupted |= Thread.interrupted();
    }
    if (interrupted) {
      caller.interrupt();
    }
    return callerParked;
  }

  void rethrowFailure() {
    switch (failure) {
      case null -> {}
      case Error error -> throw error;
      case RuntimeException exception -> throw exception;
      default -> throw new IllegalStateException(failure);
    }
  }
}
