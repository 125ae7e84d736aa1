package dev.balboa.kernels.machine;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The one pool of threads.
 *
 * <p>The caller works too, and chunks are claimed as threads come free, so a worker that wakes late
 * or shares its core delays nothing but the chunk in its hands. Callers that arrive together share
 * the workers evenly, and each takes the place of one. A task that splits its own work runs it
 * alone.
 */
public final class Workers {
  /** More threads than any machine has cores. */
  public static final int MOST_THREADS = 4096;

  /** Work shorter than this is not worth waking a worker for. */
  private static final double CHUNK_NANOS = 15_000;

  /** In a burst of jobs the workers are awake, and a handover takes about a microsecond. */
  private static final double BURST_CHUNK_NANOS = 4_000;

  /** Ops come in bursts, and waking a parked thread takes about as long as this. */
  static final long LINGER_NANOS = 50_000;

  private static final int CHUNKS_PER_THREAD = 4;

  /** The jobs under way, oldest first. The array is replaced, and never changed. */
  private static final AtomicReference<Job[]> JOBS = new AtomicReference<>(new Job[0]);

  private static final long SPARE_NANOS = 150_000_000;
  private static volatile long sparingUntil = System.nanoTime();

  /** When the last job that might be shared should end. A lost update does no harm. */
  private static volatile long busyUntil = System.nanoTime();

  /** Not volatile, since a lost or late update does no harm. */
  private static int jobNumber;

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

  // Lost updates to these do no harm.
  private static volatile int stalls;
  private static volatile long lastStall = System.nanoTime();
  private static volatile long stallingUntil = System.nanoTime();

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

  /** Returns whether some thread has shared work within so many nanoseconds. */
  public static boolean wereBusyWithin(long nanos) {
    return JOBS.get().length > 0 || System.nanoTime() - busyUntil < nanos;
  }

  /**
   * Returns a number that changes with each job that the workers may share. With one thread it
   * never changes.
   */
  public static int jobNumber() {
    return jobNumber;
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
    Job job = isLong && mayShare() ? plan(items, nanos, task) : null;
    if (job != null) {
      share(job);
    } else if (items > 0) {
      task.run(0, items);
    }
  }

  /** Returns whether a core is left for a worker, and this thread is not inside a job already. */
  private static boolean mayShare() {
    Job[] jobs = JOBS.get();
    for (Job job : jobs) {
      if (job.isCalledByThisThread()) {
        return false;
      }
    }
    return jobs.length + 1 < count && !Worker.isThisThread() && !BackgroundThread.isThisThread();
  }

  /** Returns the job that a worker should help with now, if any. Workers are numbered from 1. */
  static @Nullable Job jobFor(int worker) {
    Job[] jobs = JOBS.get();
    for (int i = 0; i < jobs.length && worker + jobs.length <= count; i++) {
      Job job = jobs[(worker + i) % jobs.length];
      if (job.wants(worker)) {
        return job;
      }
    }
    return null;
  }

  /** Returns null if the work is best done alone. */
  private static @Nullable Job plan(long items, double nanos, Task task) {
    jobNumber++;
    long now = System.nanoTime();
    // A long job would go on without that core well after the compilers are done.
    boolean spares = now - sparingUntil < 0 && nanos < SPARE_NANOS / 4.0;
    boolean wouldStall = now - stallingUntil < 0 && nanos < STALL_NANOS;
    int threads = spares || wouldStall ? count - 1 : count;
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
    int callers = JOBS.updateAndGet(jobs -> with(jobs, job)).length;
    try {
      Worker.wakeFirst(callers == 1 ? job.helpers() : count - callers);
    } finally {
      // Even if the system refused a thread, since others may be at work already.
      long start = System.nanoTime();
      job.work(0);
      long worked = System.nanoTime();
      if (job.await(worked)) {
        noteWait(worked, worked - start);
      }
      JOBS.updateAndGet(jobs -> without(jobs, job));
    }
    job.rethrowFailure();
  }

  private static Job[] with(Job[] jobs, Job job) {
    Job[] more = Arrays.copyOf(jobs, jobs.length + 1);
    more[jobs.length] = job;
    return more;
  }

  @SuppressWarnings("ReferenceEquality")
  private static Job[] without(Job[] jobs, Job job) {
    Job[] fewer = new Job[jobs.length - 1];
    int kept = 0;
    for (Job other : jobs) {
      if (other != job) {
        fewer[kept++] = other;
      }
    }
    return fewer;
  }

  /**
   * A worker whose core has other work is put aside in the middle of a chunk, for far longer than a
   * short job takes. If that keeps happening, such jobs are quicker without it.
   */
  private static void noteWait(long start, long workedNanos) {
    long now = System.nanoTime();
    if (now - start > Math.max(STALL_NANOS, 2 * workedNanos)) {
      int before = now - lastStall < STALL_GAP_NANOS ? stalls : 0;
      stalls = before + 1;
      lastStall = now;
      if (stalls >= MOST_STALLS) {
        stallingUntil = now + SPARE_NANOS;
      }
    }
  }
}
