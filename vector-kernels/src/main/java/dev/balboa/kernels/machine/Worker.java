package dev.balboa.kernels.machine;

import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A thread of the pool. It starts when first woken, and ends when it has long been idle. */
final class Worker extends Thread {
  /** A worker that has slept so long ends, and no longer keeps our class loader alive. */
  private static final long RETIRE_NANOS = 5_000_000_000L;

  /** A thread wakes only so many, which each wake as many more, since each takes microseconds. */
  private static final int FAN_OUT = 3;

  private static final AtomicReferenceArray<@Nullable Worker> ALL =
      new AtomicReferenceArray<>(Workers.MOST_THREADS);

  /** A worker that was needed again within this time stays awake as long after its next jobs. */
  private static final long PATIENT_NANOS = 1_000_000;

  private final int number;
  private long lingerNanos = Workers.LINGER_NANOS;
  private volatile boolean parked;

  /** A job that comes just as the worker retires is done by the others. */
  private volatile boolean retired;

  private Worker(int number) {
    super(null, null, "balboa-worker-" + number, 0, /* inheritInheritableThreadLocals= */ false);
    this.number = number;
    setDaemon(true);
  }

  static boolean isThisThread() {
    return Thread.currentThread() instanceof Worker;
  }

  /** Sets about waking the workers up to a number. */
  static void wakeFirst(int last) {
    wakeChildren(0, last);
  }

  private static void wakeChildren(int parent, int last) {
    for (int number = parent * FAN_OUT + 1;
        number <= Math.min(last, (parent + 1) * FAN_OUT);
        number++) {
      Worker worker = ALL.get(number);
      if (worker == null || worker.retired) {
        replace(number, worker);
      } else if (worker.parked) {
        LockSupport.unpark(worker);
      }
    }
  }

  private static void replace(int number, @Nullable Worker old) {
    Worker fresh = new Worker(number);
    if (ALL.compareAndSet(number, old, fresh)) {
      try {
        fresh.start();
      } catch (OutOfMemoryError refusal) {
        fresh.retired = true; // The threads that there are do the work.
      }
    }
  }

  @Override
  @SuppressWarnings("ThreadPriorityCheck")
  public void run() {
    long lastBusy = System.nanoTime();
    while (!retired) {
      if (help()) {
        lastBusy = System.nanoTime();
      } else if (System.nanoTime() - lastBusy < Workers.LINGER_NANOS / 10) {
        Thread.onSpinWait();
      } else if (System.nanoTime() - lastBusy < lingerNanos) {
        // The system may have woken it on the caller's core. Waiting in line there gets it moved.
        Thread.yield();
      } else {
        rest();
        lastBusy = System.nanoTime();
      }
    }
  }

  private boolean help() {
    Job job = Workers.jobFor(number);
    if (job != null) {
      wakeChildren(number, job.helpers());
      job.work(number);
    }
    return job != null;
  }

  private void rest() {
    parked = true;
    if (Workers.jobFor(number) == null) {
      long start = System.nanoTime();
      LockSupport.parkNanos(this, RETIRE_NANOS);
      boolean _ = Thread.interrupted(); // A stray interrupt would make every park return.
      long slept = System.nanoTime() - start;
      lingerNanos = slept < PATIENT_NANOS ? PATIENT_NANOS : Workers.LINGER_NANOS;
      retired = slept >= RETIRE_NANOS && Workers.jobFor(number) == null;
    }
    parked = false;
  }
}
