package dev.balboa.tensorflow;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;
import static dev.balboa.tensorflow.NodeDefs.add;
import static dev.balboa.tensorflow.NodeDefs.addN;
import static dev.balboa.tensorflow.NodeDefs.avgPool;
import static dev.balboa.tensorflow.NodeDefs.biasAdd;
import static dev.balboa.tensorflow.NodeDefs.concat;
import static dev.balboa.tensorflow.NodeDefs.constant;
import static dev.balboa.tensorflow.NodeDefs.conv2d;
import static dev.balboa.tensorflow.NodeDefs.expandDims;
import static dev.balboa.tensorflow.NodeDefs.floor;
import static dev.balboa.tensorflow.NodeDefs.identity;
import static dev.balboa.tensorflow.NodeDefs.logSoftmax;
import static dev.balboa.tensorflow.NodeDefs.lrn;
import static dev.balboa.tensorflow.NodeDefs.matmul;
import static dev.balboa.tensorflow.NodeDefs.maxPool;
import static dev.balboa.tensorflow.NodeDefs.multiply;
import static dev.balboa.tensorflow.NodeDefs.pad;
import static dev.balboa.tensorflow.NodeDefs.placeholder;
import static dev.balboa.tensorflow.NodeDefs.randomUniform;
import static dev.balboa.tensorflow.NodeDefs.realDiv;
import static dev.balboa.tensorflow.NodeDefs.reduceMean;
import static dev.balboa.tensorflow.NodeDefs.relu;
import static dev.balboa.tensorflow.NodeDefs.reshape;
import static dev.balboa.tensorflow.NodeDefs.rsqrt;
import static dev.balboa.tensorflow.NodeDefs.shape;
import static dev.balboa.tensorflow.NodeDefs.sigmoid;
import static dev.balboa.tensorflow.NodeDefs.softmax;
import static dev.balboa.tensorflow.NodeDefs.split;
import static dev.balboa.tensorflow.NodeDefs.squeeze;
import static dev.balboa.tensorflow.NodeDefs.subtract;
import static dev.balboa.tensorflow.NodeDefs.tanh;
import static dev.balboa.tensorflow.NodeDefs.transpose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.protobuf.TextFormat;
import dev.balboa.Shape;
import dev.balboa.tensorflow.NodeDefs.ReducedAxes;
import dev.balboa.tensorflow.NodeDefs.Transposed;
import dev.balboa.testing.Tf;
import dev.balboa.testing.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.MetaGraphDef;
import org.tensorflow.proto.NodeDef;

class NodeDefsTest {
  private record Expected(NodeOutput output, Values values) {}

  private final List<Expected> expected = new ArrayList<>();

  /** Fed {@code [[1, 2], [3, 4]]}. */
  private final GraphNode x = placeholder("x", FLOAT64, Shape.of(-1, 2));

  /** One image of 2 by 4, counting from 1. */
  private final GraphNode image = constant("image", arange(1, 9).cast(FLOAT32).reshape(1, 2, 4, 1));

  @Test
  @Tag("full")
  void tensorFlowRunsEveryBuilder() throws IOException {
    expectElementwise();
    expectProducts();
    expectWindows();
    expectArrangements();
    List<Values> actual = run(expected.stream().map(Expected::output).toList());
    for (int i = 0; i < actual.size(); i++) {
      String name = expected.get(i).output().tensorName();
      assertEquals(expected.get(i).values().shape(), actual.get(i).shape(), name);
      assertArrayEquals(expected.get(i).values().data(), actual.get(i).data(), 1e-6, name);
    }
  }

