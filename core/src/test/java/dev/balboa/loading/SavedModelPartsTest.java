package dev.balboa.loading;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.testing.Tf.attr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.google.protobuf.TextFormat;
import dev.balboa.Shape;
import dev.balboa.graph.Graph;
import dev.balboa.tensorflow.GraphFiles;
import dev.balboa.testing.Expect;
import dev.balboa.testing.TfGraph;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tensorflow.SavedModelBundle;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.SavedModel;
import org.tensorflow.types.TFloat32;

/** Assets that are not needed, partitions, and signatures that train. */
@Tag("full")
class SavedModelPartsTest {
  @TempDir Path folder;

  @Test
  void aCopyLoadsWithItsAssetsAndAFrozenOneWithout() throws IOException {
    Script g = new Script();
    g.named("y", "Square", g.placeholder("x", FLOAT32));
    String path = g.named("path", "Identity", g.texts(Shape.scalar(), "words.txt"));
    g.named("load", "NoOp", "^" + g.op("ReadFile", path));
    Files.writeString(Files.createDirectory(folder.resolve("assets")).resolve("words.txt"), "a");
    write(
        g,
        signature("serving_default", "y")
            + signature("__saved_model_init_op", "load").replace("load:0", "load")
            + "asset_file_def { tensor_info { name: 'path:0' } filename: 'words.txt' }");
    assertThat(servedByTensorFlow(folder)).isEqualTo(9);

    Graph graph = GraphFiles.read(folder);
    assertThat(serve(graph, "serving_default")).isEqualTo(9);
    for (Graph one : List.of(graph, graph.freeze())) {
      GraphFiles.writeSavedModel(one, folder.resolve("copy"));
      assertThat(servedByTensorFlow(folder.resolve("copy"))).isEqualTo(9);
    }
  }

  @Test
  void freezingKeepsTheSignaturesThatOnlyRead() throws IOException {
    Script g = new Script();
    String weight = g.variable(false, tensor(5f));
    String x = g.placeholder("x", FLOAT32);
    g.named("y", "Mul", x, weight);
    g.named("trained", "AssignAdd", weight, x);

    Graph graph = initialised(g, signature("serve", "y") + signature("train", "trained"));
    assertThat(serve(graph, "train")).isEqualTo(8);
    Graph frozen = graph.freeze();
    assertThat(serve(graph, "train")).isEqualTo(11);
    assertThat(frozen.signatures()).containsOnlyKeys("serve");
    assertThat(serve(frozen, "serve")).isEqualTo(24);

    assertThatIllegalArgumentException()
        .isThrownBy(initialised(g, signature("train", "trained"))::freeze)
        .withMessageContaining("each of the signatures [train] assigns a variable");
  }

  @Test
  void partitionedVariablesAreRestored() throws IOException {
    Script g = new Script();
    String part = g.variable(false, tensor(1f, 2f));
    String prefix = g.texts(Shape.scalar(), folder + "/variables/variables");
    String names = g.texts(Shape.of(1), "embedding/table");

    String other = g.variable(false, tensor(3f, 4f));
    g.run(
        g.op(
            "SaveV2",
            prefix,
            g.texts(Shape.of(2), "embedding/table", "embedding/table"),
            g.texts(Shape.of(2), "4 0,2", "4 2,2"),
            List.of(part, other)));
    String saved =
        g.op(
            "RestoreV2",
            prefix,
            names,
            g.texts(Shape.of(1), "4 2,2"),
            attr("dtypes", List.of(DataType.DT_FLOAT)));
    g.named("restore", "NoOp", "^" + g.op("Assign", part, saved));
    g.named("y", "Square", g.placeholder("x", FLOAT32));
    g.named("embedded", "Mul", "x", part);
    try (TfGraph theirs = new TfGraph(g.build())) {
      g.targets().forEach(theirs::target);
    }
    write(
        g,
        "saver_def { restore_op_name: 'restore' }"
            + signature("square", "y")
            + signature("embed", "embedded"));

    Graph graph = GraphFiles.read(folder);
    assertThat(serve(graph, "square")).isEqualTo(9);
    Expect.near(graph.run(Map.of(), List.of(part)).getFirst(), 0, 3, 4);
  }

  @Test
  void aSaverThatReshapesIsFollowed() throws IOException {
    Script g = new Script();
    String weights = g.variable(false, tensor(1f, 2f));
    String prefix = g.texts(Shape.scalar(), folder + "/variables/variables");
    String names = g.texts(Shape.of(1), "weights");
    String whole = g.texts(Shape.of(1), "");
    g.run(g.op("SaveV2", prefix, names, whole, List.of(g.constant(tensor(4f, 5f).reshape(2, 1)))));
    String saved =
        g.op("RestoreV2", prefix, names, whole, attr("dtypes", List.of(DataType.DT_FLOAT)));
    String reshaped = g.op("Reshape", saved, g.constant(tensor(2).reshape(1)));
    g.named("restore", "NoOp", "^" + g.op("Assign", weights, reshaped));
    String products = g.op("Mul", g.placeholder("x", FLOAT32), weights);
    g.named("y", "Sum", products, g.constant(tensor(0)));
    try (TfGraph theirs = new TfGraph(g.build())) {
      g.targets().forEach(theirs::target);
    }
    write(g, "saver_def { restore_op_name: 'restore' }" + signature("serve", "y"));

    assertThat(serve(GraphFiles.read(folder), "serve")).isEqualTo(27);
  }

  private static String signature(String name, String output) {
    return """
    signature_def { key: '%s' value {
      inputs { key: 'x' value { name: 'x:0' dtype: DT_FLOAT } }
      outputs { key: '%s' value { name: '%s:0' dtype: DT_FLOAT } } } }
    """
        .formatted(name, name, output);
  }

  private void write(Script g, String fields) throws IOException {
    SavedModel.Builder model = SavedModel.newBuilder().setSavedModelSchemaVersion(1);
    TextFormat.merge("meta_graphs { meta_info_def { tags: 'serve' } %s }".formatted(fields), model);
    model.getMetaGraphsBuilder(0).setGraphDef(g.build());
    Files.write(folder.resolve("saved_model.pb"), model.build().toByteArray());
  }

  private Graph initialised(Script g, String fields) throws IOException {
    write(g, fields);
    Graph graph = GraphFiles.read(folder);
    graph.runTargets(Map.of(), g.targets());
    return graph;
  }

  private static double serve(Graph graph, String signature) {
    return graph.signature(signature).apply(Map.of("x", tensor(3f))).get(signature).item();
  }

  private static float servedByTensorFlow(Path model) {
    try (SavedModelBundle served = SavedModelBundle.load(model.toString(), "serve");
        TFloat32 x = TFloat32.scalarOf(3);
        var result = served.session().runner().feed("x", x).fetch("y").run()) {
      return ((TFloat32) result.get(0)).getFloat();
    }
  }
}
