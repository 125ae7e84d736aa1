package dev.balboa.internal.cpu.sparse;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * An order of a square matrix's rows and columns in which its factors stay sparse, by George's
 * automatic nested dissection: a level of a breadth-first search cuts the graph in two, and goes
 * last.
 */
final class NestedDissection {
  private static final int SMALLEST_CUT = 16;

  private record Range(int start, int end) {}

  private final SparsePattern graph;
  private final int[] order;
  private final int[] queue;
  private final int[] level;

  /** The latest search that may enter, or has entered, each node. */
  private final int[] marks;

  private final Deque<Range> uncut = new ArrayDeque<>();
  private int mark;

  private NestedDissection(SparsePattern graph) {
    this.graph = graph;
    this.order = IntStream.range(0, graph.rows()).toArray();
    this.queue = new int[order.length];
    this.level = new int[order.length];
    this.marks = new int[order.length];
  }

  /** Returns the old number of each row and column, in the new order. */
  static int[] order(SparsePattern pattern) {
    int n = pattern.rows();
    int[] rows = pattern.rowOfEach();
    NestedDissection dissection =
        new NestedDissection(
            SparsePattern.of(n, n, joined(rows, pattern.indices), joined(pattern.indices, rows))
                .pattern());
    // A node with very many neighbours would put all others into one level.
    int crowd = 10 * (int) Math.sqrt(n);
    dissection.uncut.push(
        new Range(
            0, dissection.moveLast(new Range(0, n), node -> dissection.degree(node) > crowd)));
    while (!dissection.uncut.isEmpty()) {
      dissection.split(dissection.uncut.pop());
    }
    return dissection.order;
  }

  private static int[] joined(int[] first, int[] second) {
    return IntStream.concat(IntStream.of(first), IntStream.of(second)).toArray();
  }

  private int degree(int node) {
    return graph.starts[node + 1] - graph.starts[node];
  }

  /** Cuts each connected part of some nodes. */
  private void split(Range nodes) {
    int open = admit(nodes);
    List<Range> parts = new ArrayList<>();
    for (int at = nodes.start(), end = at; at < nodes.end(); at++) {
      if (marks[order[at]] == open) {
        parts.add(new Range(end, search(order[at], open, end)));
        end = parts.getLast().end();
      }
    }
    System.arraycopy(queue, nodes.start(), order, nodes.start(), nodes.end() - nodes.start());
    parts.stream().filter(part -> part.end() - part.start() >= SMALLEST_CUT).forEach(this::cut);
  }

  /** A search from the far end of the last one has many narrow levels. */
  private void cut(Range part) {
    int _ = search(order[part.end() - 1], admit(part), part.start());
    System.arraycopy(queue, part.start(), order, part.start(), part.end() - part.start());
    int middle =
        Math.min(level[order[(part.start() + part.end()) >>> 1]], level[order[part.end() - 1]] - 1);
    if (middle > 0) {
      int entered = mark;
      uncut.push(
          new Range(
              part.start(),
              moveLast(part, node -> level[node] == middle && leadsOn(node, entered))));
    }
  }

  private boolean leadsOn(int node, int entered) {
    return Arrays.stream(graph.indices, graph.starts[node], graph.starts[node + 1])
        .anyMatch(next -> marks[next] == entered && level[next] > level[node]);
  }

  /**
   * Opens some nodes to the next search, and returns their mark. Those that it enters get the next
   * one.
   */
  private int admit(Range nodes) {
    mark += 2;
    for (int at = nodes.start(); at < nodes.end(); at++) {
      marks[order[at]] = mark - 1;
    }
    return mark - 1;
  }

  /** Queues the open nodes that a root reaches from some place on, and returns where they end. */
  private int search(int root, int open, int start) {
    int end = start;
    queue[end++] = root;
    marks[root] = open + 1;
    level[root] = 0;
    for (int at = start; at < end; at++) {
      int node = queue[at];
      for (int edge = graph.starts[node]; edge < graph.starts[node + 1]; edge++) {
        int next = graph.indices[edge];
        if (marks[next] == open) {
          marks[next] = open + 1;
          level[next] = level[node] + 1;
          queue[end++] = next;
        }
      }
    }
    return end;
  }

  /** Moves the nodes that pass a test behind the others, and returns where they start. */
  private int moveLast(Range nodes, IntPredicate test) {
    int kept = nodes.start();
    int moved = 0;
    for (int at = nodes.start(); at < nodes.end(); at++) {
      if (test.test(order[at])) {
        queue[moved++] = order[at];
      } else {
        order[kept++] = order[at];
      }
    }
    System.arraycopy(queue, 0, order, kept, moved);
    return kept;
  }
}
