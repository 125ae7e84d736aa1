package dev.balboa.internal.transform.listing;

import dev.balboa.internal.tensor.text.Words;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Nodes, arrows and nested boxes, written in Graphviz's DOT language. It knows no kind of graph.
 * Labels may hold any text.
 */
public final class Drawing {
  /** What a node stands for, which decides its look. */
  public enum Look {
    /** A value that is fed, fetched or stored. */
    TERMINAL("style=\"rounded,filled\", fillcolor=lightblue"),
    /** A value that no run changes. */
    CONSTANT("style=filled, fillcolor=gray92, color=gray60"),
    /** Where values enter or leave a branch or a loop. */
    CONTROL("style=filled, fillcolor=lightgoldenrod1"),
    /** Any other op. */
    OP("style=filled, fillcolor=white");

    private final String attributes;

    Look(String attributes) {
      this.attributes = attributes;
    }
  }

  /** What an arrow stands for. */
  public enum Arrow {
    /** A value that is read. */
    VALUE(""),
    /** A value for the next iteration. It points back, so it must not decide the layout. */
    NEXT_ITERATION(" [style=dashed, constraint=false]"),
    /** A node that only has to run first. */
    ORDER(" [style=dotted]");

    private final String attributes;

    Arrow(String attributes) {
      this.attributes = attributes;
    }
  }

  /** The whole picture, or a frame in it. */
  public static final class Box {
    private final StringBuilder statements = new StringBuilder();
    private final List<Box> inner = new ArrayList<>();

    private Box() {}

    /** Adds a frame inside this one. */
    public Box box(String title) {
      Box box = new Box();
      box.statements.append("  label=").append(label(List.of(title))).append(";\n");
      inner.add(box);
      return box;
    }

    /** Adds a node, under a number that no other node of the drawing has. */
    public void node(int id, Look look, List<String> lines) {
      statements.append("  n" + id + " [label=" + label(lines) + ", " + look.attributes + "];\n");
    }
  }

  private static final String HEADER =
      """
      digraph {
        graph [fontname=Helvetica, fontsize=11, labeljust=l, style=rounded, color=gray40, ranksep=0.3];
        node [fontname=Helvetica, fontsize=10, shape=box, height=0.3];
      """;

  /** Graphviz refuses strings of some thousand bytes. */
  private static final int LONGEST_LINE = 200;

  private final Box whole = new Box();

  /** They come last, since Graphviz puts a node in every box where an arrow mentions it. */
  private final StringBuilder arrows = new StringBuilder();

  /** Returns the box that holds everything, and has no frame. */
  public Box whole() {
    return whole;
  }

  /** Joins two nodes, which may lie in any boxes, and may be added later. */
  public void arrow(int from, int to, Arrow kind) {
    arrows.append("  n" + from + " -> n" + to + kind.attributes + ";\n");
  }

  /** Returns the text. */
  public String toDot() {
    StringBuilder text = new StringBuilder(HEADER).append(whole.statements);
    Deque<Iterator<Box>> open = new ArrayDeque<>(List.of(whole.inner.iterator()));
    int boxes = 0;
    while (!open.isEmpty()) {
      if (open.getFirst().hasNext()) {
        Box box = open.getFirst().next();
        text.append("  subgraph cluster_").append(boxes++).append(" {\n").append(box.statements);
        open.push(box.inner.iterator());
      } else {
        open.pop();
        text.append(open.isEmpty() ? "" : "  }\n");
      }
    }
    return text.append(arrows).append("}\n").toString();
  }

  private static String label(List<String> lines) {
    return lines.stream().map(Drawing::escape).collect(Collectors.joining("\\n", "\"", "\""));
  }

  /** Even in a plain label, Graphviz reads entities, and escapes such as that for a node's id. */
  private static String escape(String line) {
    return Words.oneLine(line, LONGEST_LINE)
        .replace("\\", "\\\\")
        .replace("\"", "\\\"")
        .replace("&", "&amp;");
  }
}
