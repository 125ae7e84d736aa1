package dev.balboa.tensorflow.run;

import dev.balboa.tensorflow.builtins.Builtins;
import dev.balboa.tensorflow.builtins.Kernel;
import dev.balboa.tensorflow.builtins.Run;
import dev.balboa.tensorflow.nodes.Edge;
import dev.balboa.tensorflow.nodes.Frame;
import dev.balboa.tensorflow.nodes.FunctionBody;
import dev.balboa.tensorflow.nodes.Vertex;
import dev.balboa.tensorflow.nodes.Vertex.Role;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Prunes a graph and orders what is left. A loop counts as one unit of the frame around it, which
 * waits for its Enters, and for which the readers of its Exits wait.
 */
final class Scheduler {
  /** A node, or a whole loop. */
  private static final class Unit {
    private final List<Unit> followers = new ArrayList<>();
    private final Object subject;
    private int waitsFor;

    /** The slots of a node's control edge and outputs. */
    private int[] writes = {ProgramStep.UNUSED};

    /** A loop's Enters, and its own units in order. */
    private final List<Unit> enters = new ArrayList<>();

    private final List<Unit> members = new ArrayList<>();
    private @Nullable ProgramStep step;

    Unit(Object subject) {
      this.subject = subject;
    }
  }

  private final Map<Edge, Integer> fed = new HashMap<>();
  private final Map<Vertex, Unit> nodes = new LinkedHashMap<>();
  private final Map<Frame, Unit> loops = new LinkedHashMap<>();
  private final List<Unit> outermost = new ArrayList<>();
  private final Deque<Vertex> unvisited = new ArrayDeque<>();
  private final int[] results;
  private int slotCount;

  /** Finds what some outputs and nodes need, given some inputs, which are all different. */
  Scheduler(List<Edge> inputs, List<Edge> outputs, List<Vertex> targets) {
    for (Edge input : inputs) {
      fed.put(outsideLoops(input), slotCount);
      if (input.node().op().startsWith("Placeholder")
          || input.node().op().equals(FunctionBody.ARGUMENT)) {
        fed.put(new Edge(input.node(), Edge.CONTROL), slotCount);
      }
      slotCount++;
    }
    results = new int[outputs.size()];
    for (int i = 0; i < results.length; i++) {
      results[i] = slotOf(outsideLoops(outputs.get(i)));
    }
    for (Vertex target : targets) {
      slotOf(outsideLoops(new Edge(target, Edge.CONTROL)));
    }
    while (!unvisited.isEmpty()) {
      visit(unvisited.pop());
    }
  }

  /** Returns the nodes that are needed. */
  Set<Vertex> needed() {
    return nodes.keySet();
  }

  /** Returns the program, given each needed node's kernel. */
  NodeProgram program(Function<Vertex, Kernel> kernels) {
    order();
    nodes.forEach((node, unit) -> {
      int[] reads = new int[node.edges().size()];
      for (int i = 0; i < reads.length; i++) {
        reads[i] = slotOf(node.edges().get(i));
      }
      unit.step = new NodeStep(node, kernels.apply(node), reads, unit.writes);
    });
    return new NodeProgram(block(outermost, 0), slotCount, results);
  }

  private static Edge outsideLoops(Edge edge) {
    if (edge.node().outputFrame().isLoop()) {
      throw new IllegalArgumentException(
          "\"%s\" lies inside %s, so it can be neither fed nor fetched."
              .formatted(edge.node().name(), edge.node().outputFrame()));
    }
    return edge;
  }

  /** Returns the slot of an output, whose node is then needed unless the output is fed. */
  private int slotOf(Edge edge) {
    Integer given = fed.get(edge);
    if (given != null) {
      return given;
    }
    Unit unit = unitOf(edge.node());
    int position = edge.port() + 1;
    int length = unit.writes.length;
    if (position >= length) {
      unit.writes = Arrays.copyOf(unit.writes, Math.max(position + 1, 2 * length));
      Arrays.fill(unit.writes, length, unit.writes.length, ProgramStep.UNUSED);
    }
    if (unit.writes[position] == ProgramStep.UNUSED) {
      unit.writes[position] = slotCount++;
    }
    return unit.writes[position];
  }

  private Unit unitOf(Vertex node) {
    Unit unit = nodes.get(node);
    if (unit == null) {
      unit = new Unit(node);
      nodes.put(node, unit);
      unvisited.push(node);
    }
    return unit;
  }

