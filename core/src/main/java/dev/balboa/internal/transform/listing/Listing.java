package dev.balboa.internal.transform.listing;

import dev.balboa.internal.tensor.text.Words;
import dev.balboa.internal.transform.listing.Outline.Step;
import dev.balboa.internal.transform.trace.Node;
import dev.balboa.internal.transform.trace.Place;
import dev.balboa.internal.transform.trace.RecordedGraph;
import java.util.ArrayList;
import java.util.List;

/** A graph as text: a line for each node, with bodies indented under their calls. */
public final class Listing {
  private static final int MOST_NODES = 50;
  private static final String INDENT = "  ";

  private final List<String> lines = new ArrayList<>();

  private Listing() {}

  /** Returns the text. Its first line has the inputs and outputs, however much is cut off below. */
  public static String of(RecordedGraph graph) {
    Listing listing = new Listing();
    listing.lines.add(signature(graph.nodes()));
    listing.write(Outliner.outline(graph, MOST_NODES), INDENT);
    return String.join("\n", listing.lines);
  }

  private static String signature(List<Node> nodes) {
    List<Outline.Result> inputs = new ArrayList<>();
    List<Outline.Result> outputs = new ArrayList<>();
    for (Node node : nodes) {
      if (node instanceof Node.Input input) {
        inputs.add(new Outline.Result(Words.name(input.name()), input.spec()));
      } else if (node instanceof Node.Output output && output.isResult()) {
        outputs.add(new Outline.Result(Words.name(output.name()), output.spec()));
      }
    }
    return "Graph (%s) -> (%s)".formatted(Words.list(inputs), Words.list(outputs));
  }

  private void write(Outline outline, String indent) {
    for (Step step : outline.steps()) {
      lines.add(indent + Words.list(step.results()) + " = " + step.text() + remark(step.place()));
      for (Outline body : step.bodies()) {
        lines.add(indent + INDENT + body.title() + ":");
        write(body, indent + INDENT + INDENT);
      }
    }
    if (outline.omitted() > 0) {
      lines.add(indent + "... " + outline.omitted() + " more");
    } else if (!outline.results().isEmpty()) {
      lines.add(indent + "yield " + Words.list(outline.results()));
    }
  }

  private static String remark(Place place) {
    String scope = place.scope().isEmpty() ? "" : " in " + Words.name(place.scope());
    String xla = place.xla() == null ? "" : " XLA " + Words.name(place.xla());
    return place.equals(Place.NONE) ? "" : "  #" + xla + scope;
  }
}
