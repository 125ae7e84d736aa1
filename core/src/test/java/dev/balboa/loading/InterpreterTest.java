package dev.balboa.loading;

import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.Tensor;
import dev.balboa.graph.Graph;
import dev.balboa.tensorflow.GraphFiles;
import dev.balboa.tensorflow.builtins.Builtins;
import dev.balboa.testing.Expect;
import dev.balboa.testing.ServedModels;
import dev.balboa.testing.TfGraph;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.tensorflow.proto.GraphDef;

/** Holds the ops that the interpreter runs itself against TensorFlow. */
@Tag("full")
class InterpreterTest {
  static Stream<Scenario> scenarios() {
    return Stream.of(ControlScenarios.all(), StateScenarios.all(), ContainerScenarios.all())
        .flatMap(List::stream);
  }

  /** The third round is the first that can be compiled. TensorFlow runs what we write out again. */
  @ParameterizedTest
  @MethodSource("scenarios")
  void agreesWithTensorFlow(Scenario scenario) throws IOException {
    Script script = new Script();
    List<String> fetches = scenario.writer().apply(script);
    Graph graph = GraphFiles.read(script.build().toByteArray());
    List<Tensor> expected;
    try (TfGraph theirs = new TfGraph(GraphDef.parseFrom(GraphFiles.toBytes(graph)))) {
      script.targets().forEach(theirs::target);
      expected = theirs.fetch(fetches);
    }
    for (int round = 0; round < 4; round++) {
      script.targets().forEach(target -> graph.runTargets(Map.of(), List.of(target)));
      List<Tensor> actual = graph.run(Map.of(), fetches);
      for (int i = 0; i < fetches.size(); i++) {
        Expect.close(expected.get(i), actual.get(i), fetches.get(i) + " in round " + round);
      }
    }
  }

  @Test
  void everyOpIsInAScenarioOrAServedModel(@TempDir Path folder) throws IOException {
    Set<String> ops = ServedModels.ops(folder);
    ops.add("PlaceholderV2");
    scenarios()
        .forEach(scenario -> {
          Script script = new Script();
          var _ = scenario.writer().apply(script);
          script.build().getNodeList().forEach(node -> ops.add(node.getOp()));
        });
    assertThat(Builtins.ops().stream().filter(op -> !ops.contains(op))).isEmpty();
  }
}
