package dev.balboa.tensorflow.export;

import dev.balboa.internal.transform.context.Region;
import dev.balboa.internal.transform.context.WhileRegion;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the nodes of a branch or loop of the dataflow form from running when it does not. A node
 * runs once all its inputs are live, so each tensor from outside passes a guard, and a node that no
 * such input would stop waits for the context's pivot.
 */
final class Guards {
  private final Region region;
  private final @Nullable Guards outer;
  private final UnaryOperator<Port> guard;
  private final Map<String, Port> standIns = new HashMap<>();

  /** The guards that stay live in a loop's last round, in which only its predicate should run. */
  private final Set<String> alwaysLive = new HashSet<>();

  /** Takes the function that writes a guard for a tensor of the outer context. */
  Guards(Region region, @Nullable Guards outer, UnaryOperator<Port> guard) {
    this.region = region;
    this.outer = outer;
    this.guard = guard;
  }

  Region region() {
    return region;
  }

  /** Returns the one port that stands for another in this context. */
  Port add(Port value) {
    Port standIn = standIns.get(value.tensor());
    if (standIn != null) {
      return standIn;
    }
    if (value.isControl() || region.values().contains(value.tensor())) {
      return value;
    }
    standIn = guard.apply(outer == null ? value : outer.add(value));
    standIns.put(value.tensor(), standIn);
    region.addExternalValue(value.tensor(), standIn.tensor());
    if (region instanceof WhileRegion) {
      alwaysLive.add(standIn.name());
    }
    return standIn;
  }

  /** Returns the inputs that a node must have in this context. */
  List<Port> addInputs(List<Port> inputs) {
    List<Port> guarded = new ArrayList<>(inputs.stream().map(this::add).toList());
    if (guarded.stream().allMatch(input -> alwaysLive.contains(input.name()))) {
      guarded.add(Port.after(region.controlPivot().orElseThrow()));
    }
    return guarded;
  }
}
