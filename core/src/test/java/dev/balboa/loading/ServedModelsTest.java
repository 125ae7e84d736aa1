package dev.balboa.loading;

import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.testing.Expect.near;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.balboa.DType;
import dev.balboa.GraphValue;
import dev.balboa.Strings;
import dev.balboa.Tensor;
import dev.balboa.graph.Fetched;
import dev.balboa.graph.Graph;
import dev.balboa.graph.GraphSignature;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.io.Npy;
import dev.balboa.tensorflow.GraphFiles;
import dev.balboa.tensorflow.GraphSummary;
import dev.balboa.tensorflow.model.LoadedGraph;
import dev.balboa.testing.ServedModels;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tensorflow.Result;
import org.tensorflow.SavedModelBundle;
import org.tensorflow.ndarray.StdArrays;
import org.tensorflow.types.TFloat32;
import org.tensorflow.types.TInt64;
import org.tensorflow.types.TString;

/**
 * Models with strings, tables, examples, images and quantised values, against TensorFlow's outputs.
 */
class ServedModelsTest {
  @TempDir static Path cases;
  private static List<Path> unpacked = List.of();

  @TempDir Path folder;

  @BeforeAll
  static void unpack() throws IOException {
    unpacked = ServedModels.unpack(cases);
  }

  static Stream<String> names() {
    return unpacked.stream().map(path -> path.getFileName().toString());
  }

  private static Graph read(String name) throws IOException {
    return GraphFiles.read(cases.resolve(name).resolve("model"));
  }

  private static Fetched serve(Graph graph, Map<String, ? extends GraphValue> inputs) {
    return graph.signature("serving_default").evaluate(inputs);
  }

  private static void check(String name, Graph graph) throws IOException {
    Map<String, GraphValue> found =
        serve(graph, ServedModels.values(cases.resolve(name).resolve("in"))).values();
    ServedModels.values(cases.resolve(name).resolve("out"))
        .forEach((key, value) -> {
          if (value instanceof Tensor want && found.get(key) instanceof Tensor got) {
            assertEquals(Spec.of(want), Spec.of(got), key);
            double largest = want.doubles().filter(Double::isFinite).map(Math::abs).max().orElse(0);
            assertArrayEquals(
                want.toDoubleArray(),
                got.toDoubleArray(),
                want.dtype().isFloating() ? 1e-4 * largest : 0,
                key);
          } else {
            assertEquals(value, found.get(key), key);
          }
        });
  }

  /** The third run is compiled, where it can be. */
  @ParameterizedTest
  @MethodSource("names")
  void everyRunAgrees(String name) throws IOException {
    Graph graph = read(name);
    assertThat(GraphSummary.of(graph).unsupported()).isEmpty();
    for (int run = 0; run < 4; run++) {
      check(name, graph);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"tables", "keras", "version1"})
  void everyKindOfCopyKeepsItsTables(String name) throws IOException, ClassNotFoundException {
    check(name, read(name).freeze());
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    new ObjectOutputStream(bytes).writeObject(read(name));
    Graph copy =
        (Graph) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    check(name, copy);
    for (Graph graph : List.of(copy, read(name))) {
      GraphFiles.writeSavedModel(graph, folder.resolve("copy"));
      GraphFiles.writeSavedModel(GraphFiles.read(folder.resolve("copy")), folder.resolve("copy"));
      check(name, GraphFiles.read(folder.resolve("copy")));
    }
  }

  @Tag("full")
  @Test
  void tensorFlowRunsACopyWithItsAssets() throws IOException {
    Graph graph = read("tables");
    GraphFiles.writeSavedModel(graph, folder.resolve("copy"));
    assertThat(folder.resolve("copy/assets/words.txt"))
        .hasSameBinaryContentAs(cases.resolve("tables/model/assets/words.txt"));
    GraphSignature signature = graph.signature("serving_default");
    try (SavedModelBundle bundle =
            SavedModelBundle.load(folder.resolve("copy").toString(), "serve");
        TString words = TString.tensorOf(StdArrays.ndCopyOf(new String[][] {{"b"}}));
        TInt64 numbers = TInt64.tensorOf(StdArrays.ndCopyOf(new long[][] {{12}}));
        Result result =
            bundle
                .session()
                .runner()
                .feed(signature.inputs().get("x0").name(), words)
                .feed(signature.inputs().get("x1").name(), numbers)
                .fetch(signature.outputs().get("o1").name())
                .fetch(signature.outputs().get("o2").name())
                .run()) {
      assertEquals(2.5f, ((TFloat32) result.get(0)).getFloat(0, 0));
      assertEquals(5f, ((TFloat32) result.get(1)).getFloat(0, 0, 1));
    }
  }

