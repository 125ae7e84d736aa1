package dev.balboa.stress.soak;

import dev.balboa.stress.jvm.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Runs the {@link Mix} on many threads, and watches the resident memory. */
final class SoakRun {
  private static final int THREADS = 8;
  private static final int PERIODS = 10;
  private static final int SETTLED_PERIOD = 3;
  private static final double MOST_DRIFT = 0.1;
  private static final Duration BETWEEN_SAMPLES = Duration.ofMillis(100);

  /** A shorter run is still warming up in its third tenth. */
  static final int FULL_SECONDS = 600;

  private final int seconds;
  private final long firstSeed;
  private final AtomicLong started = new AtomicLong();

  /** No more jobs start until this is raised. */
  private volatile long allowed = Long.MAX_VALUE;

  private volatile boolean isOver;
  private volatile boolean hasFailed;

  private SoakRun(int seconds, long firstSeed) {
    this.seconds = seconds;
    this.firstSeed = firstSeed;
  }

  /** Returns the command for a run in a JVM of its own. */
  static ProcessBuilder command(List<String> flags, int seconds, long firstSeed) {
    return Jvm.command(flags, SoakRun.class, "" + seconds, "" + firstSeed);
  }

  /** Takes the seconds to run for, and a seed. */
  public static void main(String[] args) throws IOException, InterruptedException {
    System.exit(new SoakRun(Integer.parseInt(args[0]), Long.parseLong(args[1])).run());
  }

  private int run() throws IOException, InterruptedException {
    Mix mix = new Mix();
    List<Thread> crew = new ArrayList<>();
    for (int i = 0; i < THREADS; i++) {
      Duration delay = i == 0 ? Duration.ZERO : Duration.ofSeconds(seconds).dividedBy(PERIODS);
      crew.add(Thread.ofPlatform().daemon().start(() -> work(mix, delay)));
    }
    List<Double> means = watchMemory();
    isOver = true;
    for (Thread thread : crew) {
      if (!thread.join(Duration.ofMinutes(1))) {
        System.out.println("A job hangs at " + List.of(thread.getStackTrace()));
        return 1;
      }
    }
    if (hasFailed) {
      return 1;
    }
    System.out.printf("%d jobs gave the right values.%n", started.get());
    return seconds < FULL_SECONDS || isSteady(means) ? 0 : 1;
  }

  /**
   * All threads but one sit out the first tenth. On a small machine they would starve the JVM's
   * compilers for minutes, in which the rate of jobs keeps rising, and the heap with it.
   */
  private void work(Mix mix, Duration delay) {
    LockSupport.parkNanos(delay.toNanos());
    while (!isOver && !hasFailed) {
      if (started.get() >= allowed) {
        LockSupport.parkNanos(Duration.ofMillis(1).toNanos());
        continue;
      }
      long seed = firstSeed + started.getAndIncrement();
      try {
        mix.run(seed);
      } catch (RuntimeException | Error failure) {
        hasFailed = true;
        System.out.println("The job with the seed " + seed + " failed:");
        failure.printStackTrace(System.out);
      }
    }
  }

  /**
   * Prints a line for each period, and returns their mean resident megabytes. The later periods
   * start jobs no faster than the one that they are compared with, since G1 sizes the heap by the
   * rate of work, and a shared host's speed comes and goes.
   */
  private List<Double> watchMemory() throws IOException, InterruptedException {
    System.out.println("seconds      jobs  resident MB: mean  peak");
    List<Double> means = new ArrayList<>();
    long start = System.nanoTime();
    long jobsPerSample = Integer.MAX_VALUE;
    for (int period = 1; period <= PERIODS && !hasFailed; period++) {
      Duration end = Duration.ofSeconds(seconds).multipliedBy(period).dividedBy(PERIODS);
      LongSummaryStatistics resident = new LongSummaryStatistics();
      long before = started.get();
      do {
        allowed = started.get() + jobsPerSample;
        Thread.sleep(BETWEEN_SAMPLES);
        resident.accept(residentMegabytes());
      } while (System.nanoTime() - start < end.toNanos() && !hasFailed);
      means.add(resident.getAverage());
      if (period == SETTLED_PERIOD) {
        jobsPerSample = Math.max(1, Math.ceilDiv(started.get() - before, resident.getCount()));
      }
      System.out.printf(
          "%7d %9d %18.0f %5d%n",
          end.toSeconds(), started.get(), means.getLast(), resident.getMax());
    }
    return means;
  }

  private static boolean isSteady(List<Double> means) {
    double drift = means.getLast() / means.get(SETTLED_PERIOD - 1) - 1;
    System.out.printf(
        "The last tenth's memory differs from the third's by %+.1f%%.%n", 100 * drift);
    return Math.abs(drift) <= MOST_DRIFT;
  }

  private static long residentMegabytes() throws IOException {
    String line =
        Files.readAllLines(Path.of("/proc/self/status")).stream()
            .filter(text -> text.startsWith("VmRSS"))
            .findFirst()
            .orElseThrow();
    return Long.parseLong(line.replaceAll("\\D", "")) >> 10;
  }
}
