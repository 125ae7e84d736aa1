package dev.balboa.cli;

import dev.balboa.graph.Graph;
import dev.balboa.graph.GraphSignature;
import dev.balboa.tensorflow.GraphSummary;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Tells what a model holds. */
@Command(
    name = "inspect",
    description =
        "List a model's inputs, outputs, signatures and ops, and all that Balboa lacks for it.")
final class Inspect implements Callable<Integer> {
  private static final int MOST_NAMES = 3;

  @Spec CommandSpec command;
  @Mixin ModelOptions model = new ModelOptions();

  @Option(names = "--dot", paramLabel = "FILE", description = "Also write a picture, for Graphviz.")
  @Nullable Path picture;

  @Override
  public Integer call() throws IOException {
    Graph graph = model.read();
    GraphSummary summary = GraphSummary.of(graph);
    graph.signatures().forEach(this::verdict);
    if (graph.signatures().isEmpty()) {
      section("Inputs", summary.inputs());
      section("Outputs", summary.outputs());
    }
    section(
        "Variables",
        GraphSummary.usedVariables(graph).entrySet().stream()
            .map(each ->
                each.getKey() + " " + each.getValue().dtype() + " " + each.getValue().shape())
            .toList());
    section(
        "Ops",
        summary.opCounts().entrySet().stream()
            .map(op -> "%5s %s".formatted(op.getValue(), op.getKey()))
            .toList());
    section(
        "Not supported (only runs that need these nodes fail)",
        summary.unsupported().entrySet().stream().map(Inspect::line).toList());
    if (picture != null) {
      Files.writeString(picture, graph.toDot());
    }
    return 0;
  }

  private void verdict(String title, GraphSignature signature) {
    List<String> lacks =
        GraphSummary.unsupported(signature).entrySet().stream().map(Inspect::line).toList();
    List<String> lines = new ArrayList<>(lacks);
    signature.inputs().forEach((name, input) -> lines.add("in  " + name + " = " + input));
    signature.outputs().forEach((name, output) -> lines.add("out " + name + " = " + output));
    section("Signature " + title + (lacks.isEmpty() ? " runs" : " cannot run"), lines);
  }

  private static String line(Map.Entry<String, List<String>> lack) {
    List<String> nodes = lack.getValue();
    int shown = Math.min(nodes.size(), MOST_NAMES);
    return lack.getKey()
        + " At "
        + String.join(", ", nodes.subList(0, shown))
        + (shown < nodes.size() ? " and " + (nodes.size() - shown) + " more" : "");
  }

  private void section(String title, List<?> lines) {
    PrintWriter console = command.commandLine().getOut();
    console.println(printable(title) + (lines.isEmpty() ? ": none" : ":"));
    lines.forEach(line -> console.println("  " + printable(line)));
  }

  /** A file's names must not steer the terminal. */
  static String printable(Object text) {
    return text.toString().replaceAll("\\p{C}", "?");
  }
}
