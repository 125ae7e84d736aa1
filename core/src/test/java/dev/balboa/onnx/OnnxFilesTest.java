package dev.balboa.onnx;

import static dev.balboa.Balboa.full;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.variable;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT64;
import static dev.balboa.DType.INT8;
import static dev.balboa.DType.UINT8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.graph.Graph;
import dev.balboa.nn.Activations;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Padding;
import dev.balboa.relocated.onnx.GraphProto;
import dev.balboa.relocated.onnx.ModelProto;
import dev.balboa.relocated.onnx.NodeProto;
import dev.balboa.relocated.onnx.OperatorSetIdProto;
import dev.balboa.relocated.onnx.TensorProto;
import dev.balboa.relocated.onnx.ValueInfoProto;
import dev.balboa.tensorflow.GraphFiles;
import dev.balboa.tensorflow.GraphSummary;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OnnxFilesTest {
  @TempDir Path folder;

  private static NodeProto.Builder node(String op, String output, String... inputs) {
    return NodeProto.newBuilder().setOpType(op).addOutput(output).addAllInput(List.of(inputs));
  }

  private static ModelProto.Builder model(NodeProto.Builder... nodes) {
    ModelProto.Builder model =
        ModelProto.newBuilder()
            .setIrVersion(10)
            .addOpsetImport(OperatorSetIdProto.newBuilder().setVersion(21));
    model.getGraphBuilder().addInputBuilder().setName("x");
    Stream.of(nodes).forEach(model.getGraphBuilder()::addNode);
    return model;
  }

  private static Graph read(ModelProto.Builder model) throws IOException {
    return OnnxFiles.read(model.build().toByteArray());
  }

  private static Tensor run(Graph model, String fetch) {
    return model.run(Map.of("x", tensor(1f, 2f)), List.of(fetch)).getFirst();
  }

  private static Graph scaling() {
    Variable factors = variable("factors", tensor(3f, 4f));
    return trace((Tensor x) -> x.mul(factors.value()), placeholder("x", FLOAT32, -1, 2)).graph();
  }

  private Path withExternalWeight(String location, long offset) throws IOException {
    ModelProto.Builder model = model(node("Mul", "y", "x", "w"));
    TensorProto.Builder weight =
        model
            .getGraphBuilder()
            .addInitializerBuilder()
            .setName("w")
            .setDataType(1)
            .addDims(2)
            .setDataLocation(1);
    weight.addExternalDataBuilder().setKey("location").setValue(location);
    weight.addExternalDataBuilder().setKey("offset").setValue(Long.toString(offset));
    return Files.write(
        Files.createDirectories(folder.resolve("model")).resolve("m.onnx"),
        model.build().toByteArray());
  }

  @Test
  void aVariableBecomesAWeightThatCanBeFed() throws IOException {
    OnnxFiles.write(scaling(), folder.resolve("m.onnx"));
    Graph model = OnnxFiles.read(folder.resolve("m.onnx"));
    Map<String, Tensor> slopes =
        grad(
            weights ->
                model
                    .run(
                        Map.of("x", ones(5, 2), "factors", weights.get("factors")),
                        List.of("output"))
                    .getFirst()
                    .square()
                    .sum(),
            OnnxFiles.weights(model));
    assertThat(slopes.get("factors").toFloatArray()).containsExactly(30, 40);
    assertThat(
            ModelProto.parseFrom(OnnxFiles.toBytes(model))
                .getGraph()
                .getInput(0)
                .getType()
                .getTensorType()
                .getShape()
                .getDim(0)
                .getDimParam())
        .isEqualTo("x_batch");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> model.run(Map.of("x", ones(FLOAT64, 1, 2)), List.of("output")))
        .withMessageContaining("Cast it first");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> GraphFiles.toBytes(model))
        .withMessageContaining("Trace a function");
  }

  @Test
  void layersAreWrittenAsOnnxsOwnOps() throws IOException {
    Tensor filter = rng(0).standardNormal(3, 3, 4, 4);
    UnaryOperator<Tensor> layer =
        x -> Activations.gelu(Nn.conv2d(x, filter, Padding.SAME).add(ones(4)));
    Graph traced =
        trace(
                (Tensor x) -> Nn.globalAvgPool(Nn.maxPool2d(layer.apply(layer.apply(x)).add(x), 2)),
                placeholder("x", FLOAT32, -1, 8, 8, 4))
            .graph();
    assertThat(
            ModelProto.parseFrom(OnnxFiles.toBytes(traced)).getGraph().getNodeList().stream()
                .map(NodeProto::getOpType))
        .containsExactly(
            "Transpose",
            "Conv",
            "Gelu",
            "Conv",
            "Gelu",
            "Add",
            "MaxPool",
            "ReduceMean",
            "Identity");
  }

  @Test
  void aGraphThatDrawsIsRefused() {
    Rng rng = rng(0);
    Graph traced = trace((Tensor x) -> x.add(rng.random(2)), placeholder("x", FLOAT32, 2)).graph();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> OnnxFiles.toBytes(traced))
        .withMessageContaining("cannot be written as ONNX");
  }

  @Test
  void oneErrorListsAllThatARunLacks() throws IOException {
    Graph model =
        read(
            model(
                node("Add", "y", "a", "b"),
                node("Frobnicate", "a", "x"),
                node("StringSplit", "b", "x"),
                node("Neg", "z", "x")));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> model.run(Map.of(), List.of("y")))
        .withMessageContainingAll("Frobnicate", "StringSplit", "not fed");
    assertThat(run(model, "z").toFloatArray()).containsExactly(-1, -2);
    assertThat(GraphSummary.of(model).unsupported()).hasSize(2);
  }

  @Test
  void damageIsNamed() {
    assertThatIOException()
        .isThrownBy(() -> read(model(node("Neg", "a", "b"), node("Neg", "b", "a"))))
        .withMessageContaining("cycle");
    assertThatIOException()
        .isThrownBy(() -> read(model(node("Neg", "a", "gone"))))
        .withMessageContaining("\"gone\"");
    ModelProto.Builder truncated = model();
    truncated
        .getGraphBuilder()
        .addInitializerBuilder()
        .setName("w")
        .setDataType(1)
        .addDims(3)
        .addFloatData(1);
    assertThatIOException()
        .isThrownBy(() -> read(truncated))
        .withMessageContaining("the tensor \"w\"");
    assertThatIOException()
        .isThrownBy(() -> OnnxFiles.read(new byte[0]))
        .withMessageContaining("no ONNX model");
  }

  @Test
  void aFunctionThatCallsItselfIsRefused() throws IOException {
    ModelProto.Builder model = model(node("Again", "y", "x"));
    model
        .addFunctionsBuilder()
        .setName("Again")
        .addInput("x")
        .addOutput("y")
        .addNode(node("Again", "y", "x"))
        .addOpsetImportBuilder()
        .setVersion(21);
    Graph graph = read(model);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> run(graph, "y"))
        .withMessageContaining("100 deep");
  }

  @Test
  void weightsInOtherFilesMustLieInTheFolder() throws IOException {
    byte[] weights =
        ByteBuffer.allocate(12)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putFloat(9)
            .putFloat(3)
            .putFloat(4)
            .array();
    Path file = withExternalWeight("w.bin", 4);
    Files.write(file.resolveSibling("w.bin"), weights);
    Files.write(folder.resolve("outside.bin"), weights);
    assertThat(run(OnnxFiles.read(OnnxFiles.toBytes(OnnxFiles.read(file))), "y").toFloatArray())
        .containsExactly(3, 8);
    assertThatIOException()
        .isThrownBy(() -> OnnxFiles.read(withExternalWeight("../outside.bin", 0)))
        .withMessageContaining("outside the model's folder");
    assertThatIOException()
        .isThrownBy(() -> OnnxFiles.read(withExternalWeight("w.bin", 8)))
        .withMessageContaining("does not fit");
  }

  @Test
  void integersOfFourBitsAreDequantisedButNotQuantisedTo() throws IOException {
    ModelProto.Builder model =
        model(node("DequantizeLinear", "y", "w", "s"), node("QuantizeLinear", "z", "x", "s", "w"));
    model
        .getGraphBuilder()
        .addInitializerBuilder()
        .setName("w")
        .setDataType(22)
        .addDims(3)
        .addInt32Data(0x87)
        .addInt32Data(0x0f);
    model.getGraphBuilder().addInitializerBuilder().setName("s").setDataType(1).addFloatData(2);
    Graph graph = read(model);
    assertThat(run(graph, "y").toFloatArray()).containsExactly(14, -16, -2);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> run(graph, "z"))
        .withMessageContaining("4 bits");
  }

  @Test
  void productsOfTheLargestBytesDoNotSaturate() throws IOException {
    Graph model =
        read(
            model(node("MatMulInteger", "y", "x", "w"))
                .mergeGraph(
                    GraphProto.newBuilder()
                        .addInput(ValueInfoProto.newBuilder().setName("w"))
                        .build()));
    // Up to 64, a pair of products fits the 16 bits in which AVX2 adds them. Up to 59, a float
    // holds the sum.
    for (int weight : new int[] {-128, -65, -64, 59, 63, 64, 65, 127}) {
      Tensor weights = full(INT8, Shape.of(1101, 70), weight);
      for (long rows : new long[] {1, 3, 200}) {
        Tensor x = full(UINT8, Shape.of(rows, 1101), 255);
        assertThat(model.run(Map.of("x", x, "w", weights), List.of("y")).getFirst().toIntArray())
            .containsOnly(1101 * 255 * weight);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {64, 128})
  void packedBytesServeEveryNumberOfRows(int range) throws IOException {
    Graph model =
        read(
            model(node("MatMulInteger", "y", "x", "w"))
                .mergeGraph(
                    GraphProto.newBuilder()
                        .addInput(ValueInfoProto.newBuilder().setName("w"))
                        .build()));
    Tensor weights =
        rng(0).standardNormal(200, 131).mul(40).clip(-range, range - 1).cast(INT8).transpose();
    for (long rows : new long[] {1, 5, 300, 5, 17, 1}) {
      Tensor x = rng(rows).standardNormal(rows, 131).abs().mul(80).clip(0, 255).cast(UINT8);
      assertThat(model.run(Map.of("x", x, "w", weights), List.of("y")).getFirst().toLongArray())
          .isEqualTo(x.cast(INT64).matmul(weights.cast(INT64)).toLongArray());
    }
  }

  @Test
  void aModelIsSerialised() throws IOException, ClassNotFoundException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(read(model(node("Neg", "y", "x"))));
    }
    try (ObjectInputStream in =
        new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
      assertThat(run((Graph) in.readObject(), "y").toFloatArray()).containsExactly(-1, -2);
    }
  }
}
