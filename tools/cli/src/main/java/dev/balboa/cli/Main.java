package dev.balboa.cli;

import java.io.IOException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The commands that the launcher hands to Java. */
@Command(
    name = "balboa",
    subcommands = {Info.class, Inspect.class, RunModel.class})
public final class Main {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  private Main() {}

  /** Runs the command that the first argument names. */
  public static void main(String[] args) {
    System.exit(commandLine().execute(args));
  }

  static CommandLine commandLine() {
    return new CommandLine(new Main())
        .setExpandAtFiles(false)
        .setExecutionExceptionHandler((exception, command, _) -> {
          command
              .getErr()
              .println("balboa " + command.getCommandName() + ": " + message(exception));
          return CommandLine.ExitCode.SOFTWARE;
        });
  }

  /** Returns the words for a fault in what the user gave, and throws any other. */
  private static String message(Exception exception) throws Exception {
    return switch (exception) {
      case IOException failure -> FileErrors.describe(failure);
      case IllegalArgumentException _,
          IllegalStateException _,
          IndexOutOfBoundsException _,
          ArithmeticException _ ->
          String.valueOf(exception.getMessage()).replaceFirst("^run: ", "");
      default -> throw exception;
    };
  }
}
