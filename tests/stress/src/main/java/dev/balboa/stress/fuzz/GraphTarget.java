package dev.balboa.stress.fuzz;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.ones;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.graph.Graph;
import dev.balboa.graph.TensorInfo;
import dev.balboa.tensorflow.ControlFlow;
import dev.balboa.tensorflow.GraphFiles;
import dev.balboa.tensorflow.GraphFormat;
import dev.balboa.tensorflow.GraphSummary;
import dev.balboa.tensorflow.OpLoader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/**
 * Reads graphs in every format, describes them, and runs them while they stay small. No op touches
 * a file, and the only checkpoint that is opened lies beside the graph.
 */
final class GraphTarget implements Target {
  private static final Path FOLDER = Path.of("model");
  private static final Path GRAPH_FILE = FOLDER.resolve("saved_model.pb");

  @Override
  public List<byte[]> seeds() throws IOException {
    GraphFiles.writeSavedModel(Samples.stateful(), FOLDER);
    List<byte[]> seeds = new ArrayList<>(List.of(Files.readAllBytes(GRAPH_FILE)));
    for (GraphFormat format : GraphFormat.values()) {
      seeds.add(GraphFiles.toBytes(Samples.stateful(), format));
      seeds.add(GraphFiles.toBytes(Samples.graphOf(x -> x.get("::-1").sum(0).softmax(0)), format));
      for (ControlFlow form : ControlFlow.values()) {
        seeds.add(GraphFiles.toBytes(Samples.looping(), format, form));
      }
    }
    Graph withLists = Samples.graphOf(x -> grad(s -> run(Samples.looping(), s).sum(), x));
    seeds.add(GraphFiles.toBytes(withLists));
    return seeds;
  }

  @Override
  public String words() {
    return String.join(" ", OpLoader.supportedOps())
        + """
         node{ attr{ value{ list{ tensor{ tensor_shape{ dim{size:2} shape{ func{ library{ function{
        key: name: op: input: i:1 s:'' b:true f:1 type: float_val:1 int_val:1 unknown_rank:true
        placeholder: number_attr:'N' type_list_attr:'T' DT_BOOL DT_INT32 DT_INT64 DT_STRING
        DT_VARIANT DT_RESOURCE DT_COMPLEX64 graph_def{ meta_graphs{ $unbound_inputs_ ^ :1 :output:0
        """
        + Samples.LIMITS;
  }

  @Override
  public void accept(byte[] input) throws IOException {
    use(GraphFiles.read(input));
    if (input[0] == Byte.SIZE) { // The tag of a SavedModel's first field.
      Samples.put(GRAPH_FILE, input);
      Meter.run(GraphTarget::readFolder);
    }
  }

  /** Describes a graph, which must not fail, and does all else with it that a user might. */
  static void use(Graph graph) {
    var _ = List.of(graph.toString(), graph.toDot(), graph.signatures(), graph.variables());
    GraphSummary summary = GraphSummary.of(graph);
    mayRefuse(graph::contexts);
    mayRefuse(() -> graph.collectionKeys().stream().map(graph::collection).toList());
    Refusals.running(() -> graph.runTargets(Map.of(), List.of("init")));
    for (TensorInfo output : summary.outputs().stream().limit(3).toList()) {
      Refusals.running(
          () -> graph.run(feeds(summary), List.of(output.name())).forEach(Tensor::toDoubleArray));
    }
    Meter.run(() -> {
      mayRefuse(graph::freeze);
      mayRefuse(() -> GraphFiles.toBytes(graph, GraphFormat.TEXT));
    });
  }

  /** This restores the variables and runs the main op. */
  private static void readFolder() {
    try {
      var _ = GraphFiles.read(FOLDER);
    } catch (IOException _) {
      // It is refused as documented.
    }
  }

  private static void mayRefuse(Supplier<?> call) {
    try {
      var _ = call.get();
    } catch (IllegalArgumentException refusal) {
      Refusals.requireDeliberate(refusal);
    }
  }

  private static Tensor run(Graph graph, Tensor x) {
    return graph.run(Map.of("x", x), List.of("output")).getFirst();
  }

  private static Map<String, Tensor> feeds(GraphSummary summary) {
    Map<String, Tensor> feeds = new HashMap<>();
    for (TensorInfo input : summary.inputs()) {
      long[] sizes = input.shape().rank() < 0 ? new long[] {2} : input.shape().toArray();
      feeds.put(
          input.name(),
          ones(
              input.dtype().orElse(DType.FLOAT32),
              LongStream.of(sizes).map(size -> size < 0 ? 2 : size).toArray()));
    }
    return feeds;
  }
}
