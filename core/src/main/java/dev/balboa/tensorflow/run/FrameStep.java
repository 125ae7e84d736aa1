package dev.balboa.tensorflow.run;

import dev.balboa.tensorflow.nodes.Frame;
import dev.balboa.tensorflow.nodes.Vertex.Role;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** All the iterations of a frame. It reads what its Enters give, and writes what its Exits give. */
final class FrameStep extends ProgramStep {
  final Frame frame;

  /** The slots of the Enters that are live in the first iteration only. */
  final int[] initial;

  /** The LoopCond and all that it needs, if the loop has exactly one. */
  final List<ProgramStep> head = new ArrayList<>();

  final List<ProgramStep> body = new ArrayList<>();

  /** The NextIterations, which run last, when every Merge has read the values before. */
  final List<ProgramStep> tail = new ArrayList<>();

  /** Takes the frame's Enters, and its own steps in order. */
  FrameStep(Frame frame, List<NodeStep> enters, List<ProgramStep> steps) {
    super(written(enters), written(nodes(steps, Role.EXIT)));
    this.frame = frame;
    this.initial =
        written(
            enters.stream()
                .filter(enter -> !enter.node.view().bool("is_constant", false))
                .toList());
    List<NodeStep> conditions =
        nodes(steps, Role.PLAIN).stream()
            .filter(step -> step.node.op().equals("LoopCond"))
            .toList();
    Set<Integer> needed = new HashSet<>();
    for (ProgramStep step : steps.reversed()) {
      if (step instanceof NodeStep next && next.node.role() == Role.NEXT_ITERATION) {
        tail.add(step);
      } else if (conditions.equals(List.of(step))
          || IntStream.of(step.writes).anyMatch(needed::contains)) {
        head.add(step);
        IntStream.of(step.reads).forEach(needed::add);
      } else {
        body.add(step);
      }
    }
    Collections.reverse(head);
    Collections.reverse(body);
  }

  private static List<NodeStep> nodes(List<ProgramStep> steps, Role role) {
    return steps.stream()
        .filter(step -> step instanceof NodeStep one && one.node.role() == role)
        .map(NodeStep.class::cast)
        .toList();
  }

  private static int[] written(List<NodeStep> steps) {
    return steps.stream()
        .flatMapToInt(step -> IntStream.of(step.writes))
        .filter(slot -> slot != UNUSED)
        .toArray();
  }
}
