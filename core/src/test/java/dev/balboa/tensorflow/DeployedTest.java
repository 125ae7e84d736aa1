package dev.balboa.tensorflow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.Tensor;
import dev.balboa.graph.Graph;
import dev.balboa.io.Npz;
import dev.balboa.relocated.proto.NodeDef;
import dev.balboa.testing.Expect;
import dev.balboa.testing.ExportedNodes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The exports of common layers and models are the graphs that one would write by hand. */
class DeployedTest {
  private static final Set<String> IDLE = Set.of("Placeholder", "Const", "Identity");

  @ParameterizedTest
  @MethodSource("dev.balboa.tensorflow.Deployed#all")
  void hasItsNodesAndNoOthers(Deployed model) throws IOException {
    List<String> ops =
        ExportedNodes.of(model.graph()).stream()
            .map(NodeDef::getOp)
            .filter(op -> !IDLE.contains(op))
            .toList();
    String listed = String.join(" ", ops);
    assertThat(model.nodes().matches("\\d+") ? Integer.toString(ops.size()) : listed)
        .as(listed)
        .isEqualTo(model.nodes());
  }

  @ParameterizedTest
  @MethodSource("dev.balboa.tensorflow.Deployed#all")
  void loadsBack(Deployed model) throws IOException {
    Graph loaded = GraphFiles.read(GraphFiles.toBytes(model.graph()));
    Tensor result = loaded.run(Map.of("x:0", model.input()), List.of("output:0")).getFirst();
    Expect.close(model.call().apply(model.input()), result, model.name());
  }

  /** Runs when {@code -Dtensorflow=PATH} names a Python that has TensorFlow. */
  @Test
  @Tag("full")
  @EnabledIfSystemProperty(named = "tensorflow", matches = ".+")
  void runsInTensorFlowXlaAndTfLite(@TempDir Path root) throws IOException, InterruptedException {
    for (Deployed model : Deployed.all()) {
      Path folder = root.resolve(model.name());
      GraphFiles.writeSavedModel(model.graph(), folder);
      Npz.write(
          folder.resolve("eager.npz"),
          Map.of("x", model.input(), "y", model.call().apply(model.input())));
    }
    PythonTensorFlowTest.run("deploy_exports.py", root);
  }
}
