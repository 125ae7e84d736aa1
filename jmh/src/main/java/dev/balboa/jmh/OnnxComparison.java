package dev.balboa.jmh;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.graph.Graph;
import dev.balboa.io.Npy;
import dev.balboa.io.Npz;
import dev.balboa.linalg.Linalg;
import dev.balboa.onnx.OnnxFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/**
 * Times warm runs of ONNX models beside ONNX Runtime. The two take turns, each in a process of its
 * own.
 */
final class OnnxComparison {
  private static final String SCRIPT = "on_onnxruntime.py";

  /** A model, and a file of its inputs. */
  record Case(Path inputs, Path model) {}

  /** Reads a case from {@code NPZ=MODEL}. */
  static final class Parser implements ITypeConverter<Case> {
    @Override
    public Case convert(String text) {
      String[] files = text.split("=", 2);
      if (files.length < 2) {
        throw new TypeConversionException("expected NPZ=MODEL, but found " + text);
      }
      return new Case(Path.of(files[0]), Path.of(files[1]));
    }
  }

  private final BenchTiming timing;
  private final String python;
  private final int rounds;

  /** Takes a Python that has onnxruntime. */
  OnnxComparison(BenchTiming timing, String python, int rounds) {
    this.timing = timing;
    this.python = python;
    this.rounds = rounds;
  }

  /**
   * Returns the median times, and how far apart the first outputs are, for each file of inputs and
   * its model.
   */
  Table run(List<Case> cases) throws IOException, InterruptedException {
    Table table = new Table();
    table.row("Milliseconds", "balboa", "onnxruntime", "speed", "relative difference");
    DoubleStream.Builder speeds = DoubleStream.builder();
    Exchange exchange = new Exchange(Files.createTempDirectory("balboa-onnx"));
    try {
      for (Case one : cases) {
        speeds.add(addRow(table, one.model(), one.inputs(), exchange.folder()));
      }
    } finally {
      exchange.delete();
    }
    table.row(
        "Geometric mean", "", "", Table.figure(Times.geometricMean(speeds.build().toArray())), "");
    return table;
  }

  private double addRow(Table table, Path model, Path inputs, Path folder)
      throws IOException, InterruptedException {
    System.err.println("Timing " + model + " on " + inputs);
    Path ours = folder.resolve("ours.npy");
    Path theirs = folder.resolve("theirs.npy");
    double[] ourTimes = new double[rounds];
    double[] theirTimes = new double[rounds];
    for (int round = 0; round < rounds; round++) {
      ourTimes[round] =
          time("balboa", Programs.java(OnnxComparison.class), List.of(model, inputs, ours));
      theirTimes[round] =
          time("onnxruntime", Programs.python(python, SCRIPT), List.of(model, inputs, theirs));
    }
    double speed = Times.median(theirTimes) / Times.median(ourTimes);
    table.row(
        model.getFileName() + " on " + inputs.getFileName(),
        Table.figure(Times.median(ourTimes)),
        Table.figure(Times.median(theirTimes)),
        Table.figure(speed),
        "%.1e".formatted(difference(ours, theirs)));
    return speed;
  }

  private static double difference(Path ours, Path theirs) throws IOException {
    Tensor expected = Npy.read(theirs).cast(DType.FLOAT64);
    return Linalg.vectorNorm(expected.sub(Npy.read(ours))).div(Linalg.vectorNorm(expected)).item();
  }

  private double time(String name, List<String> program, List<Path> files)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(program);
    files.forEach(file -> command.add(file.toString()));
    command.addAll(List.of("" + timing.warmupSeconds(), "" + timing.measuredSeconds()));
    List<String> lines = new ArrayList<>();
    Programs.run(name, command, lines::add);
    return Double.parseDouble(lines.getLast()) / 1e3;
  }

  /**
   * Balboa's turn. It takes {@code MODEL INPUTS OUTPUT WARMUP MEASURED}, and prints microseconds.
   */
  static void main(String[] args) throws IOException {
    Graph model = OnnxFiles.read(Path.of(args[0]));
    Map<String, Tensor> feeds = Npz.read(Path.of(args[1]));
    List<String> outputs =
        model.signatures().values().stream()
            .flatMap(signature -> signature.outputs().keySet().stream())
            .sorted()
            .toList();
    IO.println(
        CallsColumn.microseconds(
            () -> model.run(feeds, outputs),
            Double.parseDouble(args[3]),
            Double.parseDouble(args[4])));
    Npy.write(Path.of(args[2]), model.run(feeds, outputs).getFirst());
  }
}