  @Test
  void anAssetCannotLeaveTheFolderAndAMissingOneFailsOnlyItsRuns() throws IOException {
    GraphFiles.writeSavedModel(read("tables"), folder.resolve("copy"));
    Path asset = folder.resolve("copy/assets/words.txt");
    Files.move(asset, folder.resolve("secret"));
    Graph graph = GraphFiles.read(folder.resolve("copy"));
    assertThatIllegalStateException()
        .isThrownBy(() -> check("tables", graph))
        .withMessageContaining("assets");
    GraphSignature signature = graph.signature("serving_default");
    near(
        graph
            .run(
                Map.of(signature.inputs().get("x1").name(), tensor(new long[][] {{3}})),
                List.of(signature.outputs().get("o3").name()))
            .getFirst(),
        0,
        0.5);

    Files.createSymbolicLink(asset, folder.resolve("secret"));
    assertThatIOException()
        .isThrownBy(() -> GraphFiles.read(folder.resolve("copy")))
        .withMessageContaining("outside");
    Path file = folder.resolve("copy/saved_model.pb");
    Files.writeString(
        file, Files.readString(file, ISO_8859_1).replace("words.txt", "../../abc"), ISO_8859_1);
    assertThatIOException()
        .isThrownBy(() -> GraphFiles.read(file))
        .withMessageContaining("outside");
  }

  @Test
  void aCompiledRunTakesStringsThatItHasNotSeen() throws IOException {
    Graph graph = read("tabular");
    Map<String, String> first = new HashMap<>();
    for (String word : List.of("a", "new", "b", "other", "a", "new", "b", "other")) {
      String label =
          serve(graph, Map.of("x0", Strings.of(word).reshape(1, 1), "x1", ones(1)))
              .strings("o0")
              .toList()
              .getFirst();
      assertEquals(first.computeIfAbsent(word.length() > 1 ? "unknown" : word, _ -> label), label);
    }
    check("tabular", graph);
  }

  @Test
  void aTensorInsideAFunctionCanBeFed() throws IOException {
    Graph graph = read("tabular");
    String output = graph.signature("serving_default").outputs().get("o0").name();
    String lookup =
        ((LoadedGraph) graph)
            .wiring().library().values().stream()
                .flatMap(function ->
                    function.getNodeDefList().stream()
                        .filter(node -> node.getOp().equals("ArgMax"))
                        .map(node -> function.getSignature().getName() + "/" + node.getName()))
                .findFirst()
                .orElseThrow();
    assertThat(
            graph
                .evaluate(Map.of(lookup, tensor(2L, 0L)), List.of(output))
                .strings(output)
                .toList())
        .containsExactly("漢", "no");
  }

  @Test
  void stringsAndNumbersAreNotTakenForEachOther() throws IOException {
    GraphSignature signature = read("tabular").signature("serving_default");
    Strings word = Strings.of("a").reshape(1, 1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> signature.apply(Map.of("x0", ones(DType.INT32, 1, 1), "x1", ones(1))))
        .withMessageContaining("Strings");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> signature.evaluate(Map.of("x0", word, "x1", Strings.of("1"))))
        .withMessageContaining("takes float32");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> signature.evaluate(Map.of("x0", word, "x1", ones(1))).tensor("o0"))
        .withMessageContaining("holds strings");
  }

  @ParameterizedTest
  @CsvSource({"examples, tf.Example", "png, PNG image", "jpeg, JPEG image", "audio, WAV"})
  void inputThatIsCutShortIsNamed(String name, String phrase) throws IOException {
    Strings whole = (Strings) ServedModels.values(cases.resolve(name).resolve("in")).get("x0");
    Strings cut =
        Strings.ofBytes(
            whole.toBytes().stream()
                .map(bytes -> Arrays.copyOf(bytes, bytes.length * 9 / 10))
                .toList());
    assertThatIllegalArgumentException()
        .isThrownBy(() -> serve(read(name), Map.of("x0", cut)))
        .withMessageContaining(phrase);
  }

  @Test
  void npyFilesHoldTextAndBytes() throws IOException {
    Strings strings = Strings.of("", "é漢", "a\0b", "z").reshape(2, 2);
    Npy.write(folder.resolve("a.npy"), strings);
    assertEquals(strings, Npy.readValue(folder.resolve("a.npy")));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Npy.write(folder.resolve("a.npy"), Strings.of("a\0")))
        .withMessageContaining("zero");
    assertEquals(
        strings, Npy.readValue(Path.of("src/test/resources/dev/balboa/io/text_fortran_big.npy")));
  }

  @Test
  void anImageTooShortForItsSizeIsRefusedBeforeItIsAllocated() throws IOException {
    String nodes =
        "node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_STRING } } } node { name: 'y' op: 'DecodePng' input: 'x' }";
    Graph graph = GraphFiles.read(nodes.getBytes(StandardCharsets.UTF_8));
    byte[] png =
        Base64.getDecoder()
            .decode(
                "iVBORw0KGgoAAAANSUhEUgA7AAUAAAADCAAAAABQTFRFAPsAC0lEQVR4XmNgQAcAABIAAQskALsAnAAASUVORK5CYII=");
    assertThatIllegalArgumentException()
        .isThrownBy(() ->
            graph.evaluate(Map.of("x", Strings.ofBytes(List.of(png)).reshape()), List.of("y")))
        .withMessageContaining("too short");
  }
}
