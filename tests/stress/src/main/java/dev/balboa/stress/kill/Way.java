package dev.balboa.stress.kill;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.variable;
import static dev.balboa.Balboa.zerosLike;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.graph.Graph;
import dev.balboa.io.Checkpoints;
import dev.balboa.io.Csv;
import dev.balboa.io.Npy;
import dev.balboa.io.Npz;
import dev.balboa.io.Safetensors;
import dev.balboa.tensorflow.GraphFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A way in which Balboa saves. Each save has a number, from which all its values follow. Where a
 * format has several parts, each holds the values, so that a mixture of two saves shows.
 */
enum Way {
  NPY("a.npy"),
  NPZ("a.npz"),
  COMPRESSED_NPZ("compressed.npz"),
  SAFETENSORS("a.safetensors"),
  CSV("a.csv"),
  CHECKPOINT("checkpoint.safetensors"),
  BINARY_GRAPH("a.pb"),
  TEXT_GRAPH("a.pbtxt"),
  META_GRAPH("a.meta"),
  SAVED_MODEL("model");

  /** More than any writer's buffer holds. */
  private static final int ROWS = 5000;

  private final String fileName;

  Way(String fileName) {
    this.fileName = fileName;
  }

  Path fileIn(Path folder) {
    return folder.resolve(fileName);
  }

  void save(Path folder, long number) throws IOException {
    Path file = fileIn(folder);
    Tensor values = valuesOf(number);
    Map<String, Tensor> named = Map.of("a", values, "b", values);
    switch (this) {
      case NPY -> Npy.write(file, values);
      case NPZ -> Npz.write(file, named);
      case COMPRESSED_NPZ -> Npz.writeCompressed(file, named);
      case SAFETENSORS -> Safetensors.write(file, named);
      case CSV -> Csv.write(file, values);
      case CHECKPOINT -> Checkpoints.save(file, List.of(values, values));
      case BINARY_GRAPH, TEXT_GRAPH, META_GRAPH -> GraphFiles.write(graphOf(values), file);
      case SAVED_MODEL -> GraphFiles.writeSavedModel(graphOf(values), file);
    }
  }

  /** Returns the number of the save that is there, or throws if it is not whole. */
  long savedNumber(Path folder) throws IOException {
    List<Tensor> parts = read(fileIn(folder));
    long number = parts.getFirst().toLongArray()[0];
    if (!parts.stream().allMatch(valuesOf(number)::arrayEqual)) {
      throw new IOException("its values are not all those of one save");
    }
    return number;
  }

  private List<Tensor> read(Path file) throws IOException {
    List<String> names = List.of("a", "b");
    Tensor blank = zerosLike(valuesOf(0));
    return switch (this) {
      case NPY -> List.of(Npy.read(file));
      case NPZ, COMPRESSED_NPZ -> List.copyOf(Npz.read(file, names).values());
      case SAFETENSORS -> List.copyOf(Safetensors.read(file, names).values());
      case CSV -> List.of(Csv.read(file));
      case CHECKPOINT -> Checkpoints.restore(file, List.of(blank, blank));
      case BINARY_GRAPH, TEXT_GRAPH, META_GRAPH -> {
        Graph graph = GraphFiles.read(file);
        graph.runTargets(Map.of(), List.of("init"));
        yield results(graph);
      }
      case SAVED_MODEL -> results(GraphFiles.read(file));
    };
  }

  private static Tensor valuesOf(long number) {
    return arange(4 * ROWS).reshape(ROWS, 4).add(number).cast(DType.FLOAT64);
  }

  /** A SavedModel keeps the constant in one file, and the variable in two others. */
  private static Graph graphOf(Tensor values) {
    Variable w = variable("w", values);
    return trace(
            (Tensor x) -> Map.of("constant", x.mul(values), "variable", x.mul(w.value())),
            placeholder("x", DType.FLOAT64))
        .graph();
  }

  private static List<Tensor> results(Graph graph) {
    return graph.run(Map.of("x", tensor(1.0)), List.of("constant", "variable"));
  }
}