  private void expectElementwise() {
    Shape pair = Shape.vector(2);
    Shape square = Shape.matrix(2, 2);
    GraphNode logs = constant("logs", tensor(0, Math.log(3)));
    GraphNode signed = constant("signed", tensor(-1.5, 2.5));
    GraphNode view = constant("view", arange(10).get("7:2:-3"));
    expect(view, pair, 7, 4);
    expect(identity("same", x), square, 1, 2, 3, 4);
    expect(relu("relu", signed), pair, 0, 2.5);
    expect(floor("floor", signed), pair, -2, 2);
    expect(tanh("tanh", logs), pair, 0, 0.8);
    expect(sigmoid("sigmoid", logs), pair, 0.5, 0.75);
    expect(softmax("softmax", logs), pair, 0.25, 0.75);
    expect(logSoftmax("logSoftmax", logs), pair, Math.log(0.25), Math.log(0.75));
    expect(rsqrt("rsqrt", constant("four", tensor(4.0))), Shape.scalar(), 0.5);
    expect(add("add", x, signed), square, -0.5, 4.5, 1.5, 6.5);
    expect(subtract("subtract", x, signed), square, 2.5, -0.5, 4.5, 1.5);
    expect(multiply("multiply", x, signed), square, -1.5, 5, -4.5, 10);
    expect(realDiv("realDiv", signed, x), square, -1.5, 1.25, -0.5, 0.625);
    expect(addN("addN", List.of(x, x, x)), square, 3, 6, 9, 12);
    expect(biasAdd("bias", x, signed), square, -0.5, 4.5, 1.5, 6.5);
    GraphNode planes = constant("planes", ones(FLOAT64, 1, 2, 1, 2));
    expect(
        biasAdd("planeBias", planes, signed, DataFormat.NCHW),
        Shape.of(1, 2, 1, 2),
        -0.5,
        -0.5,
        3.5,
        3.5);
  }

  private void expectProducts() {
    Shape square = Shape.matrix(2, 2);
    expect(matmul("xx", x, x), square, 7, 10, 15, 22);
    expect(matmul("tx", x, x, Transposed.LEFT), square, 10, 14, 14, 20);
    expect(matmul("xt", x, x, Transposed.RIGHT), square, 5, 11, 11, 25);
    expect(matmul("tt", x, x, Transposed.BOTH), square, 7, 15, 10, 22);
  }

  private void expectWindows() {
    GraphNode filter = constant("filter", tensor(1f, 10f).reshape(1, 2, 1, 1));
    expect(conv2d("valid", image, filter, Sliding.valid(1, 2)), plane(2, 2), 21, 43, 65, 87);
    expect(conv2d("even", image, filter, Sliding.same(2, 1)), plane(1, 4), 21, 32, 43, 4);
    expect(conv2d("padded", image, filter, Sliding.padded(2, 2, 0, 1)), plane(1, 3), 10, 32, 4);
    expect(maxPool("max", image, 1, 3, Sliding.valid(1, 1)), plane(2, 2), 3, 4, 7, 8);
    expect(maxPool("maxPadded", image, 2, 2, Sliding.padded(2, 2, 0, 1)), plane(1, 3), 5, 7, 8);
    expect(avgPool("average", image, 2, 3, Sliding.same(2, 2)), plane(1, 2), 4, 5.5);
    GraphNode pixel = constant("pixel", tensor(1f, 2f, 4f).reshape(1, 1, 1, 3));
    expect(
        lrn("lrn", pixel, 1, 3, 2, 0.5),
        Shape.of(1, 1, 1, 3),
        1 / Math.sqrt(13),
        2 / Math.sqrt(45),
        4 / Math.sqrt(43));
  }

