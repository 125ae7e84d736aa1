package dev.balboa.tensorflow;

import dev.balboa.graph.Graph;
import dev.balboa.internal.files.AtomicFiles;
import dev.balboa.internal.transform.trace.RecordedGraph;
import dev.balboa.relocated.proto.GraphDef;
import dev.balboa.relocated.proto.MetaGraphDef;
import dev.balboa.relocated.protobuf.TextFormat;
import dev.balboa.tensorflow.export.Lowered;
import dev.balboa.tensorflow.export.Lowering;
import dev.balboa.tensorflow.model.Checkpoint;
import dev.balboa.tensorflow.model.GraphMessages;
import dev.balboa.tensorflow.model.LoadedGraph;
import dev.balboa.tensorflow.model.MetaGraphs;
import dev.balboa.tensorflow.model.ModelReader;
import dev.balboa.tensorflow.model.ScopedNodes;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Set;

/**
 * Reads TensorFlow's graphs, and writes graphs that stock TensorFlow runs with the values that
 * Balboa gives. A graph that was read is written as it was read, in its own form of control flow.
 *
 * {@snippet :
 * Traced<Tensor, Tensor> model = trace(x -> x.matmul(w).relu(), placeholder("x", FLOAT32, -1, 2));
 * GraphFiles.write(model.graph(), Path.of("model.pb"));
 * }
 */
public final class GraphFiles {
  private GraphFiles() {}

  /**
   * Reads a GraphDef or a MetaGraphDef, in binary or in text, or a SavedModel's folder with its
   * variables. The content decides the format. Of several graphs in a SavedModel, it takes the one
   * tagged {@code serve}. An op that Balboa lacks fails only the runs that need it.
   *
   * {@snippet :
   * Graph graph = GraphFiles.read(Path.of("model.pb"));
   * Tensor y = graph.run(Map.of("x:0", x), List.of("y:0")).getFirst();
   * }
   *
   * @throws IOException if it cannot be read, is none of those, or is damaged
   */
  public static Graph read(Path path) throws IOException {
    return ModelReader.read(path, null);
  }

  /** As {@link #read(Path)}, for the graph of a SavedModel that has exactly some tags. */
  public static Graph read(Path path, Set<String> tags) throws IOException {
    return ModelReader.read(path, Set.copyOf(tags));
  }

  /** As {@link #read(Path)}, for what a single file holds. Its variables have no values yet. */
  public static Graph read(byte[] bytes) throws IOException {
    return ModelReader.parse("the bytes", bytes.clone(), null);
  }

  /**
   * Gives the variables of a graph that was read from a {@code .meta} file or a SavedModel their
   * values from a checkpoint, as the graph's saver would.
   *
   * {@snippet :
   * Graph graph = GraphFiles.read(Path.of("model.ckpt.meta"));
   * GraphFiles.restore(graph, Path.of("model.ckpt"));
   * }
   *
   * @param prefix the checkpoint's index file, without {@code .index}
   * @throws IOException if the graph has no saver, or the checkpoint is damaged or does not fit
   * @throws IllegalArgumentException if the graph was traced
   */
  public static void restore(Graph graph, Path prefix) throws IOException {
    if (!(graph instanceof LoadedGraph loaded)) {
      throw new IllegalArgumentException(
          "restore: only TensorFlow's graphs have a saver. Use Checkpoints for a traced graph's variables.");
    }
    Checkpoint.restore(loaded, prefix);
  }

  /**
   * Writes a graph in the format that the file's extension names. The file is replaced in one step,
   * so a failure leaves the old one whole.
   *
   * @throws IllegalArgumentException if the extension is unknown, an op has no TensorFlow form, or
   *     the graph takes 2 GB or more
   */
  public static void write(Graph graph, Path file) throws IOException {
    write(graph, file, ControlFlow.FUNCTIONAL);
  }

  /** As {@link #write(Graph, Path)}, with branches and loops in some form. */
  public static void write(Graph graph, Path file, ControlFlow form) throws IOException {
    write(graph, file, form, "");
  }

