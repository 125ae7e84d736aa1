package dev.balboa.examples;

import static dev.balboa.Index.sliceTo;
import static dev.balboa.plot.Plots.scatter;

import dev.balboa.Index;
import dev.balboa.Tensor;
import dev.balboa.linalg.Extent;
import dev.balboa.linalg.Linalg;
import dev.balboa.linalg.Svd;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Finds the directions in which the rows of a table vary most. */
@Command(
    name = "pca",
    description = "Find the principal components of a CSV file, and plot its rows on two.")
final class Pca implements Callable<Integer> {
  @Spec CommandSpec command;
  @Mixin TableInput input = new TableInput();
  @Mixin PlotOutput output = new PlotOutput();

  @Option(
      names = "--components",
      paramLabel = "N",
      description = "How many to print (default: ${DEFAULT-VALUE}).")
  int count = 2;

  @Option(
      names = "--standardise",
      description = "Give each column a deviation of 1 first, as columns in different units need.")
  boolean standardise;

  /**
   * Principal components, the largest first.
   *
   * @param directions {@code [columns, components]}, each of length 1
   * @param shares the part of the variance that each explains
   * @param scores {@code [rows, components]}: how far each row lies along each
   */
  record Components(Tensor directions, Tensor shares, Tensor scores) {
    static Components of(Tensor rows) {
      // The SVD keeps digits that the covariance matrix, which squares the data, would lose.
      Svd svd = Linalg.svd(rows.sub(rows.mean(0)), Extent.REDUCED);
      Tensor squares = svd.s().square();
      return new Components(svd.vh().transpose(), squares.div(squares.sum()), svd.u().mul(svd.s()));
    }
  }

  @Override
  public Integer call() throws IOException {
    TextTable table = input.read();
    if (table.names().size() < 2) {
      throw table.error("needs at least 2 columns.");
    }
    if (table.values().min(0).arrayEqual(table.values().max(0))) {
      throw table.error("has no components, since all its rows are the same.");
    }
    Require.within(command, "--components", count, 1, Math.min(table.rows(), table.names().size()));
    Components components = Components.of(standardise ? table.standardised() : table.values());

    PrintWriter console = command.commandLine().getOut();
    List<String> names = IntStream.rangeClosed(1, count).mapToObj(i -> "PC" + i).toList();
    table.printByColumn(console, names, components.directions().get(Index.all(), sliceTo(count)));
    for (int i = 0; i < count; i++) {
      double percent = 100 * components.shares().getDouble(i);
      console.printf(Locale.ROOT, "%s explains %.2f%% of the variance%n", names.get(i), percent);
    }
    Tensor scores = components.scores();
    output.show(scatter(scores.get(":, 0"), scores.get(":, 1")).xLabel("PC1").yLabel("PC2"));
    return 0;
  }
}
