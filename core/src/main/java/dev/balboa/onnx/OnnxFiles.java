package dev.balboa.onnx;

import dev.balboa.Tensor;
import dev.balboa.graph.Graph;
import dev.balboa.internal.files.AtomicFiles;
import dev.balboa.internal.files.ReadLimits;
import dev.balboa.internal.transform.trace.RecordedGraph;
import dev.balboa.onnx.export.ModelWriter;
import dev.balboa.onnx.model.OnnxGraph;
import dev.balboa.relocated.onnx.ModelProto;
import dev.balboa.relocated.onnx.TensorProto;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.Map;

/**
 * Reads and writes ONNX models. Values go by the model's own names, with no {@code ":0"}.
 *
 * {@snippet :
 * Graph model = OnnxFiles.read(Path.of("model.onnx"));
 * Tensor logits = model.run(Map.of("images", images), List.of("logits")).getFirst();
 * }
 */
public final class OnnxFiles {
  private static final int MOST_BYTES = Integer.MAX_VALUE - 8;

  private OnnxFiles() {}

  /**
   * Reads a model, with any weights that lie in other files of its folder. Its inputs and outputs
   * are those of the signature {@code serving_default}. An op that Balboa lacks fails only the runs
   * that need it.
   *
   * @throws IOException if it cannot be read, is no ONNX model, or is damaged
   */
  public static Graph read(Path file) throws IOException {
    return OnnxGraph.parse(
        ReadLimits.readWhole(file, MOST_BYTES, "a model's file must be under 2 GB"), file);
  }

  /** As {@link #read(Path)}, for what a file holds. It must have all its weights inside it. */
  public static Graph read(byte[] bytes) throws IOException {
    return OnnxGraph.parse(bytes, null);
  }

  /**
   * Returns a model's float initialisers by their names, but for the scalars. Feeding one replaces
   * it for that run.
   *
   * {@snippet :
   * Map<String, Tensor> slopes = grad(weights -> loss(model, weights), OnnxFiles.weights(model));
   * }
   *
   * @throws IllegalArgumentException if the graph was not read from an ONNX file
   */
  public static Map<String, Tensor> weights(Graph model) {
    if (model instanceof OnnxGraph read) {
      return read.weights();
    }
    throw new IllegalArgumentException(
        "weights: the graph was not read from an ONNX file. See its variables().");
  }

  /**
   * Writes a traced graph, with its variables' present values as weights, or an ONNX model as it
   * was read. The file is replaced in one step, so a failure leaves the old one whole.
   *
   * @throws IllegalArgumentException if an op has no ONNX form, the graph assigns or draws, or it
   *     takes 2 GB or more
   */
  public static void write(Graph graph, Path file) throws IOException {
    byte[] bytes = toBytes(graph);
    AtomicFiles.write(file, channel -> Channels.newOutputStream(channel).write(bytes));
  }

  /** Returns what {@link #write} would put in a file. */
  public static byte[] toBytes(Graph graph) {
    ModelProto model =
        graph instanceof OnnxGraph read
            ? read.message()
            : ModelWriter.write(RecordedGraph.toExport(graph));
    long weights =
        model.getGraph().getInitializerList().stream()
            .mapToLong(TensorProto::getSerializedSize)
            .sum();
    if (weights > MOST_BYTES || model.getSerializedSize() < 0) {
      throw new IllegalArgumentException(
          "export: the model takes 2 GB or more, which no ONNX file holds.");
    }
    return model.toByteArray();
  }
}
