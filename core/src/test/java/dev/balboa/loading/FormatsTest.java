package dev.balboa.loading;

import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.variable;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.testing.Tf.attr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.graph.Context;
import dev.balboa.graph.Graph;
import dev.balboa.graph.GraphKeys;
import dev.balboa.graph.GraphSignature;
import dev.balboa.metrics.MetricKeys;
import dev.balboa.metrics.Metrics;
import dev.balboa.metrics.StreamingMetric;
import dev.balboa.tensorflow.ControlFlow;
import dev.balboa.tensorflow.GraphFiles;
import dev.balboa.tensorflow.GraphFormat;
import dev.balboa.tensorflow.GraphSummary;
import dev.balboa.testing.Expect;
import dev.balboa.testing.TfGraph;
import dev.balboa.testing.TfNodes;
import dev.balboa.testing.Values;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tensorflow.SavedModelBundle;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.MetaGraphDef;
import org.tensorflow.proto.SavedModel;
import org.tensorflow.types.TFloat32;

/** Each kind of file, with what it holds besides nodes. */
@Tag("full")
class FormatsTest {
  @TempDir Path folder;

  @Test
  void theContentDecidesTheFormat() throws IOException {
    Script g = new Script();
    AttrValue negate =
        g.function(List.of(g.constant(2f)), (f, in) -> List.of(f.op("Neg", in.getFirst())));
    String y =
        g.op("PartitionedCall", List.of(2f), attr("f", negate), attr("Tout", List.of(FLOAT32)));
    MetaGraphDef.Builder meta = MetaGraphDef.newBuilder().setGraphDef(g.build());
    meta.getMetaInfoDefBuilder().getStrippedOpListBuilder().addOp(TfNodes.definition("Neg"));
    Message model =
        SavedModel.newBuilder().setSavedModelSchemaVersion(1).addMetaGraphs(meta).build();
    for (Message message : List.of(g.build(), meta.build(), model)) {
      String text = "# A comment\n" + TextFormat.printer().printToString(message);
      for (byte[] bytes : List.of(message.toByteArray(), text.getBytes(StandardCharsets.UTF_8))) {
        Graph graph = GraphFiles.read(Files.write(folder.resolve("model"), bytes));
        for (GraphFormat format : GraphFormat.values()) {
          assertThat(
                  GraphFiles.read(GraphFiles.toBytes(graph, format))
                      .run(Map.of(), List.of(y))
                      .getFirst()
                      .item())
              .isEqualTo(-2);
        }
        assertThat(graph.toDot()).contains("function function0");
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "DT_FLOAT, float_val: [1.5f 2], 3",
    "DT_DOUBLE, double_val: -inf, 20000",
    "DT_HALF, half_val: 15360, 2",
    "DT_BFLOAT16, half_val: [16256 1 2], 2",
    "DT_INT8, int_val: -3, 2",
    "DT_UINT32, uint32_val: 4000000000, 1",
    "DT_UINT64, uint64_val: 7, 1",
    "DT_BOOL, bool_val: [true false], 3",
    "DT_INT64, int_val: 5, 2"
  })
  void aListOfValuesIsRepeatedOrCutAsInTensorFlow(String type, String values, int size)
      throws IOException {
    String text =
        "node { name: 'c' op: 'Const' attr { key: 'dtype' value { type: %s } } attr { key: 'value' value { tensor { dtype: %s tensor_shape { dim { size: %s } } %s } } } }"
            .formatted(type, type, size, values.replaceAll("(?<=\\w) ", ", "));
    try (TfGraph theirs = new TfGraph(TextFormat.parse(text, GraphDef.class))) {
      Tensor ours =
          GraphFiles.read(text.getBytes(StandardCharsets.UTF_8))
              .run(Map.of(), List.of("c"))
              .getFirst();
      Expect.close(theirs.fetch(List.of("c")).getFirst(), ours, type);
    }
  }

  @ParameterizedTest
  @CsvSource({"21, Placeholder, -1", "22, Placeholder, 0", "21, PlaceholderV2, 0"})
  void anOldPlaceholdersEmptyShapeIsUnknown(int producer, String op, int rank) throws IOException {
    Script g = new Script();
    g.op(op, attr("dtype", FLOAT32), attr("shape", Shape.scalar()));
    GraphDef.Builder def = g.build().toBuilder();
    def.getVersionsBuilder().setProducer(producer);
    assertThat(
            GraphSummary.of(GraphFiles.read(def.build().toByteArray()))
                .inputs()
                .getFirst()
                .shape()
                .rank())
        .isEqualTo(rank);
  }

  @Test
  void aMetaFileKeepsItsCollectionsAndContexts() throws IOException {
    StreamingMetric<Tensor> mean = Metrics.mean().streaming();
    Graph traced =
        trace(
                (Tensor x) -> mean.update(whileLoop(y -> y.sum().lt(4), y -> y.mul(2), x)),
                placeholder("x", FLOAT64, -1))
            .graph();
    Graph graph =
        GraphFiles.read(GraphFiles.toBytes(traced, GraphFormat.META, ControlFlow.DATAFLOW));
    assertThat(graph.collectionKeys()).contains(GraphKeys.LOCAL_VARIABLES);
    assertThat(graph.contexts())
        .extracting(Context::name)
        .isEqualTo(traced.contexts().stream().map(Context::name).toList());
    graph.runTargets(Map.of(), graph.collection(MetricKeys.METRIC_RESETS));
    for (double x : new double[] {1, 3, 8, 10}) {
      var _ =
          graph.run(
              Map.of("x", tensor(new double[] {x})), graph.collection(MetricKeys.METRIC_UPDATES));
    }
    assertThat(graph.run(Map.of(), graph.collection(MetricKeys.METRIC_VALUES)).getFirst().item())
        .isEqualTo(7);
    assertThat(graph.withMembers(GraphKeys.LOSSES, List.of("x:0")).collection(GraphKeys.LOSSES))
        .containsExactly("x:0");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> graph.withMembers(GraphKeys.LOSSES, List.of("gone:0")));
  }

