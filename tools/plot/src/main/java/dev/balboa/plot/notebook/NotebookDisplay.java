package dev.balboa.plot.notebook;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.graph.Graph;
import dev.balboa.plot.Plot;
import java.util.Base64;
import org.dflib.jjava.jupyter.Extension;
import org.dflib.jjava.jupyter.kernel.BaseKernel;
import org.dflib.jjava.jupyter.kernel.display.RenderContext;
import org.dflib.jjava.jupyter.kernel.display.Renderer;
import org.dflib.jjava.jupyter.kernel.display.mime.MIMEType;

/** Has JJava show tensors, plots and graphs, and warms Balboa up while the first cell is typed. */
public final class NotebookDisplay implements Extension {
  private static final MIMEType DOT = MIMEType.parse("text/vnd.graphviz");

  /** For the service loader. */
  public NotebookDisplay() {}

  @Override
  public void install(BaseKernel kernel) {
    register(kernel.getRenderer());
    var _ = Balboa.warmUp();
  }

  static void register(Renderer renderer) {
    renderer
        .createRegistration(Plot.class)
        .preferring(MIMEType.IMAGE_PNG)
        .supporting(MIMEType.IMAGE_SVG)
        .register(NotebookDisplay::show);
    renderer
        .createRegistration(Tensor.class)
        .preferring(MIMEType.TEXT_HTML)
        .register(NotebookDisplay::showText);
    renderer
        .createRegistration(Graph.class)
        .preferring(MIMEType.TEXT_HTML)
        .supporting(DOT)
        .register((graph, context) -> {
          showText(graph, context);
          context.renderIfRequested(DOT, graph::toDot);
        });
  }

  private static void show(Plot plot, RenderContext context) {
    context.renderIfRequested(
        MIMEType.IMAGE_PNG, () -> Base64.getEncoder().encodeToString(plot.toPng()));
    context.renderIfRequested(MIMEType.IMAGE_SVG, plot::toSvg);
  }

  /** A long listing scrolls, and its rows are not wrapped. Names in it stay text. */
  private static void showText(Object value, RenderContext context) {
    context.renderIfRequested(
        MIMEType.TEXT_HTML,
        () ->
            "<pre style=\"white-space:pre;overflow:auto;max-height:30em\">%s</pre>"
                .formatted(
                    value
                        .toString()
                        .replace("&", "&amp;")
                        .replace("<", "&lt;")
                        .replace("$", "<span>$</span>")));
  }
}
