package dev.balboa.jmh;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.io.Npy;
import dev.balboa.io.Npz;
import dev.balboa.linalg.Linalg;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Times everyday calls beside NumPy and PyTorch, each in a process of its own, and checks that they
 * agree.
 */
final class CallsComparison {
  private static final List<Contender> MODES = List.of(Contender.PLAIN, Contender.SCOPED);
  private static final List<Contender> PEERS = List.of(Contender.NUMPY, Contender.TORCH);
  private static final double TOLERANCE = 1e-4;

  private record Cell(Contender contender, String call) {}

  private final String pattern;
  private final List<Call> calls;
  private final BenchTiming timing;
  private final String python;
  private final Map<Cell, Double> times = new HashMap<>();

  /**
   * Takes the calls whose names match a pattern, and a Python, without which there are no peers.
   */
  CallsComparison(String pattern, BenchTiming timing, String python) {
    this.pattern = pattern;
    this.calls = Calls.matching(pattern);
    this.timing = timing;
    this.python = python;
    if (calls.isEmpty()) {
      throw new IllegalArgumentException("no call's name matches " + pattern);
    }
  }

  /** Prints the tables of the best times of some rounds, and then throws if any results differ. */
  void run(List<Contender> modes, int rounds) throws IOException, InterruptedException {
    Exchange exchange = new Exchange(Files.createTempDirectory("balboa-calls"));
    try {
      writeInputs(exchange.folder());
      List<Contender> ours = MODES.stream().filter(modes::contains).toList();
      for (int round = 0; round < rounds; round++) {
        for (Contender contender :
            python.isEmpty() ? ours : Stream.concat(ours.stream(), PEERS.stream()).toList()) {
          time(contender, exchange.folder());
        }
      }
      IO.println(rows(ours) + "\n" + summary(ours));
      for (int row = 0; row < calls.size(); row++) {
        checkAgreement(exchange.folder(), row, ours);
      }
    } finally {
      exchange.delete();
    }
  }

  private void writeInputs(Path folder) throws IOException {
    for (int row = 0; row < calls.size(); row++) {
      Rng random = Balboa.rng(1);
      Map<String, Tensor> operands = new LinkedHashMap<>();
      calls
          .get(row)
          .inputs()
          .forEach(input ->
              operands.put(Character.toString('a' + operands.size()), input.apply(random)));
      Npz.write(folder.resolve(row + ".npz"), operands);
    }
    Files.write(folder.resolve("NUMPY.txt"), calls.stream().map(Call::numpy).toList());
    Files.write(folder.resolve("TORCH.txt"), calls.stream().map(Call::torch).toList());
  }

  private void time(Contender contender, Path folder) throws IOException, InterruptedException {
    System.err.println("Timing " + contender.label());
    List<String> command =
        new ArrayList<>(
            PEERS.contains(contender)
                ? Programs.python(python, "calls.py")
                : Programs.java(CallsColumn.class));
    command.addAll(
        List.of(
            contender.name(),
            folder.toString(),
            "" + timing.warmupSeconds(),
            "" + timing.measuredSeconds(),
            pattern));
    Programs.run(
        contender.label(),
        command,
        line -> {
          String[] words = line.split(" ", 2);
          Cell cell = new Cell(contender, calls.get(Integer.parseInt(words[0])).name());
          times.merge(cell, Double.parseDouble(words[1]), Math::min);
        });
  }

  private void checkAgreement(Path folder, int row, List<Contender> modes) throws IOException {
    Call call = calls.get(row);
    for (Contender peer :
        PEERS.stream().filter(peer -> Double.isFinite(timeOf(peer, call))).toList()) {
      Tensor theirs =
          Npy.read(folder.resolve(row + "." + peer.name() + ".npy")).cast(DType.FLOAT64);
      for (Contender mode : modes) {
        Tensor ours =
            Npy.read(folder.resolve(row + "." + mode.name() + ".npy")).cast(DType.FLOAT64);
        if (!ours.shape().equals(theirs.shape()) || !agree(call, ours, theirs)) {
          throw new IllegalStateException(
              "%s disagrees with %s on %s".formatted(mode.label(), peer.label(), call.name()));
        }
      }
    }
  }

  private static boolean agree(Call call, Tensor ours, Tensor theirs) {
    return call.isRandom()
        ? Math.abs(ours.std().item() / theirs.std().item() - 1) < 0.05
        : Linalg.vectorNorm(ours.sub(theirs)).item()
            <= TOLERANCE * Linalg.vectorNorm(theirs).item();
  }

  private double timeOf(Contender contender, Call call) {
    return times.getOrDefault(new Cell(contender, call.name()), Double.NaN);
  }

  /** Returns a mode's speed as a multiple of the better peer's, or NaN if there is none. */
  private double speedUp(Contender mode, Call call) {
    return PEERS.stream()
            .mapToDouble(peer -> timeOf(peer, call))
            .filter(Double::isFinite)
            .min()
            .orElse(Double.NaN)
        / timeOf(mode, call);
  }

  private Table rows(List<Contender> modes) {
    Table table = new Table();
    table.row("Microseconds");
    PEERS.forEach(peer -> table.cell(peer.label()));
    modes.forEach(mode -> List.of(mode.label(), "speed").forEach(table::cell));
    for (Call call : calls) {
      table.row(call.name());
      PEERS.forEach(peer -> table.cell(Table.figure(timeOf(peer, call))));
      for (Contender mode : modes) {
        table.cell(Table.figure(timeOf(mode, call)));
        table.cell(Table.figure(speedUp(mode, call)));
      }
    }
    return table;
  }

  private Table summary(List<Contender> modes) {
    Table table = new Table();
    table.row("Times the better peer's speed", "calls");
    modes.forEach(mode -> List.of(mode.label() + " mean", "median", "least").forEach(table::cell));
    Map<String, List<Call>> kinds = Calls.byKind();
    kinds.put("All", calls);
    kinds.forEach((kind, all) -> {
      List<Call> timed =
          all.stream()
              .filter(call -> modes.stream().anyMatch(mode -> speedUp(mode, call) > 0))
              .toList();
      if (!timed.isEmpty()) {
        table.row(kind, "" + timed.size());
        modes.forEach(mode ->
            addFigures(
                table, timed.stream().mapToDouble(call -> speedUp(mode, call)).sorted().toArray()));
      }
    });
    return table;
  }

  private static void addFigures(Table table, double[] ascending) {
    table.cell(Table.figure(Times.geometricMean(ascending)));
    table.cell(Table.figure(Times.median(ascending)));
    table.cell(Table.figure(ascending[0]));
  }
}
