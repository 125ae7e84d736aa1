package dev.balboa.loaders;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.DType.FLOAT32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.offset;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.graph.Graph;
import dev.balboa.tensorflow.GraphFiles;
import dev.balboa.testing.TfNodes;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.NodeDef;

/** What a row cannot hold against TensorFlow: gradients, unknown sizes, and layouts it lacks. */
@Tag("full")
class MathLoadersTest {
  @Test
  void divisionByZeroPassesNoGradient() throws IOException {
    Function<Tensor, Tensor> divide = node("DivNoNan", Map.of(), tensor(6f), null);
    assertThat(grad(y -> divide.apply(y).sum(), tensor(0f, 2f)).toFloatArray())
        .containsExactly(new float[] {0, -1.5f}, offset(0f));
  }

  @Test
  void segmentProductsHaveAGradientAtZero() throws IOException {
    Function<Tensor, Tensor> product = node("SegmentProd", Map.of(), null, tensor(0, 0, 0, 1, 1));
    assertThat(grad(x -> product.apply(x).sum(), tensor(2f, 0f, 3f, 4f, 5f)).toFloatArray())
        .containsExactly(0, 6, 0, 5, 4);
  }

  @Test
  void aPreventedGradientIsAnError() throws IOException {
    Function<Tensor, Tensor> guarded =
        node("PreventGradient", Map.of("message", "frozen"), (Tensor) null);
    assertThatThrownBy(() -> grad(guarded, tensor(1f))).hasMessageContaining("frozen");
  }

  @Test
  void blocksMoveUnderAnUnknownBatchSize() throws IOException {
    Function<Tensor, Tensor> move =
        node("DepthToSpace", Map.of("block_size", 2, "data_format", "NCHW"), (Tensor) null);
    Tensor moved =
        trace(
                (Tensor x) -> {
                  Tensor y = move.apply(x);
                  assertThat(y.shape()).isEqualTo(Shape.of(-1, 2, 2, 2));
                  return y;
                },
                placeholder("x", FLOAT32, -1, 8, 1, 1))
            .apply(arange(8).cast(FLOAT32).reshape(1, 8, 1, 1));
    // Channel (2 row + column) * 2 + c goes to [c, row, column].
    assertThat(moved.toIntArray()).containsExactly(0, 2, 4, 6, 1, 3, 5, 7);
  }

  /** Loads one float32 node as a function of the input that is given as null. */
  private static Function<Tensor, Tensor> node(
      String op, Map<String, Object> attributes, Tensor... inputs) throws IOException {
    GraphDef.Builder def = GraphDef.newBuilder();
    NodeDef.Builder node =
        NodeDef.newBuilder().setName("op").setOp(op).putAttr("T", TfNodes.attribute(FLOAT32));
    attributes.forEach((name, value) -> node.putAttr(name, TfNodes.attribute(value)));
    for (Tensor input : inputs) {
      String name = input == null ? "x" : "in" + node.getInputCount();
      def.addNode(
          input == null
              ? NodeDef.newBuilder()
                  .setName(name)
                  .setOp("Placeholder")
                  .putAttr("dtype", TfNodes.attribute(FLOAT32))
                  .build()
              : TfNodes.constant(name, input));
      node.addInput(name);
    }
    Graph graph = GraphFiles.read(def.addNode(node).build().toByteArray());
    return x -> graph.run(Map.of("x", x), List.of("op:0")).getFirst();
  }
}
