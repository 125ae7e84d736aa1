package dev.balboa.loading;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT32;
import static dev.balboa.testing.Tf.attr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.graph.Graph;
import dev.balboa.tensorflow.GraphFiles;
import dev.balboa.tensorflow.GraphSummary;
import dev.balboa.tensorflow.OpLoader;
import dev.balboa.testing.TfNodes;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.GraphDef;

/** What is damaged, lacking or very large gets an error that names it, or simply works. */
class RefusalsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          node { name: 'a' op: 'Neg' input: 'b' } node { name: 'b' op: 'Neg' input: 'a' } | cycle that is no loop: Neg "a", Neg "b"
          node { name: 'a' op: 'Neg' input: 'gone' }                                      | no node "gone"
          node { name: 'a' op: 'NoOp' } node { name: 'a' op: 'NoOp' }                     | two nodes are named "a"
          node { name: 'a b' op: 'NoOp' }                                                 | no valid name
          node { name: 'a' op: 'Neg' } node { name: 'b' op: 'Neg' input: 'a:1' }          | no "a:1"
          node { name: 'a' op: 'Neg' } node { name: 'b' op: 'Neg' input: ['^a', 'a'] }    | follows a control input
          node { name: 'a' op: 'Neg' inptu: 'b' }                                         | no field NodeDef.inptu
          node { name: 'a' op: 'NoOp' } versions { min_consumer: 9999 }                   | min_consumer is 9999
          versions { producer: 1 }                                                        | no nodes
          graph_def { node { name: 'a' op: 'NoOp' } } signature_def { value { inputs { value { tensor_shape { dim { size: -5 } } } } } } | negative size -5
          node { name: 'a' op: 'X' } node { name: 'b' op: 'X' } node { name: 'c' op: 'X' input: ['a:999999', 'b:999999'] } | outputs that none reads
          node { name: 'v' op: 'VarHandleOp' attr { key: 'shared_name' value { list { } } } } | shared_name = [] is the wrong kind
          <html>                                                                          | not a GraphDef
          node { name: 'c' op: 'Const' attr { key: 'value' value { tensor { dtype: DT_FLOAT tensor_shape { dim { size: 1000000000000000 } } } } } } | "c": with it the constants claim
          node { name: 'c' op: 'Const' attr { key: 'value' value { tensor { dtype: DT_FLOAT tensor_content: 'abc' } } } } | "c": 3 bytes
          """)
  void aDamagedGraphIsRefusedWhenRead(String text, String message) {
    assertThatIOException()
        .isThrownBy(() -> GraphFiles.read(text.getBytes(StandardCharsets.UTF_8)))
        .withMessageContaining(message);
  }

  @Test
  void textIsRefusedPastItsLimits() throws IOException {
    String start = "node { name: 'a' op: 'NoOp' ";
    String digits = "9".repeat(1001);
    aDamagedGraphIsRefusedWhenRead(
        start + "attr { value { s: '\\\\' i: " + digits, "more than 1000 characters");
    aDamagedGraphIsRefusedWhenRead(start + "attr { value { func { ".repeat(5000), "too deep");
    String quoted = start + "device: '\\'" + digits + "' } # " + digits;
    assertThat(GraphFiles.read(quoted.getBytes(StandardCharsets.UTF_8)).toString())
        .contains("NoOp");
  }

  @Test
  void aNodeWithANegativeCountOfOutputsCanStillBeDescribed() throws IOException {
    String text =
        """
        node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } } }
        node { name: 'y' op: 'Unpack' input: 'x' attr { key: 'num' value { i: -1 } } }
        """;
    Graph graph = GraphFiles.read(text.getBytes(StandardCharsets.UTF_8));
    assertThat(graph.toString()).contains("y = Unpack(x)");
    assertThat(graph.toDot()).contains("Unpack");
    assertThat(GraphSummary.of(graph).outputs()).hasSize(1);
  }

  @Test
  void anAttributeWithoutANameGivesNoOutputItsType() throws IOException {
    String text =
        """
        node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } } }
        node { name: 'y' op: 'Less' input: ['x', 'x'] attr { key: '' value { list { } } } }
        """;
    Graph graph = GraphFiles.read(text.getBytes(StandardCharsets.UTF_8));
    assertThat(GraphSummary.of(graph).outputs().getFirst().dtype()).contains(DType.BOOL);
  }

  @Test
  void aFunctionCannotNameHugeListsWhole() throws IOException {
    String text =
        """
        node { name: 'y' op: 'f' }
        library { function {
          signature { name: 'f' output_arg { name: 'o' type: DT_FLOAT } }
          node_def { name: 'u' op: 'Unpack' attr { key: 'num' value { i: 1000000 } } }
          node_def { name: 's' op: 'AddN' %s }
          ret { key: 'o' value: 's:sum:0' } } }
        """
            .formatted("input: 'u:output' ".repeat(5000));
    Graph graph = GraphFiles.read(text.getBytes(StandardCharsets.UTF_8));
    assertThat(graph.toDot()).contains("1024");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> graph.run(Map.of(), List.of("y")))
        .withMessageContaining("more than 1024 tensors");
  }

  @Test
  void aMainOpThatOverflowsFailsTheRead(@TempDir Path folder) throws IOException {
    OpLoader.register("TestOverflow", _ -> _ -> List.of(tensor(Math.toIntExact(1L << 40))));
    Files.writeString(
        folder.resolve("saved_model.pbtxt"),
        """
        meta_graphs {
          graph_def {
            node { name: 'y' op: 'TestOverflow' } }
          collection_def { key: 'saved_model_main_op' value { node_list { value: 'y' } } } }
        """);
    assertThatIOException()
        .isThrownBy(() -> GraphFiles.read(folder))
        .withMessageContainingAll("main op fails", "overflow");
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aDeviceIsNotRead() {
    assertThatIOException()
        .isThrownBy(() -> GraphFiles.read(Path.of("/dev/zero")))
        .withMessageContaining("not a regular file");
  }

  @Test
  @Tag("full")
  void changedBytesGiveAResultOrAClearError() {
    Script script = new Script();
    List<String> fetches = ControlScenarios.deadTokens(script);
    byte[] whole = script.build().toByteArray();
    Random random = new Random(1);
    int refused = 0;
    for (int trial = 0; trial < 500; trial++) {
      byte[] bytes = whole.clone();
      bytes[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(8));
      try {
        assertThat(GraphFiles.read(bytes).run(Map.of(), fetches)).hasSameSizeAs(fetches);
      } catch (IOException | IllegalArgumentException expected) {
        assertThat(expected.getMessage()).doesNotContain("java.lang");
        refused++;
      }
    }
    assertThat(refused).isPositive();
  }

  @Test
  @Tag("full")
  void oneErrorListsAllThatARunLacks() throws IOException {
    Script g = new Script();
    String x = g.placeholder("x", FLOAT32);
    AttrValue inner =
        g.function(List.of(x), (f, in) -> List.of(f.named("bessel", "BesselY1", in.getFirst())));
    String call =
        g.op("PartitionedCall", List.of(x), attr("f", inner), attr("Tout", List.of(FLOAT32)));
    String biased =
        g.named(
            "biased", "BiasAdd", g.named("dawson", "Dawsn", call), 1f, attr("data_format", "odd"));
    String fine = g.op("Neg", biased);
    Graph graph = g.load();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> graph.run(Map.of(), List.of(fine)))
        .withMessageContainingAll(
            "BesselY1",
            "function0/bessel",
            "Dawsn",
            "\"dawson\"",
            "data_format = \"odd\"",
            "\"biased\"",
            "must be fed");
    assertThat(graph.run(Map.of(biased, tensor(2f)), List.of(fine)).getFirst().item())
        .isEqualTo(-2);
    assertThat(GraphSummary.of(graph).unsupported()).hasSize(3);
  }

  @Test
  @Tag("full")
  void wrongFeedsAndFetchesAreNamed() throws IOException {
    Script g = new Script();
    String x = g.placeholder("x", FLOAT32, -1);
    String test = g.op("Less", x, 1f);
    String fork = g.op("Switch", 1f, true);
    List<String> inner = new ArrayList<>();
    g.loop(
        List.of(1f),
        List.of(0f),
        s -> g.op("Less", s.get(0), s.get(1)),
        s -> {
          inner.add(g.op("Neg", s.get(0)));
          inner.add(g.op("Exit", g.op("AddV2", s.get(0), 1f)));
          return inner.subList(0, 1);
        });
    String empty = g.op("VariableV2", attr("dtype", FLOAT32), attr("shape", Shape.scalar()));
    Graph graph = g.load();
    refuses(graph, Map.of(x, tensor(1f)), x, "takes float32 [?]");
    refuses(graph, Map.of(test, tensor(1f)), test, "takes bool");
    refuses(graph, Map.of("x", tensor(1f, 2f), "x:0", tensor(1f, 2f)), x, "fed twice");
    refuses(graph, Map.of(), fork, "not taken");
    refuses(graph, Map.of(), inner.get(0), "inside the loop");
    refuses(graph, Map.of(), inner.get(1), "different frames");
    assertThatIllegalStateException()
        .isThrownBy(() -> graph.run(Map.of(), List.of(empty)))
        .withMessageContainingAll(empty, "initialiser");
  }

  private static void refuses(
      Graph graph, Map<String, Tensor> feeds, String fetch, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> graph.run(feeds, List.of(fetch)))
        .withMessageContaining(message);
  }

  @Test
  @Tag("full")
  void aLongChainNeedsNoDeepStack() throws IOException {
    GraphDef.Builder def = GraphDef.newBuilder();
    for (int i = 100_000; i > 0; i--) {
      def.addNodeBuilder().setName("n" + i).setOp("Neg").addInput("n" + (i - 1));
    }
    Graph graph =
        GraphFiles.read(def.addNode(TfNodes.constant("n0", tensor(3f))).build().toByteArray());
    assertThat(graph.run(Map.of(), List.of("n100000")).getFirst().item()).isEqualTo(3);
    assertThat(graph.toString()).contains("n100000:0", "more");
  }

  @Test
  @Tag("full")
  void aFunctionMayCallItselfUpToALimit() throws IOException {
    Script g = new Script();
    List<String> x = List.of(g.placeholder("x", INT32));
    AttrValue.Builder itself = AttrValue.newBuilder();
    itself.getFuncBuilder().setName("function1");
    AttrValue done = g.function(x, (_, in) -> in);
    var types = attr("Tout", List.of(INT32));
    g.function(
        x,
        (f, in) -> {
          String less = f.op("Sub", in.getFirst(), 1);
          String rest =
              f.op(
                  "If",
                  less,
                  List.of(less),
                  types,
                  attr("then_branch", itself.build()),
                  attr("else_branch", done));
          return List.of(f.op("AddV2", in.getFirst(), rest));
        });
    String sum = g.op("PartitionedCall", x, types, attr("f", itself.build()));
    Graph graph = g.load();
    assertThat(graph.run(Map.of("x", tensor(100)), List.of(sum)).getFirst().item()).isEqualTo(5050);
    refuses(graph, Map.of("x", tensor(-1)), sum, "\"function1\" lies inside 200 calls");
  }

  @Test
  @Tag("full")
  void loopsNestOnlyUpToALimit() throws IOException {
    Script g = new Script();
    String value = g.constant(1f);
    for (int i = 0; i < 6000; i++) {
      value =
          i < 3000 ? g.op("Enter", value, attr("frame_name", "frame" + i)) : g.op("Exit", value);
    }
    Graph graph = g.load();
    refuses(graph, Map.of(), value, "lies inside 200");
    assertThat(graph.toDot()).contains("loop frame2999");
  }
}
