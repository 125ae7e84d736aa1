package dev.balboa.jmh;

import static dev.balboa.jmh.Table.figure;

import dev.balboa.jmh.Contender.Kind;
import dev.balboa.jmh.Cost.Bound;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** The tables of one comparison. */
record Report(Comparison comparison, Times times) {
  String microseconds() {
    Table table = new Table();
    table.row("Microseconds");
    comparison.contenders().forEach(contender -> table.cell(contender.label()));
    for (Workload workload : comparison.workloads()) {
      table.row(workload.label());
      comparison.contenders().forEach(c -> table.cell(figure(times.of(c, workload))));
    }
    return table.toString();
  }

  /** Returns times that can be compared between scales. */
  String perUnit() {
    Table table = new Table();
    table.row("Picoseconds", "per");
    comparison.contenders().forEach(contender -> table.cell(contender.label()));
    for (Workload workload : comparison.workloads()) {
      Cost cost = Cost.of(workload, comparison.scale());
      table.row(workload.label(), cost.bound() == Bound.MEMORY ? "element" : "FLOP");
      for (Contender contender : comparison.contenders()) {
        table.cell(figure(times.of(contender, workload) * 1e6 / cost.units()));
      }
    }
    return table.toString();
  }

  String shares(CpuLimits limits) {
    Table table = new Table();
    table.row("Percent", "of");
    modes().forEach(mode -> table.cell(mode.label()));
    for (Workload workload : comparison.workloads()) {
      Cost cost = Cost.of(workload, comparison.scale());
      table.row(workload.label(), cost.bound() == Bound.MEMORY ? "bandwidth" : "peak FLOPS");
      for (Contender mode : modes()) {
        table.cell(figure(100 * limits.leastMicroseconds(cost) / times.of(mode, workload)));
      }
    }
    return table.toString();
  }

  boolean hasRatios() {
    return !peers().isEmpty();
  }

  String ratios() {
    Table table = new Table();
    table.row("Times the best peer's speed");
    modes().forEach(mode -> table.cell(mode.label()));
    for (Workload workload : comparison.workloads()) {
      table.row(workload.label());
      modes().forEach(mode -> table.cell(figure(times.speedUp(mode, peers(), workload))));
    }
    return table.toString();
  }

  /** Sums up the ratios, over those of the workloads that a peer ran. */
  String summary(String title, List<Workload> workloads) {
    Table table = new Table();
    table.row(title, "Workloads", "Geometric mean", "Median", "Lowest", "at");
    for (Contender mode : modes()) {
      for (Contender peer : peers()) {
        String name = mode.label() + " against " + peer.label();
        summarise(table, name, workloads, w -> times.speedUp(mode, List.of(peer), w));
      }
      if (peers().size() > 1) {
        String name = mode.label() + " against the best";
        summarise(table, name, workloads, w -> times.speedUp(mode, peers(), w));
      }
    }
    return table.toString();
  }

  private static void summarise(
      Table table, String name, List<Workload> workloads, ToDoubleFunction<Workload> speedUp) {
    List<Workload> lowestFirst =
        workloads.stream()
            .filter(workload -> Double.isFinite(speedUp.applyAsDouble(workload)))
            .sorted(Comparator.comparingDouble(speedUp))
            .toList();
    if (lowestFirst.isEmpty()) {
      return;
    }
    double[] ratios = lowestFirst.stream().mapToDouble(speedUp).toArray();
    table.row(
        name,
        String.valueOf(ratios.length),
        figure(Times.geometricMean(ratios)),
        figure(Times.median(ratios)),
        figure(ratios[0]),
        lowestFirst.getFirst().label());
  }

  private List<Contender> modes() {
    return comparison.contenders().stream().filter(c -> c.kind() == Kind.BALBOA).toList();
  }

  private List<Contender> peers() {
    return comparison.contenders().stream().filter(c -> c.kind() != Kind.BALBOA).toList();
  }
}
