package dev.balboa.tensorflow;

import static dev.balboa.Balboa.*;
import static dev.balboa.DType.*;
import static dev.balboa.DType.FLOAT64;
import static org.assertj.core.api.Assertions.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.Variable;
import dev.balboa.graph.Graph;
import dev.balboa.metrics.Metrics;
import dev.balboa.metrics.StreamingMetric;
import dev.balboa.testing.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.tensorflow.Result;
import org.tensorflow.SavedModelBundle;
import org.tensorflow.ndarray.StdArrays;
import org.tensorflow.types.TFloat64;
import org.tensorflow.types.TString;

/** TensorFlow's own loader serves what we write. */
@Tag("full")
class SavedModelTest {
  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void itGoesOnWhereTheModelWas(ControlFlow form) throws IOException {
    Variable factor = variable("save/filename", tensor(1.0));
    Variable calls = variable("calls", tensor(0L));
    Rng rng = rng(3);
    StreamingMetric<Tensor> mean = Metrics.mean().streaming();
    Traced<Tensor, Tensor> model =
        trace(
            x -> {
              calls.assignAdd(tensor(1L));
              Tensor grown = whileLoop(y -> y.sum().lt(100), y -> y.mul(factor.value()), x);
              return grown.add(calls.value()).add(rng.random()).add(mean.update(x));
            },
            placeholder("x", FLOAT64, -1));
    factor.assign(tensor(3.0));
    var _ = model.apply(tensor(50.0, 1.0));
    GraphFiles.writeSavedModel(model.graph(), folder, form);
    mean.reset();
    try (SavedModelBundle served = load()) {
      for (double[] x : new double[][] {{1}, {1, 2, 3}, {200, 5}}) {
        assertThat(call(served, x))
            .containsExactly(model.apply(tensor(x)).toDoubleArray(), within(1e-12));
      }
    }
  }

  @Test
  void itsSaverWritesACheckpointThatItsLoaderReads() throws IOException {
    List<Variable> ofEachType =
        Values.REAL_TYPES.stream().map(type -> variable(ones(type, 2))).toList();
    Variable total = variable("total", tensor(0.0));
    Traced<Tensor, Tensor> model =
        trace(
            x -> {
              ofEachType.forEach(one -> total.assignAdd(one.value().cast(FLOAT64).mean()));
              return x.add(total.value());
            },
            placeholder("x", FLOAT64, -1));
    GraphFiles.writeSavedModel(model.graph(), folder);
    try (SavedModelBundle served = load()) {
      assertThat(call(served, 0)).containsExactly(ofEachType.size());
      var saver = served.metaGraphDef().getSaverDef();
      try (TString path = TString.scalarOf(folder + "/variables/variables")) {
        served
            .session()
            .runner()
            .feed(saver.getFilenameTensorName(), path)
            .fetch(saver.getSaveTensorName())
            .run()
            .close();
      }
    }
    try (SavedModelBundle served = load()) {
      assertThat(call(served, 0)).containsExactly(2 * ofEachType.size());
    }
  }

  @Test
  void itReplacesOnlyASavedModelAndStoresWeightsOnce() throws IOException {
    Variable large = variable(ones(FLOAT64, 100_000));
    Graph graph =
        trace((Tensor x) -> x.add(large.value().sum()), placeholder("x", FLOAT64, -1)).graph();
    Path other = Files.writeString(folder.resolve("notes.txt"), "mine");
    assertThatIOException()
        .isThrownBy(() -> GraphFiles.writeSavedModel(graph, folder))
        .withMessageContaining("not replaced");
    assertThat(other).hasContent("mine");

    Files.delete(other);
    GraphFiles.writeSavedModel(graph, folder);
    assertThat(Files.size(folder.resolve("saved_model.pb"))).isLessThan(10_000);
    GraphFiles.writeSavedModel(graph.freeze(), folder);
    assertThat(folder.resolve("variables")).isEmptyDirectory();
    try (SavedModelBundle served = load()) {
      assertThat(call(served, 1, 2)).containsExactly(100_001, 100_002);
    }
  }

  @Test
  void writingOverItKeepsOtherFiles() throws IOException {
    Graph graph = trace(Tensor::neg, placeholder("x", FLOAT64, -1)).graph();
    GraphFiles.writeSavedModel(graph, folder);
    Path labels = Files.writeString(folder.resolve("labels.txt"), "cat");
    Path extra = Files.createDirectory(folder.resolve("assets.extra")).resolve("warmup");
    Files.writeString(extra, "requests");

    GraphFiles.writeSavedModel(trace(Tensor::abs, placeholder("x", FLOAT64, -1)).graph(), folder);

    assertThat(labels).hasContent("cat");
    assertThat(extra).hasContent("requests");
    try (SavedModelBundle served = load()) {
      assertThat(call(served, 2)).containsExactly(2);
    }
  }

  @Test
  void withoutItsCheckpointItSaysSo() throws IOException {
    Variable weight = variable("weight", tensor(2.0));
    GraphFiles.writeSavedModel(
        trace((Tensor x) -> x.mul(weight.value()), placeholder("x", FLOAT64, -1)).graph(), folder);

    assertCannotServe(
        GraphFiles.read(Files.readAllBytes(folder.resolve("saved_model.pb"))),
        "not its checkpoint");
    Files.delete(folder.resolve("variables/variables.index"));
    assertCannotServe(GraphFiles.read(folder), "variables.index is missing");
  }

  private static void assertCannotServe(Graph graph, String cause) {
    assertThatIllegalStateException()
        .isThrownBy(() -> graph.signature("serving_default").apply(Map.of("x", tensor(1.0, 2.0))))
        .withMessageContainingAll("weight", cause)
        .withMessageNotContaining("initialiser");
  }

  private SavedModelBundle load() {
    return SavedModelBundle.load(folder.toString(), "serve");
  }

  private static double[] call(SavedModelBundle served, double... x) {
    try (TFloat64 input = TFloat64.vectorOf(x);
        Result result = served.function("serving_default").call(Map.of("x", input))) {
      return StdArrays.array1dCopyOf((TFloat64) result.get("output").orElseThrow());
    }
  }
}
