package dev.balboa.tensorflow.run;

import static java.util.Objects.requireNonNull;

import dev.balboa.Tensor;
import dev.balboa.tensorflow.builtins.Recorded;
import dev.balboa.tensorflow.run.Regions.Region;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs steps among which are Switches on a traced or mapped predicate. The nodes between such
 * Switches and their Merges become the two branches of a {@code cond}.
 */
final class RecordedSwitches {
  private final Execution activation;
  private final List<ProgramStep> steps;
  private final Backlog backlog;
  private final Regions regions;
  private final Queue<NodeStep> undecided;

  /** The members of the regions that wait for inputs, but for the one that each is known by. */
  private final Set<ProgramStep> postponed = new HashSet<>();

  RecordedSwitches(Execution activation, List<ProgramStep> steps) {
    this.activation = activation;
    this.steps = steps;
    this.backlog = new Backlog(steps);
    this.regions = new Regions(steps, backlog);
    this.undecided = new PriorityQueue<>(backlog.order());
  }

  void run() {
    for (runUnblocked(); !undecided.isEmpty(); runUnblocked()) {
      NodeStep start = undecided.remove();
      if (!backlog.isDone(start) && !postponed.contains(start)) {
        recordOrPostpone(regions.of(start));
      }
    }
    for (ProgramStep step : steps) {
      // The first that is left waits for no other, so it is a Switch.
      if (!backlog.isDone(step)) {
        throw new IllegalStateException(
            "%s: its predicate has no value here, and its nodes do not form two branches."
                .formatted(((NodeStep) step).node));
      }
    }
  }

  /** Runs all that waits for no undecided Switch, and notes those Switches. */
  private void runUnblocked() {
    for (ProgramStep step = backlog.next(); step != null; step = backlog.next()) {
      if (activation.isUndecided(step)) {
        undecided.add((NodeStep) step);
      } else {
        activation.run(step);
        backlog.finish(step);
      }
    }
  }

  private void recordOrPostpone(Region region) {
    if (IntStream.of(region.inputs()).anyMatch(backlog::isPending)) {
      postponed.addAll(region.steps());
      postponed.remove(region.start());
      backlog.await(region.start(), region.inputs());
    } else {
      record(region);
      region.steps().forEach(backlog::finish);
    }
  }

  private void record(Region region) {
    NodeStep start = region.start();
    @Nullable Object[] inputs = activation.valuesOf(region.inputs());
    try {
      @Nullable Object[] values =
          Recorded.cond(
              activation.run,
              (Tensor) requireNonNull(activation.slots[start.reads[1]]),
              side -> {
                activation.assuming(start.predicate(), side).run(region.steps());
                // A loop empties the slots of its first values.
                activation.set(region.inputs(), inputs);
                return activation.valuesOf(region.merged());
              });
      region.steps().forEach(step -> activation.clear(step.writes));
      activation.set(region.merged(), values);
    } catch (RuntimeException failure) {
      throw activation.run.blame(start.node, failure);
    }
  }
}