  private Unit unitOf(Frame loop) {
    return loops.computeIfAbsent(loop, Unit::new);
  }

  private void visit(Vertex node) {
    Unit unit = unitOf(node);
    if (node.role() == Role.ENTER) {
      unitOf(node.outputFrame()).enters.add(unit);
      follow(unit, unitOf(node.outputFrame()));
    } else if ((node.role() == Role.EXIT || node.role() == Role.NEXT_ITERATION)
        && !node.frame().isLoop()) {
      throw new IllegalArgumentException(node + " lies in no loop.");
    }
    for (Edge edge : node.edges()) {
      checkFrames(node, edge);
      slotOf(edge);
      Vertex input = edge.node();
      if (!fed.containsKey(edge) && !node.isBackEdge(edge) && input.role() != Role.ENTER) {
        follow(input.role() == Role.EXIT ? unitOf(input.frame()) : unitOf(input), unit);
      }
    }
  }

  private static void checkFrames(Vertex node, Edge input) {
    if (!input.node().outputFrame().equals(node.frame())) {
      throw new IllegalArgumentException(
          "%s has inputs from different frames: it lies in %s, and %s in %s."
              .formatted(node, node.frame(), input, input.node().outputFrame()));
    }
    if (input.node().role() == Role.NEXT_ITERATION && node.role() != Role.MERGE) {
      throw new IllegalArgumentException(
          "%s reads %s, which only a Merge may.".formatted(node, input.node()));
    }
  }

  private static void follow(Unit first, Unit second) {
    first.followers.add(second);
    second.waitsFor++;
  }

  /**
   * Where the graph leaves the order open, a variable is assigned as late as can be. So a loss that
   * is fetched with a training op is the one from before the update.
   */
  private void order() {
    List<Unit> all = new ArrayList<>(nodes.values());
    all.addAll(loops.values());
    Deque<Unit> ready = new ArrayDeque<>();
    for (Unit unit : all) {
      if (unit.waitsFor == 0) {
        ready.add(unit);
      }
    }
    while (!ready.isEmpty()) {
      Unit unit = ready.pop();
      Frame frame =
          unit.subject instanceof Vertex node ? node.frame() : ((Frame) unit.subject).parent();
      (frame.isLoop() ? unitOf(frame).members : outermost).add(unit);
      for (Unit follower : unit.followers) {
        if (--follower.waitsFor > 0) {
          continue;
        }
        if (follower.subject instanceof Vertex node && Builtins.assigns(node.op())) {
          ready.addLast(follower);
        } else {
          ready.addFirst(follower);
        }
      }
    }
    for (Unit loop : loops.values()) {
      if (loop.waitsFor > 0) {
        throw new IllegalArgumentException(
            loop.subject + " waits for its own result: a cycle that is no loop.");
      }
    }
  }

  private List<ProgramStep> block(List<Unit> units, int depth) {
    List<ProgramStep> steps = new ArrayList<>();
    for (Unit unit : units) {
      steps.add(unit.step != null ? unit.step : loop(unit, depth + 1));
    }
    if (depth == 0) {
      markLastReads(steps, List.of());
    }
    return steps;
  }

  private FrameStep loop(Unit unit, int depth) {
    Run.checkDepth(depth, unit.subject);
    List<NodeStep> enters =
        unit.enters.stream().map(enter -> (NodeStep) Objects.requireNonNull(enter.step)).toList();
    FrameStep loop = new FrameStep((Frame) unit.subject, enters, block(unit.members, depth));
    markLastReads(Stream.concat(loop.head.stream(), loop.body.stream()).toList(), loop.tail);
    return loop;
  }

  /** Lets go of each value that some steps make, and nothing after them reads, at its last use. */
  private void markLastReads(List<ProgramStep> steps, List<ProgramStep> after) {
    Set<Integer> held = new HashSet<>();
    for (ProgramStep step : steps) {
      for (int slot : step.writes) {
        held.add(slot);
      }
    }
    for (int slot :
        after.isEmpty()
            ? results
            : after.stream().flatMapToInt(step -> IntStream.of(step.reads)).toArray()) {
      held.remove(slot);
    }
    for (ProgramStep step : steps.reversed()) {
      int[] last = new int[step.reads.length];
      int count = 0;
      for (int slot : step.reads) {
        if (held.remove(slot)) {
          last[count++] = slot;
        }
      }
      step.frees = Arrays.copyOf(last, count);
    }
  }
}
