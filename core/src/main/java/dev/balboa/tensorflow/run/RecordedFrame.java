package dev.balboa.tensorflow.run;

import static java.util.Objects.requireNonNull;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Tracer;
import dev.balboa.tensorflow.builtins.Builtins;
import dev.balboa.tensorflow.builtins.Recorded;
import dev.balboa.tensorflow.nodes.Edge;
import dev.balboa.tensorflow.nodes.Vertex;
import dev.balboa.tensorflow.nodes.Vertex.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns the remaining iterations of a frame, whose predicate is traced, into a {@code whileLoop}.
 */
final class RecordedFrame {
  private final FrameStep loop;
  private final Execution outer;
  private final NodeStep condition;

  /** The Merges of the loop's variables. */
  private final List<NodeStep> merges = new ArrayList<>();

  /** Takes an activation that has run the head of an iteration. */
  RecordedFrame(FrameStep loop, Execution outer) {
    this.loop = loop;
    this.outer = outer;
    this.condition = (NodeStep) loop.head.getLast();
    for (ProgramStep step : Stream.concat(loop.head.stream(), loop.body.stream()).toList()) {
      if (step instanceof NodeStep one
          && one.node.inputs().stream().anyMatch(one.node::isBackEdge)) {
        merges.add(one);
      }
    }
  }

  /** Returns whether a loop's head, which has just run, has given a predicate without a value. */
  static boolean isUndecided(FrameStep loop, Execution activation) {
    return !loop.head.isEmpty() && predicate(loop, activation) instanceof Tracer;
  }

  private static @Nullable Object predicate(FrameStep loop, Execution activation) {
    int[] writes = loop.head.getLast().writes;
    return writes.length > 1 && writes[1] != ProgramStep.UNUSED
        ? activation.slots[writes[1]]
        : null;
  }

  void run() {
    try {
      checkHead();
      Object[] first = merges.stream().map(this::currentValue).toArray();
      Object[] last =
          Recorded.loop(
              outer.run,
              first,
              test(first),
              i -> isPassedOn(merges.get(i)),
              this::test,
              this::step);
      iteration(last, false).run(loop.body);
      loop.tail.forEach(next -> outer.clear(next.writes));
    } catch (RuntimeException failure) {
      throw outer.run.blame(condition.node, failure);
    }
  }

  /** The head runs both for the predicate and for the body, so it must have no effect. */
  private void checkHead() {
    for (ProgramStep step : loop.head) {
      if (step instanceof NodeStep one && Builtins.assigns(one.node.op())) {
        throw new IllegalStateException(
            "it has no value here, and cannot be recorded since it needs " + one.node + ".");
      }
    }
  }

  private Object currentValue(NodeStep merge) {
    return IntStream.of(merge.reads)
        .limit(merge.inputCount)
        .mapToObj(slot -> outer.slots[slot])
        .filter(Objects::nonNull)
        .findFirst()
        .orElseThrow();
  }

  private static int backEdge(NodeStep merge) {
    return IntStream.range(0, merge.inputCount)
        .filter(i -> merge.node.isBackEdge(merge.node.inputs().get(i)))
        .findFirst()
        .orElseThrow();
  }

  private static boolean isPassedOn(NodeStep merge) {
    Vertex source =
        merge.node.inputs().get(backEdge(merge)).node().inputs().getFirst().source().node();
    return source.role() == Role.SWITCH && source.inputs().getFirst().node().equals(merge.node);
  }

  private Tensor test(Object[] state) {
    return (Tensor) requireNonNull(predicate(loop, head(state, true)));
  }

  private @Nullable Object[] step(Object[] state) {
    Execution inner = iteration(state, true);
    inner.run(loop.body);
    inner.run(loop.tail);
    return merges.stream().map(merge -> inner.slots[merge.reads[backEdge(merge)]]).toArray();
  }

  /** Returns an iteration whose head has run, and that is known to go on or to end. */
  private Execution iteration(Object[] state, boolean goesOn) {
    Execution inner = head(state, goesOn);
    inner.slots[condition.writes[1]] = Balboa.tensor(goesOn);
    return inner;
  }

  private Execution head(Object[] state, boolean goesOn) {
    Execution inner = outer.assuming(new Edge(condition.node, 0), goesOn);
    inner.clear(loop.initial);
    for (int i = 0; i < state.length; i++) {
      inner.slots[merges.get(i).reads[backEdge(merges.get(i))]] = state[i];
    }
    inner.run(loop.head);
    return inner;
  }
}
