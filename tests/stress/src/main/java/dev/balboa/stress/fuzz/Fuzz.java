package dev.balboa.stress.fuzz;

import com.code_intelligence.jazzer.Jazzer;
import dev.balboa.stress.jvm.Jvm;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs each fuzzer in a JVM of its own, with little memory. */
@Command(
    name = "fuzz",
    description =
        "Fuzz the parsers. Fails on an undocumented exception, a crash, a hang, or memory out of"
            + " proportion to the input.")
public final class Fuzz implements Callable<Integer> {
  private static final List<String> JVM_FLAGS =
      List.of(
          "-Xmx512m",
          "-Dbalboa.memory.limit=512m",
          "-Dbalboa.checked=true",
          "-XX:+UseSerialGC",
          "-XX:-OmitStackTraceInFastThrow",
          "-XX:+EnableDynamicAgentLoading",
          "-Djdk.attach.allowAttachSelf=true");

  /** An input that takes this long hangs. Most take a millisecond, but a machine may be busy. */
  private static final int HANG_SECONDS = 60;

  @Parameters(paramLabel = "NAME", description = "Of ${COMPLETION-CANDIDATES}. By default, all.")
  List<Subject> subjects = new ArrayList<>();

  @Option(names = "--minutes", description = "The time for each. By default, ${DEFAULT-VALUE}.")
  double minutes = 5;

  @Option(
      names = "--folder",
      description = "Keeps the corpora, logs and findings. By default, ${DEFAULT-VALUE}.")
  Path folder = Path.of("target", "fuzz");

  @Option(names = "--findings", description = "Stop each after so many. By default, 1.")
  int findings = 1;

  Fuzz() {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    boolean clean = true;
    for (Subject subject : subjects.isEmpty() ? List.of(Subject.values()) : subjects) {
      clean &= run(subject, folder.resolve(subject.toString()).toAbsolutePath());
    }
    return clean ? 0 : 1;
  }

  private boolean run(Subject subject, Path home) throws IOException, InterruptedException {
    Files.createDirectories(home.resolve(Driver.CORPUS));
    Path log = home.resolve("log.txt");
    long seconds = Math.max(1, Math.round(minutes * 60));
    Process child =
        Jvm.command(JVM_FLAGS, Jazzer.class, arguments(subject, seconds))
            .directory(home.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    boolean clean;
    try {
      clean =
          child.waitFor(seconds + 10 * HANG_SECONDS, TimeUnit.SECONDS) && child.exitValue() == 0;
    } finally {
      child.destroyForcibly();
    }
    String text = Files.readString(log, StandardCharsets.ISO_8859_1);
    // A run that may go on after a finding ends well.
    clean &= !text.contains("== Java Exception");
    System.out.printf(
        "%-12s %9s inputs, %6s edges covered: %s%n",
        subject,
        last("number_of_executed_units: (\\d+)", text),
        last("cov: (\\d+)", text),
        clean ? "no fault" : "FAULT. See " + log);
    return clean;
  }

  private String[] arguments(Subject subject, long seconds) {
    return new String[] {
      "--target_class=" + Driver.class.getName(),
      "--target_args=" + subject.name(),
      "--custom_hooks=" + Meter.class.getName(),
      "--instrumentation_includes=dev.balboa.**",
      "--instrumentation_excludes=dev.balboa.kernels.**:dev.balboa.ffi.**:dev.balboa.relocated.**",
      "--custom_hook_includes=dev.balboa.**",
      "--keep_going=" + findings,
      "-dict=" + Driver.DICTIONARY,
      "-max_len=" + Driver.LONGEST_INPUT,
      "-max_total_time=" + seconds,
      "-timeout=" + HANG_SECONDS,
      "-rss_limit_mb=2048",
      "-print_final_stats=1",
      Driver.CORPUS
    };
  }

  private static String last(String pattern, String text) {
    return Pattern.compile(pattern)
        .matcher(text)
        .results()
        .map(match -> match.group(1))
        .reduce((_, later) -> later)
        .orElse("?");
  }
}
