package dev.balboa.kernels.machine;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The one pool of threads.
 *
 * <p>The caller works too, and chunks are claimed as threads come free, so a worker that wakes late
 * or shares its core delays nothing but the chunk in its hands. The pool serves one job at a time:
 * a second caller, or a task that splits its own work, simply runs alone.
 */
public final class Workers {
  /** More threads than any machine has cores. */
  public static final int MOST_THREADS = 4096;

  /** Work shorter than this is not worth waking a worker for. */
  private static final double CHUNK_NANOS = 15_000;

  /** In a burst of jobs the workers are awake, and a handover takes about a microsecond. */
  private static final double BURST_CHUNK_NANOS = 4_000;

  /** Ops come in bursts, and waking a parked thread takes about as long as this. */
  private static final long LINGER_NANOS = 50_000;

  /** A worker that has slept so long ends, and no longer keeps our class loader alive. */
  private static final long RETIRE_NANOS = 5_000_000_000L;

  private static final int CHUNKS_PER_THREAD = 4;
  private static final AtomicReference<@Nullable Job> CURRENT = new AtomicReference<>();

  private static final long SPARE_NANOS = 150_000_000;
  private static volatile long sparingUntil = System.nanoTime();

  /** When the last job that might be shared should end. A lost update does no harm. */
  private static volatile long busyUntil = System.nanoTime();

  private static volatile int count =
      Math.clamp(
          Integer.getInteger(
              "balboa.threads",
              coresGiven(
                  System.getenv("OMP_NUM_THREADS"), Runtime.getRuntime().availableProcessors())),
          1,
          MOST_THREADS);

  private static final long STALL_NANOS = 1_000_000;
  private static final long STALL_GAP_NANOS = 20_000_000;
  private static final int MOST_STALLS = 3;

  // Only the caller whose job is the current one touches these.
  private static int stalls;
  private static long lastStall = System.nanoTime();

  private Workers() {}

  /**
   * Spark and other schedulers tell numeric libraries how many cores a task has through OpenMP's
   * variable. Its value is a list, with a count for each level of nesting.
   */
  static int coresGiven(@Nullable String ompThreads, int processors) {
    if (ompThreads == null) {
      return processors;
    }
    try {
      int given = Integer.parseInt(ompThreads.split(",", 2)[0].strip());
      return given > 0 ? Math.min(given, processors) : processors;
    } catch (NumberFormatException _) {
      return processors; // As OpenMP does.
    }
  }

  /** Returns how many threads work on one job, the caller included. */
  public static int count() {
    return count;
  }

  /** Sets that number, from 1 to {@link #MOST_THREADS}, for the jobs that start from now on. */
  public static void setCount(int threads) {
    count = threads;
  }

  /** Keeps one worker from new jobs for a moment, so that the JVM's compilers get its core. */
  public static void spareACore() {
    sparingUntil = System.nanoTime() + SPARE_NANOS;
  }

  /** Work on a range of items. */
  @FunctionalInterface
  public interface Task {
    /** Does the items from {@code start} up to, but without, {@code end}. */
    void run(long start, long end);
  }

  /**
   * Runs a task over all items, and returns when every one is done, even if interrupted.
   *
   * @param itemNanos a rough guess at the time that one item takes
   */
  public static void split(long items, double itemNanos, Task task) {
    double nanos = items * itemNanos;
    boolean isLong = items > 1 && nanos >= 2 * BURST_CHUNK_NANOS;
    Job job = isLong && count > 1 && CURRENT.get() == null ? plan(items, nanos, task) : null;
    if (job != null && CURRENT.compareAndSet(null, job)) {
      share(job);
    } else if (items > 0) {
      task.run(0, items);
    }
  }

  /** Returns null if the work is best done alone. */
  private static @Nullable Job plan(long items, double nanos, Task task) {
    long now = System.nanoTime();
    // A long job would go on without that core well after the compilers are done.
    int threads = now - sparingUntil < 0 && nanos < SPARE_NANOS / 4.0 ? count - 1 : count;
    boolean inBurst = now - busyUntil < LINGER_NANOS;
    busyUntil = now + (long) Math.min(nanos, 2 * CHUNK_NANOS);
    // Chunks beyond one a thread only balance the load, which is not worth as much.
    double worthwhile =
        Math.max(nanos / CHUNK_NANOS, inBurst ? Math.min(nanos / BURST_CHUNK_NANOS, threads) : 0);
    int chunks =
        (int) Math.min((long) worthwhile, Math.min(items, (long) threads * CHUNKS_PER_THREAD));
    return chunks < 2 || threads < 2
        ? null
        : new Job(threads, items, chunks > threads ? chunks - chunks % threads : chunks, task);
  }

