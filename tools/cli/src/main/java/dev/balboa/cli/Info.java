package dev.balboa.cli;

import dev.balboa.Balboa;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Tells how Balboa runs on this machine. */
@Command(
    name = "info",
    description =
        "Show the vector width, the threads, oneDNN's version or why it is off, and memory.")
final class Info implements Runnable {
  @Spec CommandSpec command;

  @Override
  public void run() {
    command.commandLine().getOut().println(Balboa.info());
  }
}