  @Test
  void ourOwnSavedModelGoesOnWhereItWas() throws IOException {
    List<Variable> ofEachType =
        Values.REAL_TYPES.stream().map(type -> variable(ones(type, 2))).toList();
    StreamingMetric<Tensor> mean = Metrics.mean().streaming();
    Function<Tensor, Tensor> model =
        x ->
            ofEachType.stream()
                .map(one -> one.value().cast(FLOAT64))
                .reduce(mean.update(x), Tensor::add);
    GraphFiles.writeSavedModel(trace(model, placeholder("x", FLOAT64, -1)).graph(), folder);
    GraphSignature serve = GraphFiles.read(folder).signature("serving_default");
    for (double x = 0; x < 4; x++) {
      Expect.close(
          model.apply(tensor(x, 9)),
          serve.apply(Map.of("x", tensor(x, 9))).get("output"),
          "at " + x);
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> serve.apply(Map.of("y", ones(1))))
        .withMessageContaining("takes [x]");
  }

  @Test
  void aSavedModelIsRestoredWrittenAgainAndFrozen() throws IOException {
    writeModelWithFunctions();
    assertThatIOException()
        .isThrownBy(() -> GraphFiles.read(folder, Set.of("serve")))
        .withMessageContaining("[gpu, serve]");
    assertThat(GraphFiles.read(folder, Set.of("train")).signatures()).isEmpty();
    Graph graph = GraphFiles.read(folder);
    assertThat(serve(graph)).isEqualTo(2 * 5 * 5 + 7);
    graph.variables().values().forEach(variable -> variable.assignAdd(tensor(1f)));
    float expected = 2 * 6 * 6 + 8;
    Graph frozen = graph.freeze();
    assertThat(GraphSummary.of(frozen).opCounts())
        .doesNotContainKeys("VarHandleOp", "VariableV2", "ReadVariableOp");
    for (Graph one : List.of(graph, frozen)) {
      Path again = folder.resolve("again");
      GraphFiles.writeSavedModel(one, again);
      assertThat(serve(GraphFiles.read(again))).isEqualTo(expected);
      try (SavedModelBundle served = SavedModelBundle.load(again.toString(), "serve", "gpu");
          TFloat32 x = TFloat32.scalarOf(2);
          var result = served.session().runner().feed("x", x).fetch("y").run()) {
        assertThat(((TFloat32) result.get(0)).getFloat()).isEqualTo(expected);
      }
    }
    try (TfGraph theirs = new TfGraph(GraphDef.parseFrom(GraphFiles.toBytes(graph)))) {
      theirs.target("init");
      assertThat(theirs.fetch(List.of("bias")).getFirst().item()).isEqualTo(8);
    }
  }

