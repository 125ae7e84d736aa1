package dev.balboa.stress.soak;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs a short {@link Soak} under each of the JVM settings that change what Balboa does. */
@Command(name = "jvms", description = "Run a short soak without C2 or FMA, and on each collector.")
public final class Jvms implements Callable<Integer> {
  /** Garbage that is never found fills this in a few seconds, and so fails the run. */
  private static final String LIMIT = "-Dbalboa.memory.limit=512m";

  private static final List<String> SETTINGS =
      List.of(
          "-XX:TieredStopAtLevel=1",
          "-XX:-UseFMA",
          "-XX:UseAVX=0",
          "-XX:+UseSerialGC",
          "-XX:+UseParallelGC",
          "-XX:+UseG1GC",
          "-XX:+UseZGC",
          "-XX:+UseSerialGC -XX:+DisableExplicitGC",
          "-XX:+UseParallelGC -XX:+DisableExplicitGC",
          "-XX:+UseG1GC -XX:+DisableExplicitGC",
          "-XX:+UseZGC -XX:+DisableExplicitGC",
          "-XX:+UseG1GC -XX:+ExplicitGCInvokesConcurrent",
          "-Dbalboa.onednn=off",
          "-Dbalboa.threads=7",
          "-Dbalboa.checked=true");

  @Option(names = "--seconds", description = "How long for each (default: ${DEFAULT-VALUE}).")
  int seconds = 20;

  /** Creates the command. */
  public Jvms() {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    boolean passed = true;
    for (String setting : SETTINGS) {
      passed &= soak(setting);
    }
    return passed ? 0 : 1;
  }

  private boolean soak(String setting) throws IOException, InterruptedException {
    // Only x86 has UseAVX.
    String flags = "-XX:+IgnoreUnrecognizedVMOptions -Xmx512m " + LIMIT + " " + setting;
    Process child =
        SoakRun.command(List.of(flags.split(" ")), seconds, 0).redirectErrorStream(true).start();
    List<String> lines = child.inputReader().readAllLines();
    boolean passed = child.waitFor() == 0;
    System.out.printf("%-48s %s%n", setting, passed ? lines.getLast() : String.join("\n", lines));
    return passed;
  }
}
