package dev.balboa.examples;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.plot.Plots.plot;
import static dev.balboa.plot.Plots.scatter;

import dev.balboa.Balboa;
import dev.balboa.Index;
import dev.balboa.Tensor;
import dev.balboa.linalg.Linalg;
import dev.balboa.linalg.Lstsq;
import dev.balboa.plot.Plot;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Fits one column of a table as a constant plus a multiple of each other column. */
@Command(
    name = "least-squares",
    description = "Fit one column of a CSV file to the others, and plot the fit.")
final class Regression implements Callable<Integer> {
  @Spec CommandSpec command;
  @Mixin TableInput input = new TableInput();
  @Mixin PlotOutput output = new PlotOutput();

  @Option(
      names = "--target",
      paramLabel = "NAME",
      description = "The column to predict (default: the last).")
  @Nullable String target;

  record Fit(Tensor slopes, Tensor intercept) {
    Tensor predict(Tensor rows) {
      return rows.matmul(slopes).add(intercept);
    }
  }

  static Fit fit(TextTable predictors, Tensor y) throws IOException {
    // Standardising takes the place of a column of ones. It also keeps a column of timestamps from
    // making the others look like rounding errors.
    Lstsq found = Linalg.lstsq(predictors.standardised(), y.sub(y.mean()), 1e-10);
    if (found.rank().getLong() < predictors.names().size()) {
      throw predictors.error(
          "no one fit is best: a predictor is constant or follows from the others, or the rows are"
              + " too few. Pick fewer with --columns.");
    }
    Tensor slopes = found.solution().div(predictors.values().std(0));
    return new Fit(slopes, y.mean().sub(predictors.values().mean(0).vecdot(slopes)));
  }

  @Override
  public Integer call() throws IOException {
    TextTable table = input.read();
    if (table.names().size() < 2) {
      throw table.error("needs at least 2 columns: a target and a predictor.");
    }
    int column = target == null ? table.names().size() - 1 : table.names().indexOf(target);
    Require.that(command, column >= 0, "--target must be one of " + table.names() + ".");
    String name = table.names().get(column);
    Tensor y = table.values().get(Index.all(), Index.at(column));
    if (y.min().arrayEqual(y.max())) {
      throw table.error("there is nothing to fit, since " + name + " never changes.");
    }
    TextTable predictors = without(table, column);

    Fit fit = fit(predictors, y);
    Tensor fitted = fit.predict(predictors.values());
    Tensor meanSquare = y.sub(fitted).square().mean();

    PrintWriter console = command.commandLine().getOut();
    console.printf(Locale.ROOT, "%s = %.6g + the sum of%n", name, fit.intercept().item());
    predictors.printByColumn(console, List.of("times"), fit.slopes().expandDims(1));
    console.printf(
        Locale.ROOT,
        "R^2 %.6f, root mean square error %.6g%n",
        1 - meanSquare.div(y.var()).item(),
        meanSquare.sqrt().item());
    output.show(draw(predictors, y, fitted).yLabel(name));
    return 0;
  }

  /** Draws the data against the one predictor, or against the fit if there are several. */
  private static Plot draw(TextTable predictors, Tensor y, Tensor fitted) {
    boolean single = predictors.names().size() == 1;
    Tensor x = single ? predictors.values().flatten() : fitted;
    Tensor ends = Balboa.stack(List.of(x.argmin(), x.argmax()), 0);
    return scatter(x, y)
        .and(plot(x.take(ends), fitted.take(ends)))
        .legend("data", "fit")
        .xLabel(single ? predictors.names().getFirst() : "fitted value");
  }

  private static TextTable without(TextTable table, int column) {
    int[] others = IntStream.range(0, table.names().size()).filter(i -> i != column).toArray();
    return new TextTable(
        table.source(),
        IntStream.of(others).mapToObj(table.names()::get).toList(),
        table.values().take(tensor(others), 1));
  }
}
