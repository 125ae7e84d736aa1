package dev.balboa.stress;

import dev.balboa.stress.fuzz.Fuzz;
import dev.balboa.stress.huge.Huge;
import dev.balboa.stress.kill.Kill;
import dev.balboa.stress.onednn.OneDnnSearch;
import dev.balboa.stress.scaling.Scaling;
import dev.balboa.stress.soak.Jvms;
import dev.balboa.stress.soak.Soak;
import dev.balboa.stress.views.Views;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The launcher's {@code stress} command. A run that finds a fault exits with status 1. */
@Command(
    name = "balboa stress",
    subcommands = {
      Huge.class,
      Views.class,
      Fuzz.class,
      Kill.class,
      Soak.class,
      Jvms.class,
      OneDnnSearch.class,
      Scaling.class
    })
public final class Stress {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  private Stress() {}

  /** Starts the run that the first argument names. */
  public static void main(String[] args) {
    System.exit(new CommandLine(new Stress()).setExpandAtFiles(false).execute(args));
  }
}