  private static void share(Job job) {
    try {
      Worker.wake(Math.min(job.chunks, job.threads) - 1);
    } finally {
      // Even if the system refused a thread, since others may be at work already.
      long start = System.nanoTime();
      job.work(0);
      long worked = System.nanoTime();
      job.await(worked);
      if (job.callerParked) {
        noteWait(worked, worked - start);
      }
      CURRENT.set(null);
    }
    switch (job.failure) {
      case null -> {}
      case Error error -> throw error;
      case RuntimeException exception -> throw exception;
      default -> throw new IllegalStateException(job.failure);
    }
  }

  /**
   * A worker whose core has other work is put aside in the middle of a chunk, for far longer than a
   * short job takes. If that keeps happening, such jobs are quicker without it.
   */
  private static void noteWait(long start, long workedNanos) {
    long now = System.nanoTime();
    if (now - start > Math.max(STALL_NANOS, 2 * workedNanos)) {
      stalls = now - lastStall < STALL_GAP_NANOS ? stalls + 1 : 1;
      lastStall = now;
      if (stalls >= MOST_STALLS) {
        spareACore();
      }
    }
  }

  private static final class Job {
    private final Thread caller = Thread.currentThread();
    private final int threads;
    private final long items;
    private final int chunks;
    private final Task task;
    private final AtomicIntegerArray claimed;
    private final AtomicInteger unfinished;
    private volatile boolean exhausted;
    private volatile boolean callerParked;
    private volatile @Nullable Throwable failure;

    Job(int threads, long items, int chunks, Task task) {
      this.threads = threads;
      this.items = items;
      this.chunks = chunks;
      this.task = task;
      this.claimed = new AtomicIntegerArray(chunks);
      this.unfinished = new AtomicInteger(chunks);
    }

    /** Each thread starts at its own share, which the op before has left in that core's cache. */
    void work(int thread) {
      int home = chunks < threads ? thread : thread * (chunks / threads);
      for (int i = 0; i < chunks; i++) {
        int chunk = (home + i) % chunks;
        if (claimed.get(chunk) == 0 && claimed.compareAndSet(chunk, 0, 1)) {
          run(chunk);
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

    /** Leaving early would free memory that a worker is still writing. */
    void await(long start) {
      while (unfinished.get() > 0 && System.nanoTime() - start < 4 * LINGER_NANOS) {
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
    }
  }

  private static final class Worker implements Runnable {
    /** Only the caller whose job is the current one touches this. */
    private static final List<Worker> ALL = new ArrayList<>();

    private final int number;
    private final Thread thread;
    private volatile boolean parked;

    /** A job that comes just as the worker retires is done by the others. */
    private volatile boolean retired;

    private Worker(int number) {
      this.number = number;
      this.thread =
          Thread.ofPlatform()
              .name("balboa-worker-" + number)
              .daemon()
              .inheritInheritableThreadLocals(false)
              .unstarted(this);
    }

    static void wake(int wanted) {
      while (ALL.size() < wanted) {
        ALL.add(started(ALL.size() + 1));
      }
      for (int i = 0; i < wanted; i++) {
        Worker worker = ALL.get(i);
        if (worker.retired) {
          ALL.set(i, started(worker.number));
        } else if (worker.parked) {
          LockSupport.unpark(worker.thread);
        }
      }
    }

    private static Worker started(int number) {
      Worker worker = new Worker(number);
      worker.thread.start();
      return worker;
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck")
    public void run() {
      long lastBusy = System.nanoTime();
      while (!retired) {
        if (help()) {
          lastBusy = System.nanoTime();
        } else if (System.nanoTime() - lastBusy < LINGER_NANOS / 10) {
          Thread.onSpinWait();
        } else if (System.nanoTime() - lastBusy < LINGER_NANOS) {
          // The system may have woken it on the caller's core. Waiting in line there gets it moved.
          Thread.yield();
        } else {
          rest();
          lastBusy = System.nanoTime();
        }
      }
    }

    private boolean help() {
      Job job = openJob();
      if (job != null) {
        job.work(number);
      }
      return job != null;
    }

    private void rest() {
      parked = true;
      if (openJob() == null) {
        long start = System.nanoTime();
        LockSupport.parkNanos(this, RETIRE_NANOS);
        boolean _ = Thread.interrupted(); // A stray interrupt would make every park return.
        retired = System.nanoTime() - start >= RETIRE_NANOS && openJob() == null;
      }
      parked = false;
    }

    private @Nullable Job openJob() {
      Job job = CURRENT.get();
      return job == null || job.exhausted || number >= job.threads ? null : job;
    }
  }
}
