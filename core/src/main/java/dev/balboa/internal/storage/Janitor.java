package dev.balboa.internal.storage;

import dev.balboa.ffi.Unloading;
import dev.balboa.kernels.machine.Workers;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Returns memory to the system when a program has stopped using it.
 *
 * <p>It makes a round every few seconds while the pool holds anything. Between rounds it has no
 * thread, and the JDK's timer holds it only weakly, so it keeps no class loader alive.
 */
final class Janitor {
  /** A block is freed after it has been idle for one to two of these. */
  private static final Duration ROUND = Duration.ofSeconds(3);

  private static final AtomicBoolean IS_ON_DUTY = new AtomicBoolean();

  /** This field is what keeps the task reachable. */
  private static final Runnable TASK = Janitor::round;

  private static volatile @Nullable Runnable weakTask;

  private Janitor() {}

  /** Returns a factory of threads that hold nothing of their creator's, nor the JVM from ending. */
  static ThreadFactory threads(String name) {
    return Thread.ofPlatform().name(name).daemon().inheritInheritableThreadLocals(false).factory();
  }

  /** Starts the rounds, unless they are going on. Call it after the pool has grown. */
  static void wake() {
    if (!IS_ON_DUTY.getAndSet(true)) {
      threads("balboa-janitor").newThread(Janitor::firstRound).start();
    }
  }

  /** The timer takes a fresh JVM some 30 ms to set up, which a short program need not spend. */
  private static void firstRound() {
    LockSupport.parkNanos(ROUND.toNanos());
    round();
  }

  private static void round() {
    try {
      NativePool.sweep();
      Evicted.settleKept();
      Evicted.age();
      Collector.afterReturning(NativePool.age(Math.max(Reserve.bytes(), keptBytes())));
      Collector.collectSuspects();
    } catch (NoClassDefFoundError _) {
      return; // Our class loader has been closed. Unloading frees what is left.
    } catch (OutOfMemoryError _) {
      // The host's heap is full. A later round may fare better.
    }
    IS_ON_DUTY.set(false);
    if (!NativePool.isEmpty() && !IS_ON_DUTY.getAndSet(true)) {
      scheduleNext();
    }
  }

  /**
   * A program that is still computing is likely to fill its budget for garbage again, and new pages
   * would cost it more than its arithmetic.
   */
  private static long keptBytes() {
    return Workers.wereBusyWithin(ROUND.toNanos()) ? Collector.recentBudget() : 0;
  }

  private static void scheduleNext() {
    if (weakTask == null) {
      weakTask = Unloading.weakly(TASK);
    }
    Executor newThread = Executors.newThreadPerTaskExecutor(threads("balboa-janitor"));
    CompletableFuture.delayedExecutor(ROUND.toMillis(), TimeUnit.MILLISECONDS, newThread)
        .execute(weakTask);
  }
}