  @Test
  void aDamagedCheckpointIsRefused() throws IOException {
    writeModelWithFunctions();
    Graph bare = GraphFiles.read(Files.readAllBytes(folder.resolve("saved_model.pb")));
    Path prefix = folder.resolve("variables/variables");
    for (String suffix : List.of(".index", ".data-00000-of-00001")) {
      Path file = Path.of(prefix + suffix);
      byte[] whole = Files.readAllBytes(file);
      byte[] changed = whole.clone();
      changed[1]++;
      for (byte[] bytes : List.of(changed, Arrays.copyOf(whole, whole.length - 1))) {
        Files.write(file, bytes);
        assertThatIOException()
            .isThrownBy(() -> GraphFiles.restore(bare, prefix))
            .withMessageContaining(prefix.toString());
      }
      Files.write(file, whole);
    }
    assertThat(bare.variables()).isEmpty();
    GraphFiles.restore(bare, prefix);
    assertThat(serve(bare)).isEqualTo(57);
  }

  private static double serve(Graph graph) {
    return graph.signature("serving_default").apply(Map.of("in", tensor(2f))).get("out").item();
  }

  /** As TensorFlow 2 lays it out, functions read and restore the weight. TensorFlow saves it. */
  private void writeModelWithFunctions() throws IOException {
    Script g = new Script();
    String weight = g.variable(true, tensor(5f));
    String bias = g.variable(false, tensor(7f));
    List<String> state = List.of(g.placeholder("x", FLOAT32), weight);
    AttrValue small = g.function(state, (f, in) -> List.of(f.op("Less", in.get(0), 20f)));
    AttrValue scale =
        g.function(
            state,
            (f, in) -> List.of(f.op("Mul", in.get(0), f.read(in.get(1), FLOAT32)), in.get(1)));
    g.named(
        "y",
        "AddV2",
        g.op("While", state, attr("cond", small), attr("body", scale)),
        g.named("bias", "Identity", bias));
    String prefix = g.texts(Shape.scalar(), folder + "/variables/variables");
    g.run(
        g.op(
            "SaveV2",
            prefix,
            g.texts(Shape.of(2), "b", "layer/w"),
            g.texts(Shape.of(2), "", ""),
            List.of(bias, g.read(weight, FLOAT32))));
    AttrValue restore =
        g.function(
            List.of(prefix, weight),
            (f, in) -> {
              f.run(
                  f.op(
                      "AssignVariableOp",
                      in.get(1),
                      f.op("Identity", restored(f, in.get(0), "layer/w"))));
              return in.subList(0, 1);
            });
    String call =
        g.op(
            "StatefulPartitionedCall",
            List.of(prefix, weight),
            attr("f", restore),
            attr("Tout", List.of(DataType.DT_STRING)));
    g.named("restore", "NoOp", "^" + call, "^" + g.op("Assign", bias, restored(g, prefix, "b")));
    try (TfGraph theirs = new TfGraph(g.build())) {
      g.targets().forEach(theirs::target);
    }
    SavedModel.Builder model = SavedModel.newBuilder();
    TextFormat.merge(
        """
        saved_model_schema_version: 1
        meta_graphs { meta_info_def { tags: 'train' } }
        meta_graphs {
          meta_info_def { tags: ['serve', 'gpu'] }
          saver_def { restore_op_name: 'restore' }
          signature_def { key: 'serving_default' value {
            inputs { key: 'in' value { name: 'x:0' dtype: DT_FLOAT } }
            outputs { key: 'out' value { name: 'y:0' dtype: DT_FLOAT } } } }
        }
        """,
        model);
    model.getMetaGraphsBuilderList().forEach(graph -> graph.setGraphDef(g.build()));
    Files.write(folder.resolve("saved_model.pb"), model.build().toByteArray());
  }

  private static String restored(Script g, String prefix, String name) {
    return g.op(
        "RestoreV2",
        prefix,
        g.texts(Shape.of(1), name),
        g.texts(Shape.of(1), ""),
        attr("dtypes", List.of(FLOAT32)));
  }
}
