package dev.balboa.loaders;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.loaders.OpRow.floats;
import static dev.balboa.loaders.OpRow.ints;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.graph.Graph;
import dev.balboa.nn.ConvOptions;
import dev.balboa.nn.Nn;
import dev.balboa.tensorflow.GraphFiles;
import dev.balboa.testing.Expect;
import dev.balboa.testing.TfNodes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.NodeDef;

/** What a row cannot check, since TensorFlow's CPU kernels lack it or it takes several runs. */
@Tag("full")
class NetworkLoadersTest {
  private static final Tensor IMAGE = floats(2, 5, 6, 4);

  @Test
  void channelsFirstMovesTheAxesOfOperandsAndAttributes() {
    Map<String, Object> attributes =
        Map.of(
            "data_format", "NCHW",
            "strides", new int[] {1, 1, 2, 1},
            "dilations", new int[] {1, 1, 1, 2},
            "padding", "EXPLICIT",
            "explicit_paddings", new int[] {0, 0, 0, 0, 1, 2, 3, 0});
    ConvOptions options =
        ConvOptions.padded(new int[] {1, 3}, new int[] {2, 0}).strides(2, 1).dilations(1, 2);
    Tensor filter = floats(3, 2, 4, 3);
    Tensor y = Nn.conv2d(IMAGE, filter, options);

    Expect.close(first(y), run("Conv2D", attributes, first(IMAGE), filter), "forward");
    Expect.close(
        first(grad(x -> Nn.conv2d(x, filter, options).mul(y).sum(), IMAGE)),
        run("Conv2DBackpropInput", attributes, ints(2, 4, 5, 6), filter, first(y)),
        "for the image");
    Expect.close(
        grad(w -> Nn.conv2d(IMAGE, w, options).mul(y).sum(), filter),
        run("Conv2DBackpropFilter", attributes, first(IMAGE), ints(3, 2, 4, 3), first(y)),
        "for the filter");
  }

  @Test
  void aWindowThatIsJustTooLargeGivesAnEmptyResult() {
    Map<String, Object> valid = Map.of("strides", new int[] {1, 1, 1, 1}, "padding", "VALID");
    assertThat(run("Conv2D", valid, IMAGE, floats(6, 2, 4, 3)).shape())
        .isEqualTo(Shape.of(2, 0, 5, 3));
    assertThatThrownBy(() -> run("Conv2D", valid, IMAGE, floats(7, 2, 4, 3)))
        .hasMessageContaining("larger than the input");
  }

  @Test
  void aStrideAcrossTheBatchIsRefused() {
    Map<String, Object> attributes = Map.of("strides", new int[] {2, 1, 1, 1}, "padding", "SAME");
    assertThatThrownBy(() -> run("Conv2D", attributes, IMAGE, floats(1, 1, 4, 3)))
        .hasMessageContaining("strides");
  }

  @Test
  void gradPassesStraightThroughFakeQuantisation() {
    Tensor x = tensor(-3f, -0.4f, 0.7f, 5f, 6f);
    Tensor upstream = tensor(1f, 2f, 4f, 8f, 16f);
    List<Tensor> inputs = List.of(x, tensor(-1f), tensor(2f));
    Function<List<Tensor>, Tensor> round = load("FakeQuantWithMinMaxVars", Map.of(), inputs);

    List<Tensor> gradients = grad(in -> round.apply(in).mul(upstream).sum(), inputs);

    assertThat(gradients.get(0).toFloatArray()).containsExactly(0, 2, 4, 0, 0);
    assertThat(gradients.get(1).item()).isEqualTo(1);
    assertThat(gradients.get(2).item()).isEqualTo(24);
  }

  @Test
  void eachRunShufflesAnewEvenWhenCompiled() {
    List<Tensor> inputs = List.of(Balboa.arange(50));
    Function<List<Tensor>, Tensor> shuffle = load("RandomShuffle", Map.of("seed", 3), inputs);
    Function<List<Tensor>, Tensor> compiled = jit(shuffle);

    assertThat(Stream.of(shuffle, shuffle, compiled, compiled))
        .map(run -> run.apply(inputs).longs().boxed().toList())
        .doesNotHaveDuplicates();
  }

  private static Tensor first(Tensor channelsLast) {
    return channelsLast.moveAxis(-1, 1);
  }

  @Test
  void aFloat64ImageSumsItsGradientInFloat64() {
    // Both pixels come from the one pixel, and float32 cannot hold their sum.
    Tensor upstream = tensor(1f, 0x1p-30f).reshape(1, 1, 2, 1);
    Tensor image = tensor(0.0).reshape(1, 1, 1, 1);
    Tensor resized = run("ResizeBilinearGrad", Map.of(), upstream, image);
    Tensor cropped =
        run(
            "CropAndResizeGradImage",
            Map.of("T", DType.FLOAT64),
            upstream,
            tensor(new float[][] {{0, 0, 1, 1}}),
            tensor(new int[] {0}),
            tensor(1, 1, 1, 1));
    Expect.exactly(resized, DType.FLOAT64, image.shape(), 1 + 0x1p-30);
    Expect.exactly(cropped, DType.FLOAT64, image.shape(), 1 + 0x1p-30);
  }

  private static Tensor run(String op, Map<String, Object> attributes, Tensor... inputs) {
    return load(op, attributes, List.of(inputs)).apply(List.of(inputs));
  }

  /** Loads a graph of one op, and returns its first output as a function of inputs like these. */
  private static Function<List<Tensor>, Tensor> load(
      String op, Map<String, Object> attributes, List<Tensor> samples) {
    GraphDef.Builder def = GraphDef.newBuilder();
    NodeDef.Builder node = NodeDef.newBuilder().setName("op").setOp(op);
    node.putAttr("T", TfNodes.attribute(samples.getLast().dtype()));
    attributes.forEach((name, value) -> node.putAttr(name, TfNodes.attribute(value)));
    for (int i = 0; i < samples.size(); i++) {
      def.addNode(TfNodes.constant("in" + i, samples.get(i)));
      node.addInput("in" + i);
    }
    try {
      Graph graph = GraphFiles.read(def.addNode(node).build().toByteArray());
      return inputs -> {
        Map<String, Tensor> feeds = new HashMap<>();
        inputs.forEach(input -> feeds.put("in" + feeds.size(), input));
        return graph.run(feeds, List.of("op:0")).getFirst();
      };
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
