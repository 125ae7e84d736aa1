package dev.balboa.stress.onednn;

import dev.balboa.stress.jvm.Jvm;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs {@link Trials} under each instruction set, since each has kernels of its own. */
@Command(name = "onednn", description = "Compare oneDNN with the Java kernels on random shapes.")
public final class OneDnnSearch implements Callable<Integer> {
  @Option(names = "--seconds", description = "How long for each (default: ${DEFAULT-VALUE}).")
  int seconds = 60;

  @Option(names = "--seed", description = "The first trial (default: ${DEFAULT-VALUE}).")
  long seed;

  @Option(
      names = "--isa",
      split = ",",
      description = "Values of ONEDNN_MAX_CPU_ISA (default: ${DEFAULT-VALUE}).")
  List<String> instructionSets = List.of("ALL", "AVX2", "AVX", "SSE41");

  /** Creates the command. */
  public OneDnnSearch() {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    boolean passed = true;
    for (String instructionSet : instructionSets) {
      ProcessBuilder trials =
          Jvm.command(List.of("-Dbalboa.checked=true"), Trials.class, "" + seed, "" + seconds);
      trials.environment().put("ONEDNN_MAX_CPU_ISA", instructionSet);
      passed &= report(trials.redirectErrorStream(true).start());
    }
    return passed ? 0 : 1;
  }

  /** Shows the total, or else the last trial that began and all that followed it. */
  private static boolean report(Process trials) throws IOException, InterruptedException {
    List<String> lines = trials.inputReader().readAllLines();
    boolean passed = trials.waitFor() == 0;
    int first = Math.max(0, lines.size() - 1);
    while (!passed && first > 0 && !lines.get(first).startsWith(Trials.ANNOUNCEMENT)) {
      first--;
    }
    lines.subList(first, lines.size()).forEach(System.out::println);
    return passed;
  }
}
