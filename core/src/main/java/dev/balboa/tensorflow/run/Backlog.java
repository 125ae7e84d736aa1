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
  private final Map<Step, Integer> positions = new HashMap<>();
  private final Map<Integer, Step> writers = new HashMap<>();
  private final Map<Integer, List<Step>> readers = new HashMap<>();

  /** For each slot that is still to be written, the steps that wait for it. */
  private final Map<Integer, List<Step>> waiting = new HashMap<>();

  private final int[] waits;
  private final BitSet done = new BitSet();
  private final Queue<Step> ready = new PriorityQueue<>(order());

  /** Takes steps that each come after those whose slots they read. */
  Backlog(List<Step> steps) {
    this.waits = new int[steps.size()];
    for (Step step : steps) {
      positions.put(step, positions.size());
      for (int slot : step.reads) {
        readers.computeIfAbsent(slot, _ -> new ArrayList<>()).add(step);
      }
      await(step, step.reads);
      for (int slot : step.writes) {
        if (slot != Step.UNUSED) {
          writers.put(slot, step);
          waiting.put(slot, new ArrayList<>());
        }
      }
    }
  }

  /** Returns the order in which the steps were given. */
  Comparator<Step> order() {
    return Comparator.comparing(positions::get);
  }

  /** Has {@link #next} give a step once some slots have been written. */
  void await(Step step, int[] slots) {
    int position = positionOf(step);
    for (int slot : slots) {
      List<Step> others = waiting.get(slot);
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
  @Nullable Step next() {
    Step step = ready.poll();
    while (step != null && isDone(step)) {
      step = ready.poll();
    }
    return step;
  }

  /** Notes that a step has written its slots. */
  void finish(Step step) {
    done.set(positionOf(step));
    for (int slot : step.writes) {
      for (Step reader : Objects.requireNonNullElse(waiting.remove(slot), List.<Step>of())) {
        if (--waits[positionOf(reader)] == 0) {
          ready.add(reader);
        }
      }
    }
  }

  boolean isDone(Step step) {
    return done.get(positionOf(step));
  }

  boolean isPending(int slot) {
    return waiting.containsKey(slot);
  }

  List<Step> readersOf(int slot) {
    return readers.getOrDefault(slot, List.of());
  }

  Step writerOf(int slot) {
    return Objects.requireNonNull(writers.get(slot));
  }

  private int positionOf(Step step) {
    return Objects.requireNonNull(positions.get(step));
  }
}
