package dev.balboa.examples;

import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.where;
import static dev.balboa.plot.Plots.scatter;

import dev.balboa.Balboa;
import dev.balboa.Index;
import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.plot.Plot;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Groups the rows of a table by Lloyd's algorithm, from several k-means++ starts. */
@Command(name = "kmeans", description = "Cluster the rows of a CSV file, and plot the clusters.")
final class KMeans implements Callable<Integer> {
  private static final int STARTS = 5;

  @Spec CommandSpec command;
  @Mixin TableInput input = new TableInput();
  @Mixin PlotOutput output = new PlotOutput();

  @Option(
      names = {"-k", "--clusters"},
      paramLabel = "N",
      description = "How many clusters to find (default: ${DEFAULT-VALUE}).")
  int clusters = 3;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Picks the first centres (default: ${DEFAULT-VALUE}).")
  long seed = 0;

  /**
   * Rows, each given to its nearest centre.
   *
   * @param inertia the sum of their squared distances from it
   */
  record Clustering(Tensor centres, Tensor labels, Tensor inertia) {
    static Clustering around(Tensor rows, Tensor centres) {
      // jit fuses this into one loop, so [rows, clusters, columns] is never in memory.
      Tensor distances = rows.expandDims(1).sub(centres).square().sum(2);
      return new Clustering(centres, distances.argmin(1), distances.min(1).sum());
    }

    Tensor sizes() {
      return Balboa.onesLike(labels).segmentSum(labels, centres.size(0));
    }

    /** Moves each centre to the mean of its rows. One that has none stays. */
    Clustering improve(Tensor rows) {
      Tensor sizes = sizes().expandDims(1);
      Tensor means = rows.segmentSum(labels, centres.size(0)).div(sizes);
      return around(rows, where(sizes.gt(0), means, centres));
    }
  }

  static Clustering cluster(TextTable table, int clusters, Rng random) throws IOException {
    Tensor rows = table.values();
    Function<Tensor, Clustering> assign = jit(centres -> Clustering.around(rows, centres));
    Function<Clustering, Clustering> improve = jit(clustering -> clustering.improve(rows));
    List<Clustering> results = new ArrayList<>();
    for (int start = 0; start < STARTS; start++) {
      Clustering next = assign.apply(spreadOut(table, clusters, random));
      Clustering last;
      do {
        last = next;
        next = improve.apply(last);
      } while (next.inertia().item() < last.inertia().item());
      results.add(next);
    }
    return Collections.min(results, Comparator.comparingDouble(result -> result.inertia().item()));
  }

  /** Picks rows, each with a chance in proportion to its squared distance from those before it. */
  private static Tensor spreadOut(TextTable table, int count, Rng random) throws IOException {
    Tensor rows = table.values();
    Tensor weights = Balboa.ones(rows.dtype(), table.rows());
    List<Tensor> centres = new ArrayList<>();
    while (centres.size() < count) {
      if (weights.max().item() == 0) {
        throw table.error(
            "cannot make %s clusters of %s different rows.".formatted(count, centres.size()));
      }
      Tensor centre = rows.get(random.categorical(weights.log()));
      Tensor distances = rows.sub(centre).square().sum(1);
      weights = centres.isEmpty() ? distances : weights.minimum(distances);
      centres.add(centre);
    }
    return stack(centres, 0);
  }

  @Override
  public Integer call() throws IOException {
    Require.within(command, "--clusters", clusters, 1, 100);
    TextTable table = input.read();
    Clustering found = cluster(table, clusters, rng(seed));

    PrintWriter console = command.commandLine().getOut();
    List<String> names = IntStream.rangeClosed(1, clusters).mapToObj(i -> "cluster " + i).toList();
    table.printByColumn(console, names, found.centres().transpose());
    console.printf(
        Locale.ROOT,
        "sizes %s, sum of squared distances %.6g%n",
        Arrays.toString(found.sizes().toLongArray()),
        found.inertia().item());
    output.show(draw(table, found.labels()).legend(names.toArray(String[]::new)));
    return 0;
  }

  /** Draws the first column against the second, or against itself if it is the only one. */
  private Plot draw(TextTable table, Tensor labels) {
    int second = Math.min(1, table.names().size() - 1);
    return IntStream.range(0, clusters)
        .mapToObj(cluster -> table.values().get(labels.eq(cluster)).transpose())
        .map(columns -> scatter(columns.get(Index.at(0)), columns.get(Index.at(second))))
        .reduce(Plot::and)
        .orElseThrow()
        .xLabel(table.names().getFirst())
        .yLabel(table.names().get(second));
  }
}
