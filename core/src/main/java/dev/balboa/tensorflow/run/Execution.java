package dev.balboa.tensorflow.run;

import static java.util.Objects.requireNonNull;

import dev.balboa.Balboa;
import dev.balboa.internal.tensor.Stops;
import dev.balboa.internal.tensor.Tracer;
import dev.balboa.tensorflow.builtins.Kernel;
import dev.balboa.tensorflow.builtins.NodeCall;
import dev.balboa.tensorflow.builtins.Run;
import dev.balboa.tensorflow.nodes.Edge;
import dev.balboa.tensorflow.nodes.Vertex.Role;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One execution of a program: its slots, and the rules of dead tokens. */
final class Execution {
  /** What the slot of a live control edge holds. */
  static final Object LIVE = new Object();

  final @Nullable Object[] slots;
  final Run run;

  /** The predicates that have no value yet, but on one side of which this execution lies. */
  private final Map<Edge, Boolean> assumed;

  /** Recording runs steps out of their order, or twice, so nothing can be let go then. */
  private boolean freesSlots;

  Execution(@Nullable Object[] slots, Run run) {
    this(slots, run, Map.of());
    freesSlots = true;
  }

  private Execution(@Nullable Object[] slots, Run run, Map<Edge, Boolean> assumed) {
    this.slots = slots;
    this.run = run;
    this.assumed = assumed;
  }

  /**
   * Returns an execution in which a predicate is taken to have some value. It shares the slots,
   * since each step writes all of its own, and a copy for each branch would take quadratic time.
   */
  Execution assuming(Edge predicate, boolean value) {
    Map<Edge, Boolean> more = new HashMap<>(assumed);
    more.put(predicate, value);
    return new Execution(slots, run, more);
  }

  void run(List<ProgramStep> steps) {
    for (int i = 0; i < steps.size(); i++) {
      if (isUndecided(steps.get(i))) {
        freesSlots = false;
        new RecordedSwitches(this, steps.subList(i, steps.size())).run();
        return;
      }
      run(steps.get(i));
    }
  }

  void run(ProgramStep step) {
    if (step instanceof FrameStep loop) {
      run.enter(loop.frame);
      iterate(loop);
      run.leave();
    } else {
      execute((NodeStep) step);
    }
    if (freesSlots) {
      clear(step.frees);
    }
  }

  /** Returns whether a step is a live Switch whose predicate is traced, or differs between rows. */
  boolean isUndecided(ProgramStep step) {
    return step instanceof NodeStep one
        && one.node.role() == Role.SWITCH
        && slots[one.reads[1]] instanceof Tracer
        && isLive(one)
        && !assumed.containsKey(one.predicate());
  }

  private void iterate(FrameStep loop) {
    clear(loop.writes);
    boolean goesOn = true;
    while (goesOn) {
      Stops.beforeIteration();
      run(loop.head);
      if (RecordedFrame.isUndecided(loop, this)) {
        new RecordedFrame(loop, this).run();
        return;
      }
      run(loop.body);
      run(loop.tail);
      clear(loop.initial);
      goesOn = false;
      for (ProgramStep next : loop.tail) {
        for (int slot : next.writes) {
          goesOn |= slot != ProgramStep.UNUSED && slots[slot] != null;
        }
      }
    }
  }

  private void execute(NodeStep step) {
    try {
      @Nullable Object @Nullable [] outputs = outputs(step);
      if (outputs != null) {
        write(step, outputs);
      } else if (step.node.role() != Role.EXIT) {
        clear(step.writes);
      }
    } catch (RuntimeException failure) {
      throw run.blame(step.node, failure);
    }
  }

  /** Returns null if the node is dead. */
  private @Nullable Object @Nullable [] outputs(NodeStep step) {
    Role role = step.node.role();
    if (role == Role.MERGE) {
      return merge(step);
    }
    if (role == Role.TRIGGER) {
      return Kernel.NOTHING;
    }
    if (!isLive(step)) {
      return null;
    }
    Object[] inputs = new Object[step.inputCount];
    for (int i = 0; i < inputs.length; i++) {
      inputs[i] = requireNonNull(slots[step.reads[i]]);
    }
    if (role == Role.SWITCH && inputs[1] instanceof Tracer) {
      inputs[1] = Balboa.tensor((boolean) requireNonNull(assumed.get(step.predicate())));
    }
    run.countStep();
    return step.kernel.apply(new NodeCall(inputs, run));
  }

  private @Nullable Object @Nullable [] merge(NodeStep step) {
    for (int i = 0; i < step.inputCount; i++) {
      Object value = slots[step.reads[i]];
      if (value != null) {
        boolean needsIndex = step.writes.length > 2;
        return needsIndex ? new Object[] {value, Balboa.tensor(i)} : new Object[] {value};
      }
    }
    return null;
  }

  private boolean isLive(ProgramStep step) {
    for (int slot : step.reads) {
      if (slots[slot] == null) {
        return false;
      }
    }
    return true;
  }

  private void write(NodeStep step, @Nullable Object[] outputs) {
    for (int i = 0; i < step.writes.length; i++) {
      if (step.writes[i] == ProgramStep.UNUSED) {
        continue;
      }
      if (i > outputs.length) {
        throw new IllegalArgumentException(
            "its output %s is read, but it has %s.".formatted(i - 1, outputs.length));
      }
      slots[step.writes[i]] = i == 0 ? LIVE : outputs[i - 1];
    }
  }

  @Nullable Object[] valuesOf(int[] some) {
    return IntStream.of(some).mapToObj(slot -> slots[slot]).toArray();
  }

  void set(int[] some, @Nullable Object[] values) {
    for (int i = 0; i < some.length; i++) {
      slots[some[i]] = values[i];
    }
  }

  void clear(int[] some) {
    for (int slot : some) {
      if (slot != ProgramStep.UNUSED) {
        slots[slot] = null;
      }
    }
  }
}
