package dev.balboa.stress.scaling;

import dev.balboa.Balboa;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Measures each workload at its usual size and at ten times that. */
@Command(
    name = "scaling",
    description =
        "Checks that tracing, export, import, CSV reading and grad take at most 13 times the time and memory at ten times the size.")
public final class Scaling implements Callable<Integer> {
  private static final int FACTOR = 10;
  private static final double LIMIT = 13;

  /** The machine's speed drifts, so each round runs both sizes, and the median round counts. */
  private static final int LEAST_ROUNDS = 3;

  /** A time past the limit gets more rounds, so that a few slow ones do not decide. */
  private static final int MOST_ROUNDS = 15;

  @Parameters(
      arity = "0..1",
      paramLabel = "REGEX",
      description = "Measure only the workloads whose names hold a match.")
  Pattern only = Pattern.compile("");

  /** The costs of a workload at its two sizes. */
  private record Growth(ScalingCost usual, ScalingCost large) {
    /** Both sizes do as much work in all, so they meet as many interruptions. */
    static Growth of(ScalingCost.Work usual, ScalingCost.Work large) {
      return new Growth(ScalingCost.of(usual, FACTOR), ScalingCost.of(large, 1));
    }

    static Growth median(List<Growth> rounds) {
      return rounds.stream()
          .sorted(Comparator.comparingDouble(Growth::time))
          .toList()
          .get(rounds.size() / 2);
    }

    double time() {
      return large.nanos() / usual.nanos();
    }

    double memory() {
      return large.bytes() / usual.bytes();
    }
  }

  /** For picocli. */
  public Scaling() {}

  @Override
  public Integer call() throws IOException {
    // The work of other threads would not be counted.
    Balboa.setThreadCount(1);
    Path folder = Files.createTempDirectory("balboa-scaling");
    try {
      List<ScalingWorkload> chosen =
          ScalingWorkload.all(folder).stream()
              .filter(one -> only.matcher(one.name()).find())
              .toList();
      IO.println(
          "%-36s %7s %9s %9s %9s %9s"
              .formatted("workload", "usual", "ms", "MB", "x time", "x memory"));
      int failed = 0;
      for (ScalingWorkload workload : chosen) {
        failed += report(workload, measure(workload)) ? 0 : 1;
      }
      IO.println(
          "%s of %s are within %.0f times."
              .formatted(chosen.size() - failed, chosen.size(), LIMIT));
      return failed == 0 && !chosen.isEmpty() ? 0 : 1;
    } finally {
      delete(folder);
    }
  }

  private static Growth measure(ScalingWorkload workload) throws IOException {
    ScalingCost.Work usual = workload.setup().at(workload.usual());
    ScalingCost.Work large = workload.setup().at(workload.usual() * FACTOR);
    var _ = Growth.of(usual, large); // It warms up the JIT.
    List<Growth> rounds = new ArrayList<>();
    while (rounds.size() < LEAST_ROUNDS
        || (rounds.size() < MOST_ROUNDS && Growth.median(rounds).time() > LIMIT)) {
      rounds.add(Growth.of(usual, large));
    }
    return Growth.median(rounds);
  }

  /** Prints a row, and returns whether it is within the limit. */
  private static boolean report(ScalingWorkload workload, Growth growth) {
    boolean passes = growth.time() <= LIMIT && growth.memory() <= LIMIT;
    IO.println(
        "%-36s %7d %9.2f %9.2f %9.1f %9.1f%s"
            .formatted(
                workload.name(),
                workload.usual(),
                growth.usual().nanos() / 1e6,
                growth.usual().bytes() / 1e6,
                growth.time(),
                growth.memory(),
                passes ? "" : "  FAILED"));
    return passes;
  }

  private static void delete(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