  private void expectArrangements() {
    Shape square = Shape.matrix(2, 2);
    GraphNode last = constant("last", tensor(-1L));
    GraphNode column = reshape("column", x, constant("sizes", tensor(1L, -1L, 1L)));
    expect(column, Shape.of(1, 4, 1), 1, 2, 3, 4);
    expect(squeeze("flat", column), Shape.vector(4), 1, 2, 3, 4);
    expect(squeeze("row", column, -1), Shape.matrix(1, 4), 1, 2, 3, 4);
    expect(expandDims("expanded", x, 1), Shape.of(2, 1, 2), 1, 2, 3, 4);
    expect(transpose("turned", x, constant("order", tensor(1, 0))), square, 1, 3, 2, 4);
    GraphNode widths = constant("widths", tensor(new long[][] {{0, 0}, {1, 0}}));
    expect(pad("pad", x, widths), Shape.matrix(2, 3), 0, 1, 2, 0, 3, 4);
    expect(reduceMean("mean", x, last), Shape.vector(2), 1.5, 3.5);
    expect(reduceMean("kept", x, last, ReducedAxes.KEPT), Shape.matrix(2, 1), 1.5, 3.5);
    GraphNode halves = split("halves", x, 2, 1);
    expect(halves.output(1), Shape.matrix(2, 1), 2, 4);
    expect(concat("swapped", List.of(halves.output(1), halves), -1), square, 2, 1, 4, 3);
    // A shape's T is its input's type, and not the type that the next node reads.
    GraphNode sizes = shape("shape", image);
    expect(add("doubled", sizes, sizes), Shape.vector(4), 2, 4, 8, 2);
    expect(identity("long", shape("longShape", x, INT64)), Shape.vector(2), 2, 2);
  }

  @Test
  @Tag("full")
  void aSeedOfZeroIsASeed() throws IOException {
    GraphNode sizes = constant("sizes", tensor(50, 20));
    List<Values> draws =
        run(
            List.of(
                identity("a", randomUniform("zero", sizes, FLOAT32, 0)),
                randomUniform("zeroAgain", sizes, FLOAT32, 0),
                randomUniform("seven", sizes, FLOAT64, 7),
                randomUniform("sevenAgain", sizes, FLOAT64, 7),
                randomUniform("free", sizes, FLOAT64),
                randomUniform("freeAgain", sizes, FLOAT64)));
    assertArrayEquals(draws.get(0).data(), draws.get(1).data());
    assertArrayEquals(draws.get(2).data(), draws.get(3).data());
    assertThat(draws.get(4).data()).isNotEqualTo(draws.get(5).data());
    assertEquals(Shape.matrix(50, 20), draws.get(2).shape());
    assertThat(Arrays.stream(draws.get(2).data())).allMatch(value -> value >= 0 && value < 1);
    assertEquals(0.5, Arrays.stream(draws.get(2).data()).average().orElseThrow(), 0.05);
  }

  @Test
  void aNodeIsANodeDef() throws IOException {
    GraphNode pool =
        maxPool(
            "pool",
            split("parts", image, 2, 2).output(1),
            3,
            5,
            Sliding.padded(2, 4, 1, 3).format(DataFormat.NCHW));
    NodeDef def = NodeDef.parseFrom(pool.toProto());
    assertEquals("MaxPool", def.getOp());
    assertEquals(List.of("parts:1"), def.getInputList());
    assertEquals(DataType.DT_FLOAT, def.getAttrOrThrow("T").getType());
    assertEquals("NCHW", def.getAttrOrThrow("data_format").getS().toStringUtf8());
    assertThat(def.getAttrOrThrow("ksize").getList().getIList()).containsExactly(1L, 1L, 3L, 5L);
    assertThat(def.getAttrOrThrow("strides").getList().getIList()).containsExactly(1L, 1L, 2L, 4L);
    assertThat(def.getAttrOrThrow("explicit_paddings").getList().getIList())
        .containsExactly(0L, 0L, 0L, 0L, 1L, 1L, 3L, 3L);
    assertEquals("pool = MaxPool(parts:1)", pool.toString());
  }

