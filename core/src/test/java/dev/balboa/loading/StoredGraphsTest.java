package dev.balboa.loading;

import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.tensor;
import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.graph.CollectionKey;
import dev.balboa.graph.Graph;
import dev.balboa.graph.GraphKeys;
import dev.balboa.graph.WhileContext;
import dev.balboa.tensorflow.GraphFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * The stored files stand for what users have exported. Never write one again: add another.
 *
 * <p>Each has one function of {@code x}, with three results: {@code w * x}, doubled until its sum
 * reaches 100; the mean of all inputs so far; and two draws from {@code rng(7)}.
 */
class StoredGraphsTest {
  private static final Path FOLDER = Path.of("src/test/resources/dev/balboa/loading");

  @Test
  void aSavedModelOpens() throws IOException {
    assertWhole(GraphFiles.read(FOLDER.resolve("saved_model_version1")));
  }

  @Test
  void aMetaFileInDataflowFormOpens() throws IOException {
    Graph graph = GraphFiles.read(FOLDER.resolve("dataflow_version1.meta"));
    assertThat(graph.contexts()).singleElement().isInstanceOf(WhileContext.class);
    graph.runTargets(Map.of(), List.of("init", "local_init"));
    assertWhole(graph);
  }

  private static void assertWhole(Graph graph) {
    assertThat(graph.variables().get("w").value().toFloatArray()).containsExactly(2, 3);
    assertThat(graph.collection(GraphKeys.LOSSES)).containsExactly("loss:0");
    assertThat(graph.collection(CollectionKey.strings("labels"))).containsExactly("cat");
    Rng random = rng(7);
    for (float x : new float[] {1, 2}) {
      Map<String, Tensor> results =
          graph.signature("serving_default").apply(Map.of("x", tensor(new float[] {x, x})));
      assertThat(results.get("doubled").toFloatArray()).containsExactly(64, 96);
      assertThat(results.get("mean").item()).isEqualTo((1 + x) / 2);
      assertThat(results.get("drawn").toFloatArray()).isEqualTo(random.random(2).toFloatArray());
    }
  }
}
