package dev.balboa.examples;

import dev.balboa.cli.FileErrors;
import java.io.IOException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;

/** Runs an example by its name, or lists them. */
@Command(
    name = "balboa example",
    synopsisSubcommandLabel = "NAME [ARGS...]",
    commandListHeading = "Examples:%n",
    footer = "%nThe example spark trains on a local Spark cluster. Its first run downloads Spark.",
    subcommands = {
      Regression.class,
      Pca.class,
      KMeans.class,
      Heat.class,
      Newton.class,
      PeakFit.class,
      Solitons.class,
      Epidemic.class,
      Digits.class,
      FineTune.class,
      Rnn.class,
      Mnist.class,
      ResNet.class,
      Transformer.class,
      Llama.class,
      Embed.class,
      Serve.class
    })
public final class Examples implements Runnable {
  @Spec CommandSpec command;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  private Examples() {}

  /** Runs the example that the first argument names. */
  public static void main(String[] args) {
    System.exit(commandLine().execute(args));
  }

  static CommandLine commandLine() {
    return new CommandLine(new Examples())
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExecutionExceptionHandler((exception, example, _) -> {
          if (!(exception instanceof IOException failure)) {
            throw exception;
          }
          example.getErr().println(example.getCommandName() + ": " + FileErrors.describe(failure));
          return CommandLine.ExitCode.SOFTWARE;
        });
  }

  @Override
  public void run() {
    command.commandLine().usage(command.commandLine().getOut());
  }
}