  @Test
  void filesHoldWhatTheNodesNeedInEveryFormat(@TempDir Path folder) throws IOException {
    List<GraphNode> nodes = new ArrayList<>();
    scope(() -> {
      nodes.add(add("y", x, constant("c", tensor(1.0, 2.0))));
    });
    for (String name : List.of("g.pb", "g.pbtxt", "g.meta")) {
      NodeDefs.write(nodes, folder.resolve(name));
    }
    GraphDef graph = GraphDef.parseFrom(Files.readAllBytes(folder.resolve("g.pb")));
    assertThat(graph.getNodeList()).map(NodeDef::getName).containsExactly("x", "c", "y");
    assertEquals(
        graph, TextFormat.parse(Files.readString(folder.resolve("g.pbtxt")), GraphDef.class));
    assertEquals(
        graph, MetaGraphDef.parseFrom(Files.readAllBytes(folder.resolve("g.meta"))).getGraphDef());
  }

  @Test
  void aLongChainOfSharedInputsIsWrittenOnce() throws IOException {
    GraphNode end = x;
    for (int i = 0; i < 100_000; i++) {
      end = add("n" + i, end, end);
    }
    assertEquals(100_001, GraphDef.parseFrom(NodeDefs.toBytes(List.of(end, x))).getNodeCount());
  }

  @Test
  void mistakesAreRefusedByName() {
    GraphNode whole = placeholder("whole", INT32, Shape.unknown());
    refused(() -> add("sum", x, image), "Add \"sum\"", "x:0 is float64", "image:0 is float32");
    refused(() -> tanh("t", whole), "Tanh \"t\"", "floats", "int32");
    refused(() -> reshape("r", x, x), "int32 or int64");
    refused(() -> shape("s", x, FLOAT32), "int32 or int64");
    refused(() -> addN("n", List.of(x)), "at least 2");
    refused(() -> split("s", x, 0, 0), "at least 1");
    refused(() -> relu("a:b", x), "\"a:b\"");
    refused(() -> expandDims("^a", x, 0), "\"^a\"");
    refused(() -> Sliding.same(0, 1), "strides");
    refused(() -> maxPool("m", image, 2, 2, Sliding.padded(1, 1, 2, 0)), "smaller");
    refused(() -> avgPool("a", image, 3, 3, Sliding.padded(1, 1, 1, 1)), "pad node");
    refused(() -> NodeDefs.toBytes(List.of(relu("x", x))), "one name", "x = Relu(x)");
    assertThatIndexOutOfBoundsException().isThrownBy(() -> x.output(1));
  }

  private void expect(NodeOutput output, Shape shape, double... values) {
    expected.add(new Expected(output, new Values(FLOAT64, shape, values)));
  }

  private static Shape plane(long height, long width) {
    return Shape.of(1, height, width, 1);
  }

  /** Casts each output from the type that it claims, so TensorFlow refuses a wrong claim. */
  private List<Values> run(List<NodeOutput> outputs) throws IOException {
    List<GraphNode> nodes = new ArrayList<>(List.of(x));
    outputs.forEach(output -> nodes.add(output.node()));
    GraphDef.Builder graph = GraphDef.parseFrom(NodeDefs.toBytes(nodes)).toBuilder();
    List<String> fetches = new ArrayList<>();
    for (NodeOutput output : outputs) {
      fetches.add("fetch" + fetches.size());
      graph
          .addNodeBuilder()
          .setName(fetches.getLast())
          .setOp("Cast")
          .addInput(output.tensorName())
          .putAttr("SrcT", NodeDef.parseFrom(identity("i", output).toProto()).getAttrOrThrow("T"))
          .putAttr("DstT", AttrValue.newBuilder().setType(DataType.DT_DOUBLE).build());
    }
    Values feed = Values.of(tensor(new double[][] {{1, 2}, {3, 4}}));
    // A draw without a seed differs from run to run, so there is nothing to load back to.
    boolean draws =
        graph.getNodeList().stream().anyMatch(node -> node.getOp().equals("RandomUniform"));
    return draws
        ? Tf.inSession(graph.build(), List.of(x.tensorName()), List.of(feed), fetches)
        : Tf.run(graph.build(), List.of(x.tensorName()), List.of(feed), fetches);
  }

  private static void refused(ThrowingCallable call, String... words) {
    assertThatIllegalArgumentException().isThrownBy(call).withMessageContainingAll(words);
  }
}
