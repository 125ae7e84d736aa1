package dev.balboa.tensorflow;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.TextFormat;
import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.testing.Tf;
import dev.balboa.testing.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tensorflow.exceptions.TFInvalidArgumentException;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.MetaGraphDef;

@Tag("full")
class GraphFilesTest {
  record In(Tensor x, Tensor scale) {}

  record Out(Tensor scaled, Tensor best) {}

  private static final Traced<In, Out> TWO_IN_TWO_OUT =
      trace(
          in ->
              new Out(
                  in.x().matmul(tensor(new float[][] {{1, 0}, {1, 2}}).transpose()).mul(in.scale()),
                  in.x().argmax(1)),
          new In(placeholder("x", FLOAT64, -1, 2), placeholder("scale", INT64)));

  @TempDir Path folder;

  @Test
  void tensorFlowFeedsAndFetchesByNameInEveryFormat() throws IOException {
    for (String name : List.of("model.pb", "model.PBTXT", "model.meta")) {
      GraphFiles.write(TWO_IN_TWO_OUT.graph(), folder.resolve(name));
    }
    MetaGraphDef meta = MetaGraphDef.parseFrom(Files.readAllBytes(folder.resolve("model.meta")));
    assertThat(meta.getSignatureDefOrThrow("serving_default").getOutputsOrThrow("best").getName())
        .isEqualTo("best:0");
    for (GraphDef graph :
        List.of(
            GraphDef.parseFrom(Files.readAllBytes(folder.resolve("model.pb"))),
            TextFormat.parse(Files.readString(folder.resolve("model.PBTXT")), GraphDef.class),
            meta.getGraphDef())) {
      List<Values> feeds =
          List.of(Values.of(tensor(10L)), Values.of(tensor(new double[][] {{1, 2}, {4, 3}})));
      List<Values> results =
          Tf.run(graph, List.of("scale:0", "x:0"), feeds, List.of("best:0", "scaled:0"));
      assertThat(results.get(0).data()).containsExactly(1, 0);
      assertThat(results.get(1).data()).containsExactly(10, 50, 40, 100);
    }
  }

  @Test
  void aBadIndexIsNotWrappedIntoRange() {
    List<UnaryOperator<Tensor>> calls =
        List.of(
            i -> arange(3).take(i, 0),
            i -> arange(3).take(i.neg().sub(1), 0),
            i -> arange(3).at(i).add(1));
    for (UnaryOperator<Tensor> call : calls) {
      Traced<Tensor, Tensor> traced = trace(call, placeholder("i", INT64));
      assertThatThrownBy(() -> traced.apply(tensor(3L)))
          .isInstanceOfAny(IndexOutOfBoundsException.class, IllegalArgumentException.class);
      assertThatThrownBy(() -> Tf.run(traced, List.of(Values.of(tensor(3L)))))
          .isInstanceOf(TFInvalidArgumentException.class);
    }
  }

  @Test
  void aRefusalNamesTheOpAndLeavesTheOldFile() throws IOException {
    Path file = Files.writeString(folder.resolve("model.pb"), "old");
    var alternating =
        trace(x -> x.add(ones(1, 2, 1, 2, 1, 2)), placeholder("x", FLOAT32, 2, 1, 2, 1, 2, 1));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> GraphFiles.write(alternating.graph(), file))
        .withMessageContaining("add");
    var huge = trace(x -> x.add(ones().broadcastTo(1L << 30)), placeholder("x", FLOAT32));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> GraphFiles.write(huge.graph(), file))
        .withMessageContaining("2 GB");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> GraphFiles.write(TWO_IN_TWO_OUT.graph(), folder.resolve("model.onnx")));
    assertThatIOException()
        .isThrownBy(
            () -> GraphFiles.write(TWO_IN_TWO_OUT.graph(), folder.resolve("missing/model.pb")));
    assertThat(file).hasContent("old");
    assertThat(folder.toFile().list()).containsExactly("model.pb");
  }
}
