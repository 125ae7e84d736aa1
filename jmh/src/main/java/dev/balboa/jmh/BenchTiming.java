package dev.balboa.jmh;

import java.util.regex.Pattern;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * How long each workload runs.
 *
 * @param forks the fresh JVMs for each workload, or 0 for one JVM that runs them all
 */
record BenchTiming(int forks, double warmupSeconds, double measuredSeconds) {
  static final BenchTiming FULL = new BenchTiming(1, 4, 2.7);
  static final BenchTiming QUICK = new BenchTiming(0, 1.4, 0.63);

  /** A time is the median of this many batches. */
  static final int BATCHES = 9;

  private static final int WARMUP_BATCHES = 2;

  ChainedOptionsBuilder options(Class<?> benchmarks, String method) {
    return new OptionsBuilder()
        .include(Pattern.quote(benchmarks.getName() + "." + method) + "$")
        .forks(forks)
        .warmupIterations(WARMUP_BATCHES)
        .warmupTime(duration(warmupSeconds / WARMUP_BATCHES))
        .measurementIterations(BATCHES)
        .measurementTime(duration(measuredSeconds / BATCHES))
        .shouldFailOnError(true)
        .verbosity(VerboseMode.SILENT);
  }

  /** Runs one benchmark, and returns a percentile of its batches' scores. */
  static double score(ChainedOptionsBuilder options, double percentile) throws RunnerException {
    var result = new Runner(options.build()).runSingle().getPrimaryResult();
    return result.getStatistics().getPercentile(percentile);
  }

  private static TimeValue duration(double seconds) {
    return TimeValue.microseconds(Math.round(seconds * 1e6));
  }
}
