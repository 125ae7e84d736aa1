package dev.balboa.jmh;

import dev.balboa.jmh.Contender.Kind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.runner.RunnerException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command {@code ./balboa bench}. Tables go to standard output, and progress to error. */
@Command(
    name = "balboa bench",
    description = "Checks the contenders' outputs against each other, times them, prints tables.",
    footer = {
      "%n--jmh hands all later arguments to JMH, as in:",
      "  balboa bench --jmh Workloads -p workload=CONV -p contender=JIT -prof gc"
    },
    sortOptions = false,
    abbreviateSynopsis = true)
public final class Bench implements Callable<Integer> {
  @Parameters(
      paramLabel = "WORKLOAD",
      description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
  List<Workload> workloads = List.of(Workload.values());

  @Option(
      names = "--modes",
      split = ",",
      paramLabel = "MODE",
      description = "Any of plain, scoped, jit. Default: all.")
  List<Contender> modes = List.of(Contender.PLAIN, Contender.SCOPED, Contender.JIT);

  @Option(
      names = "--peers",
      split = ",",
      paramLabel = "PEER",
      description = "Any of nd4j, djl, tensorflow. The first use downloads all three, 400 MB.")
  List<Contender> peers = List.of();

  @Option(
      names = "--python",
      paramLabel = "PATH",
      description = "A Python that has the peers below.")
  String python = "";

  @Option(
      names = "--python-peers",
      split = ",",
      paramLabel = "PEER",
      description = "Any of torch, numpy, jax. Default: all, given --python.")
  @Nullable List<Contender> pythonPeers;

  @Option(
      names = "--scales",
      split = ",",
      paramLabel = "SCALE",
      description = "Any of base, odd, larger, smaller. Adds the time per element or FLOP.")
  List<Scale> scales = List.of(Scale.BASE);

  @Option(
      names = "--quick",
      description = "Takes 2 s a workload rather than 7, in one JVM for each contender.")
  boolean quick;

  @Option(names = "--warmup", paramLabel = "SECONDS", description = "The warm-up of a workload.")
  @Nullable Double warmup;

  @Option(names = "--time", paramLabel = "SECONDS", description = "How long it is then timed.")
  @Nullable Double time;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      description = "Keeps the best of N turns, or with --onnx their median.")
  int rounds = 1;

  @Option(names = "--no-shares", description = "Does not measure bandwidth and peak FLOPS.")
  boolean noShares;

  @Option(
      names = "--cold-start",
      description = "Times a short program in a fresh JVM instead, and on PyTorch given --python.")
  boolean coldStart;

  @Option(
      names = "--calls",
      arity = "0..1",
      fallbackValue = ".",
      paramLabel = "REGEX",
      description =
          "Times everyday calls instead, or those that match; beside NumPy and PyTorch given --python.")
  @Nullable String calls;

  @Option(
      names = "--onnx",
      paramLabel = "NPZ=MODEL",
      converter = OnnxComparison.Parser.class,
      description =
          "Times an ONNX model on those inputs instead, beside ONNX Runtime in --python. May be repeated.")
  List<OnnxComparison.Case> onnx = new ArrayList<>();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Prints this.")
  boolean help;

  private Bench() {}

  /** Runs the command. */
  public static void main(String[] args) throws IOException {
    List<String> words = List.of(args);
    if (words.contains("--jmh")) {
      List<String> raw = words.subList(words.indexOf("--jmh") + 1, args.length);
      org.openjdk.jmh.Main.main(raw.toArray(String[]::new));
      return;
    }
    System.exit(
        new CommandLine(new Bench())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExecutionExceptionHandler(Bench::fail)
            .execute(args));
  }

  private static int fail(Exception e, CommandLine command, CommandLine.ParseResult unused) {
    command.getErr().println("balboa bench: " + e.getMessage());
    return 1;
  }

  @Override
  public Integer call() throws IOException, InterruptedException, RunnerException {
    List<Contender> contenders = contenders();
    BenchTiming timing = timing();
    require(rounds > 0, "--rounds must be at least 1");
    IO.println(
        "%d cores, JDK %s.\n"
            .formatted(Runtime.getRuntime().availableProcessors(), Runtime.version()));
    if (coldStart) {
      IO.println(ColdStart.measure(python));
      return 0;
    }
    if (!onnx.isEmpty()) {
      require(!python.isEmpty(), "--onnx needs --python");
      IO.println(new OnnxComparison(timing, python, rounds).run(onnx));
      return 0;
    }
    if (calls != null) {
      new CallsComparison(calls, timing, python).run(modes, rounds);
      return 0;
    }
    CpuLimits limits = noShares ? null : CpuLimits.measure(timing);
    if (limits != null) {
      IO.println(limits.describe());
    }
    for (Scale scale : scales) {
      var comparison =
          new Comparison(contenders, workloads.stream().distinct().toList(), scale, timing, python);
      print(new Report(comparison, comparison.run(rounds)), limits);
    }
    return 0;
  }

  private void print(Report report, @Nullable CpuLimits limits) {
    boolean scaled = !scales.equals(List.of(Scale.BASE));
    if (scaled) {
      IO.println("## Sizes: " + report.comparison().scale().name().toLowerCase(Locale.ROOT) + "\n");
    }
    IO.println(report.microseconds());
    if (scaled) {
      IO.println(report.perUnit());
    }
    if (limits != null) {
      IO.println(report.shares(limits));
    }
    if (report.hasRatios()) {
      List<Workload> all = report.comparison().workloads();
      List<Workload> small = all.stream().filter(workload -> !workload.isLargeModel()).toList();
      IO.println(report.ratios());
      IO.println(report.summary("Times a peer's speed", all));
      if (!small.isEmpty() && small.size() < all.size()) {
        IO.println(report.summary("Without transformer and convnet", small));
      }
    }
  }

  private List<Contender> contenders() {
    List<Contender> all = new ArrayList<>(ofKind("--modes", modes, Kind.BALBOA));
    all.addAll(ofKind("--peers", peers, Kind.JVM));
    if (pythonPeers != null) {
      require(!python.isEmpty(), "--python-peers needs --python");
      all.addAll(ofKind("--python-peers", pythonPeers, Kind.PYTHON));
    } else if (!python.isEmpty()) {
      all.addAll(List.of(Contender.TORCH, Contender.NUMPY, Contender.JAX));
    }
    return all.stream().distinct().toList();
  }

  private static List<Contender> ofKind(String option, List<Contender> chosen, Kind kind) {
    for (Contender contender : chosen) {
      require(
          contender.kind() == kind,
          option + " does not take " + contender.label() + ": see --help");
    }
    return chosen;
  }

  private BenchTiming timing() {
    BenchTiming preset = quick ? BenchTiming.QUICK : BenchTiming.FULL;
    double warmupSeconds = Objects.requireNonNullElse(warmup, preset.warmupSeconds());
    double measuredSeconds = Objects.requireNonNullElse(time, preset.measuredSeconds());
    require(warmupSeconds > 0 && measuredSeconds > 0, "--warmup and --time must be above 0");
    return new BenchTiming(preset.forks(), warmupSeconds, measuredSeconds);
  }

  private static void require(boolean holds, String message) {
    if (!holds) {
      throw new IllegalArgumentException(message);
    }
  }
}
