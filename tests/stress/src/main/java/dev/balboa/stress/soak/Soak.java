package dev.balboa.stress.soak;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Starts a {@link SoakRun}. */
@Command(name = "soak", description = "Run mixed, checked work on 8 threads, and watch memory.")
public final class Soak implements Callable<Integer> {
  @Option(
      names = "--seconds",
      description = "How long (default: ${DEFAULT-VALUE}). A shorter run does not judge the drift.")
  int seconds = SoakRun.FULL_SECONDS;

  @Option(names = "--seed", description = "The first job's seed (default: ${DEFAULT-VALUE}).")
  long firstSeed;

  /** Creates the command. */
  public Soak() {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    return SoakRun.command(List.of(), seconds, firstSeed).inheritIO().start().waitFor();
  }
}
