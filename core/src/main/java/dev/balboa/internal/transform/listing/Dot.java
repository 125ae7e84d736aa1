package dev.balboa.internal.transform.listing;

import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.text.Words;
import dev.balboa.internal.transform.listing.Drawing.Arrow;
import dev.balboa.internal.transform.listing.Drawing.Box;
import dev.balboa.internal.transform.listing.Drawing.Look;
import dev.balboa.internal.transform.listing.Outline.Operand;
import dev.balboa.internal.transform.listing.Outline.Result;
import dev.balboa.internal.transform.listing.Outline.Role;
import dev.balboa.internal.transform.listing.Outline.Step;
import dev.balboa.internal.transform.trace.RecordedGraph;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Draws a recorded graph, with a box for each branch, loop and XLA context. */
public final class Dot {
  private final Drawing drawing = new Drawing();

  /** Steps have the ids from 0 up, so the nodes added here count down. */
  private int lastYield = Integer.MAX_VALUE;

  private Dot() {}

  /** Returns the drawing in Graphviz's language. */
  public static String of(RecordedGraph graph) {
    Dot dot = new Dot();
    dot.draw(Outliner.outline(graph, Integer.MAX_VALUE), dot.drawing.whole());
    return dot.drawing.toDot();
  }

  private void draw(Outline outline, Box box) {
    Map<String, Box> compiled = new HashMap<>();
    for (Step step : outline.steps()) {
      String xla = step.place().xla();
      draw(step, xla == null ? box : compiled.computeIfAbsent(xla, name -> box.box("XLA " + name)));
    }
  }

  private void draw(Step step, Box box) {
    box.node(step.id(), look(step), label(step));
    step.operands().stream().distinct().forEach(x -> arrow(x, step.id()));
    step.after().forEach(earlier -> drawing.arrow(earlier, step.id(), Arrow.ORDER));
    for (Outline body : step.bodies()) {
      Box inner = box.box(body.title());
      draw(body, inner);
      drawYield(body, inner, step);
    }
  }

  /**
   * A node for the results shows their order, and keeps a body that makes no call from vanishing.
   */
  private void drawYield(Outline body, Box box, Step call) {
    int id = --lastYield;
    box.node(id, Look.CONTROL, List.of("yield " + Words.list(body.results())));
    body.results().stream().distinct().forEach(result -> arrow(result, id));
    drawing.arrow(id, call.id(), Arrow.VALUE);
    body.steps().stream()
        .takeWhile(step -> step.role() == Role.STATE)
        .forEach(state -> drawing.arrow(id, state.id(), Arrow.NEXT_ITERATION));
  }

  private void arrow(Operand from, int to) {
    if (from.step() != null) {
      drawing.arrow(from.step(), to, Arrow.VALUE);
    }
  }

  private static Look look(Step step) {
    return switch (step.role()) {
      case TERMINAL -> Look.TERMINAL;
      case CONSTANT -> Look.CONSTANT;
      case STATE, ROW -> Look.CONTROL;
      case CALL -> step.bodies().isEmpty() ? Look.OP : Look.CONTROL;
    };
  }

  private static List<String> label(Step step) {
    List<String> lines = new ArrayList<>();
    lines.add(Words.list(step.results().stream().map(Result::name).toList()) + " = " + step.text());
    List<Spec> specs = step.results().stream().map(Result::spec).filter(Objects::nonNull).toList();
    if (!specs.isEmpty()) {
      lines.add(Words.list(specs));
    }
    if (!step.place().scope().isEmpty()) {
      lines.add("in " + step.place().scope());
    }
    return lines;
  }
}
