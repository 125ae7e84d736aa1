package dev.balboa.tensorflow.run;

import dev.balboa.tensorflow.nodes.Edge;
import dev.balboa.tensorflow.nodes.Vertex.Role;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Finds the steps between Switches and their Merges, by looking at those steps alone. */
final class Regions {
  // The sides of a predicate on which a value is live.
  private static final int IF_FALSE = 1;
  private static final int IF_TRUE = 2;
  private static final int ALWAYS = IF_FALSE | IF_TRUE;

  /**
   * Steps that are joined by slots which are not live on both sides of a predicate.
   *
   * @param start the Switch from which they were found
   * @param steps all of them, in order
   * @param inputs the slots that they read and do not write
   * @param merged the slots that they write on both sides
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Region(NodeStep start, List<ProgramStep> steps, int[] inputs, int[] merged) {}

  private final Backlog backlog;
  private final Map<Edge, List<ProgramStep>> switches = new HashMap<>();

  /** For each predicate, the sides of the slots that depend on it. Many conds may share one. */
  private final Map<Edge, Map<Integer, Integer>> knownSides = new HashMap<>();

  Regions(List<ProgramStep> steps, Backlog backlog) {
    this.backlog = backlog;
    for (ProgramStep step : steps) {
      if (step instanceof NodeStep one && one.node.role() == Role.SWITCH) {
        switches.computeIfAbsent(one.predicate(), _ -> new ArrayList<>()).add(one);
      }
    }
  }

  /** Returns the region of a Switch, among the steps that are not done. */
  Region of(NodeStep start) {
    Map<Integer, Integer> sides = knownSides.computeIfAbsent(start.predicate(), this::findSides);
    Set<ProgramStep> members = connected(start, sides);
    if (members.stream().anyMatch(backlog::isDone)) {
      knownSides.remove(start.predicate());
      return of(start);
    }
    Set<Integer> written = new LinkedHashSet<>();
    members.forEach(step -> IntStream.of(step.writes).forEach(written::add));
    return new Region(
        start,
        List.copyOf(members),
        members.stream()
            .flatMapToInt(step -> IntStream.of(step.reads))
            .filter(slot -> !written.contains(slot))
            .toArray(),
        written.stream()
            .mapToInt(slot -> slot)
            .filter(slot -> slot != ProgramStep.UNUSED && !sides.containsKey(slot))
            .toArray());
  }

  private Map<Integer, Integer> findSides(Edge predicate) {
    Map<Integer, Integer> sides = new HashMap<>();
    NavigableSet<ProgramStep> unvisited = new TreeSet<>(backlog.order());
    unvisited.addAll(switches.getOrDefault(predicate, List.of()));
    while (!unvisited.isEmpty()) {
      ProgramStep step = unvisited.removeFirst();
      if (!backlog.isDone(step)) {
        markSides(step, predicate, sides);
        IntStream.of(step.writes)
            .filter(sides::containsKey)
            .forEach(slot -> unvisited.addAll(backlog.readersOf(slot)));
      }
    }
    return sides;
  }

  private static void markSides(ProgramStep step, Edge predicate, Map<Integer, Integer> sides) {
    IntStream read = IntStream.of(step.reads).map(slot -> sides.getOrDefault(slot, ALWAYS));
    int own =
        switch (step) {
          case NodeStep one when one.node.role() == Role.MERGE ->
              read.limit(one.inputCount).reduce(0, (a, b) -> a | b);
          case NodeStep one when one.node.role() == Role.TRIGGER -> ALWAYS;
          default -> read.reduce(ALWAYS, (a, b) -> a & b);
        };
    boolean splits =
        step instanceof NodeStep one
            && one.node.role() == Role.SWITCH
            && one.predicate().equals(predicate);
    for (int i = 0; i < step.writes.length; i++) {
      int side = splits && i > 0 ? own & (i == 1 ? IF_FALSE : IF_TRUE) : own;
      if (side != ALWAYS && step.writes[i] != ProgramStep.UNUSED) {
        sides.put(step.writes[i], side);
      }
    }
  }

  private Set<ProgramStep> connected(ProgramStep start, Map<Integer, Integer> sides) {
    Set<ProgramStep> members = new TreeSet<>(backlog.order());
    Set<Integer> followed = new HashSet<>();
    Deque<ProgramStep> unvisited = new ArrayDeque<>(List.of(start));
    while (!unvisited.isEmpty()) {
      ProgramStep step = unvisited.pop();
      if (members.add(step)) {
        IntStream.concat(IntStream.of(step.reads), IntStream.of(step.writes))
            .filter(slot -> sides.containsKey(slot) && followed.add(slot))
            .forEach(slot -> {
              unvisited.push(backlog.writerOf(slot));
              unvisited.addAll(backlog.readersOf(slot));
            });
      }
    }
    return members;
  }
}