  /**
   * Writes the nodes of one name scope, with that scope taken off their names. An input from beyond
   * it is named {@code $unbound_inputs_NAME}, and must be mapped on import; a {@code .meta} file
   * lists those in the collection {@code unbound_inputs}, and has no signature.
   *
   * @param exportScope a name scope, or {@code ""} for the whole graph
   * @throws IllegalArgumentException as {@link #write(Graph, Path)}, or if the scope has no node
   */
  public static void write(Graph graph, Path file, ControlFlow form, String exportScope)
      throws IOException {
    byte[] bytes = toBytes(graph, GraphFormat.of(file), form, exportScope);
    AtomicFiles.write(file, channel -> Channels.newOutputStream(channel).write(bytes));
  }

  /** Returns a graph as a binary GraphDef. */
  public static byte[] toBytes(Graph graph) {
    return toBytes(graph, GraphFormat.BINARY);
  }

  /** Returns what {@link #write} would put in a file of some format. */
  public static byte[] toBytes(Graph graph, GraphFormat format) {
    return toBytes(graph, format, ControlFlow.FUNCTIONAL);
  }

  /** Returns a graph as a binary GraphDef, with branches and loops in some form. */
  public static byte[] toBytes(Graph graph, ControlFlow form) {
    return toBytes(graph, GraphFormat.BINARY, form);
  }

  /** Returns what {@link #write} would put in a file of some format, in some form. */
  public static byte[] toBytes(Graph graph, GraphFormat format, ControlFlow form) {
    return toBytes(graph, format, form, "");
  }

  /** Returns what {@link #write(Graph, Path, ControlFlow, String)} would put in a file. */
  public static byte[] toBytes(
      Graph graph, GraphFormat format, ControlFlow form, String exportScope) {
    if (graph instanceof LoadedGraph loaded) {
      MetaGraphDef message =
          new LoadedMessages(loaded, form, exportScope).withInitializer().build();
      return switch (format) {
        case META -> message.toByteArray();
        case BINARY -> toBytes(message.getGraphDef(), format);
        case TEXT -> toBytes(LoadedMessages.withoutUnknownFields(message.getGraphDef()), format);
      };
    }
    RecordedGraph recorded = RecordedGraph.toExport(graph);
    Lowered lowered = lower(recorded, form);
    if (format == GraphFormat.META) {
      return MetaGraphs.of(recorded, lowered, exportScope).build().toByteArray();
    }
    return toBytes(GraphMessages.graphDef(ScopedNodes.of(lowered, exportScope)), format);
  }

  private static byte[] toBytes(GraphDef message, GraphFormat format) {
    return format == GraphFormat.BINARY
        ? message.toByteArray()
        : TextFormat.printer().printToString(message).getBytes(StandardCharsets.UTF_8);
  }

  /**
   * Writes a SavedModel, the folder that TensorFlow's servers load. It is tagged {@code serve}, its
   * {@code serving_default} signature has the traced function's inputs and results, and its
   * checkpoint has the present values of the variables and generators. A SavedModel that is there
   * already is replaced, and a failure leaves it as it was. Other files in its folder stay.
   *
   * {@snippet :
   * GraphFiles.writeSavedModel(model.graph(), Path.of("models/digits/1"));
   * }
   *
   * @throws IOException if the folder holds something other than a SavedModel, or writing fails
   * @throws IllegalArgumentException if an op has no TensorFlow form, or the graph takes 2 GB or
   *     more without its variables
   */
  public static void writeSavedModel(Graph graph, Path folder) throws IOException {
    writeSavedModel(graph, folder, ControlFlow.FUNCTIONAL);
  }

  /** As {@link #writeSavedModel(Graph, Path)}, with branches and loops in some form. */
  public static void writeSavedModel(Graph graph, Path folder, ControlFlow form)
      throws IOException {
    if (graph instanceof LoadedGraph loaded) {
      new LoadedMessages(loaded, form, "").writeSavedModel(folder);
    } else {
      SavedModels.write(RecordedGraph.toExport(graph), folder, form);
    }
  }

  static Lowered lower(RecordedGraph graph, ControlFlow form) {
    return switch (form) {
      case FUNCTIONAL -> Lowering.functional(graph);
      case DATAFLOW -> Lowering.dataflow(graph);
    };
  }
}
