package dev.balboa.plot.notebook;

import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.graph.Graph;
import dev.balboa.plot.Plots;
import java.util.Base64;
import java.util.ServiceLoader;
import org.dflib.jjava.jupyter.Extension;
import org.dflib.jjava.jupyter.kernel.display.Renderer;
import org.dflib.jjava.jupyter.kernel.display.mime.MIMEType;
import org.junit.jupiter.api.Test;

class NotebookDisplayTest {
  private final Renderer renderer = new Renderer();

  NotebookDisplayTest() {
    NotebookDisplay.register(renderer);
  }

  @Test
  void theKernelFindsIt() {
    assertThat(ServiceLoader.load(Extension.class))
        .hasAtLeastOneElementOfType(NotebookDisplay.class);
  }

  @Test
  void aPlotIsAPicture() {
    Object png = renderer.render(Plots.plot(Balboa.arange(3))).getData(MIMEType.IMAGE_PNG);
    assertThat(Base64.getDecoder().decode((String) png)).startsWith(0x89, 'P', 'N', 'G');
  }

  @Test
  void tensorsAndGraphsAreTextThatStaysText() {
    assertThat(renderer.render(Balboa.arange(3)).getData(MIMEType.TEXT_HTML))
        .asString()
        .contains("<pre", "int64 [3]\n[0 1 2]");
    Graph graph =
        Balboa.trace((Tensor x) -> x.exp(), Balboa.placeholder("x", DType.FLOAT32, 2)).graph();
    assertThat(renderer.render(graph).getData(MIMEType.TEXT_HTML))
        .asString()
        .containsIgnoringCase("exp");
    assertThat(
            renderer
                .renderAs(graph, "text/vnd.graphviz")
                .getData(MIMEType.parse("text/vnd.graphviz")))
        .isEqualTo(graph.toDot());
  }
}
