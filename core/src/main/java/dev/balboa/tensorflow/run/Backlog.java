package dev.balboa.tensorflow.run;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Steps that run out of their order, each as soon as the slots that it waits for are written. */
final class Backlog {
  private final Map<ProgramStep, Integer> positions = new HashMap<>();
  private final Map<Integer, ProgramStep> writers = new HashMap<>();
  private final Map<Integer, List<ProgramStep>> readers = new HashMap<>();

  /** For each slot that is still to be written, the steps that wait for it. */
  private final Map<Integer, List<ProgramStep>> waiting = new HashMap<>();

  private final int[] waits;
  private final BitSet done = new BitSet();
  private final Queue<ProgramStep> ready = new PriorityQueue<>(order());

  /** Takes steps that each come after those whose slots they read. */
  Backlog(List<ProgramStep> steps) {
    this.waits = new int[steps.size()];
    for (ProgramStep step : steps) {
      positions.put(step, positions.size());
      for (int slot : step.reads) {
        readers.computeIfAbsent(slot, _ -> new ArrayList<>()).add(step);
      }
      await(step, step.reads);
      for (int slot : step.writes) {
        if (slot != ProgramStep.UNUSED) {
          writers.put(slot, step);
          waiting.put(slot, new ArrayList<>());
        }
      }
    }
  }

  /** Returns the order in which the steps were given. */
  Comparator<ProgramStep> order() {
    return Comparator.comparing(positions::get);
  }

  /** Has {@link #next} give a step once some slots have been written. */
  void await(ProgramStep step, int[] slots) {
    int position = positionOf(step);
    for (int slot : slots) {
      List<ProgramStep> others = waiting.get(slot);
      if (others != null) {
        others.add(step);
        waits[position]++;
      }
    }
    if (waits[position] == 0) {
      ready.add(step);
    }
  }

  /** Takes out the first step that waits for nothing, if there is one. */
  @Nullable ProgramStep next() {
    ProgramStep step = ready.poll();
    while (step != null && isDone(step)) {
      step = ready.poll();
    }
    return step;
  }

  /** Notes that a step has written its slots. */
  void finish(ProgramStep step) {
    done.set(positionOf(step));
    for (int slot : step.writes) {
      for (ProgramStep reader :
          Objects.requireNonNullElse(waiting.remove(slot), List.<ProgramStep>of())) {
        if (--waits[positionOf(reader)] == 0) {
          ready.add(reader);
        }
      }
    }
  }

  boolean isDone(ProgramStep step) {
    return done.get(positionOf(step));
  }

  boolean isPending(int slot) {
    return waiting.containsKey(slot);
  }

  List<ProgramStep> readersOf(int slot) {
    return readers.getOrDefault(slot, List.of());
  }

  ProgramStep writerOf(int slot) {
    return Objects.requireNonNull(writers.get(slot));
  }

  private int positionOf(ProgramStep step) {
    return Objects.requireNonNull(positions.get(step));
  }
}
