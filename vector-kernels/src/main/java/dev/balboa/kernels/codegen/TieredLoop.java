package dev.balboa.kernels.codegen;

import dev.balboa.kernels.machine.BackgroundThread;
import dev.balboa.kernels.machine.SlowLoops;
import dev.balboa.kernels.machine.Workers;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A vector loop whose twin, in plain Java, does its work until C2 has compiled it.
 *
 * <p>Before that, Vector API code allocates every vector and is some 50 times slower than the twin.
 * So once the twin is in regular use ({@link LoopUsage}), a background thread rehearses the vector
 * loop on a tiny tile until it stops allocating. A loop that C2 cannot turn into vector
 * instructions on this processor never does, and the twin keeps the work. The two agree to the last
 * bit.
 */
public final class TieredLoop implements Loop {
  /** A pause between rounds leaves time to the compilers, for which the rounds mostly wait. */
  private static final long PAUSE_MILLIS = 4;

  /**
   * For so many rounds of a bottleneck, a worker stands back. On two cores that halves the wait.
   */
  private static final int URGENT_ROUNDS = 400;

  /**
   * Meanwhile the twin gives its core away after each so much work, which slows a program only as
   * far as it depends on this loop.
   */
  private static final long YIELD_NANOS = 1_000_000;

  /**
   * While C2 is busy, HotSpot compiles a method without profiling. If C1 then runs out of registers
   * for the profiling version, the method never reaches C2. A new copy of the loop is profiled by
   * the interpreter.
   */
  private static final int ROUNDS_BEFORE_A_COPY = 150;

  private static final int MOST_ROUNDS = 2500;

  private static final AtomicLong ALL_TWIN_NANOS = new AtomicLong();

  /**
   * The size of the tile to rehearse on. Its innermost loop should turn often enough for C2 to
   * unroll it.
   *
   * @param operands how many operands the loop has
   * @param rows the tile's rows
   * @param columns its columns
   * @param depth its depth
   * @param isHuge whether the loop is known to be too long for C1 to profile
   */
  public record Rehearsal(int operands, int rows, int columns, int depth, boolean isHuge) {
    /** For a loop of ordinary length. */
    public Rehearsal(int operands, int rows, int columns, int depth) {
      this(operands, rows, columns, depth, false);
    }
  }

  private static final class Stage {
    static final ScheduledExecutorService THREAD = endingWhenIdle();

    private static ScheduledExecutorService endingWhenIdle() {
      ScheduledThreadPoolExecutor executor =
          new ScheduledThreadPoolExecutor(
              1,
              Thread.ofPlatform()
                  .name("balboa-warm-up")
                  .daemon()
                  .inheritInheritableThreadLocals(false)
                  .factory());
      executor.setKeepAliveTime(1, TimeUnit.SECONDS);
      executor.allowCoreThreadTimeOut(true);
      return executor;
    }
  }

  private final String name;
  private final Supplier<Loop> generator;
  private final Loop twin;
  private final Rehearsal rehearsal;
  private final LoopUsage usage = new LoopUsage(System.nanoTime(), ALL_TWIN_NANOS);
  private final AtomicLong nanosSinceYield = new AtomicLong();
  private final AtomicBoolean isQueued = new AtomicBoolean();
  private volatile boolean isUrgent;
  private volatile @Nullable Loop compiled;

  TieredLoop(String name, Supplier<Loop> generator, Loop twin, Rehearsal rehearsal) {
    this.name = name;
    this.generator = generator;
    this.twin = twin;
    this.rehearsal = rehearsal;
  }

  /**
   * Returns a loop that starts as the twin, and generates the vector loop when that is worthwhile.
   */
  public static Loop of(
      String name, Supplier<Loop> generator, Supplier<Loop> twin, Rehearsal rehearsal) {
    return SlowLoops.ARE_AVOIDED
        ? new TieredLoop(name, generator, twin.get(), rehearsal)
        : generator.get();
  }

  @Override
  public void run(long[] operands, int rows, int columns, int depth) {
    Loop vector = compiled;
    if (vector != null) {
      vector.run(operands, rows, columns, depth);
    } else {
      runTwin(operands, rows, columns, depth);
    }
  }

  @SuppressWarnings("ThreadPriorityCheck")
  private void runTwin(long[] operands, int rows, int columns, int depth) {
    long start = System.nanoTime();
    OutOfLine.run(twin, operands, rows, columns, depth);
    long end = System.nanoTime();
    if (isUrgent && nanosSinceYield.addAndGet(end - start) > YIELD_NANOS) {
      nanosSinceYield.set(0);
      Thread.yield(); // A long job that is under way would leave the compilers no core.
    }
    if (!isQueued.get()
        && usage.add(Workers.jobNumber(), start, end)
        && isQueued.compareAndSet(false, true)) {
      SlowLoops.add(this, name);
      int urgentRounds =
          usage.isBottleneck(end) && !BackgroundThread.isThisThread() ? URGENT_ROUNDS : 0;
      Stage.THREAD.execute(() -> rehearse(new ArrayList<>(), 0, urgentRounds));
    }
  }

  private void rehearse(List<Candidate> copies, int round, int urgentRounds) {
    isUrgent = round < urgentRounds;
    if (isUrgent) {
      Workers.spareACore();
    }
    if (round == copies.size() * copies.size() * ROUNDS_BEFORE_A_COPY) {
      copies.add(
          new Candidate(
              generator.get(), rehearsal, /* waits= */ round == 0 && !rehearsal.isHuge()));
    }
    for (Candidate copy : copies) {
      if (copy.rehearse()) {
        compiled = copy.loop();
        SlowLoops.remove(this);
        return;
      }
    }
    if (round < MOST_ROUNDS) {
      var _ =
          Stage.THREAD.schedule(
              () -> rehearse(copies, round + 1, urgentRounds), PAUSE_MILLIS, TimeUnit.MILLISECONDS);
    }
  }
}
