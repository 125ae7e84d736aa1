package dev.balboa.nn;

import dev.balboa.internal.tensor.tree.Tree;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * An optimiser's learning rate and weight decay, and the groups that have others.
 *
 * @param schedule the learning rate
 * @param weightDecay the strength of the decay
 * @param groups the exceptions
 */
record Rates(Schedule schedule, double weightDecay, List<ParameterGroup> groups) {
  Rates(Schedule schedule, double weightDecay) {
    this(Objects.requireNonNull(schedule, "schedule"), weightDecay, List.of());
  }

  Rates withWeightDecay(String op, double value) {
    return new Rates(schedule, Arguments.notNegative(op, "weight decay", value), groups);
  }

  Rates with(ParameterGroup group) {
    return new Rates(
        schedule,
        weightDecay,
        Stream.concat(groups.stream(), Stream.of(Objects.requireNonNull(group, "group"))).toList());
  }

  /** Returns the rates of each of a tree's tensors. */
  List<Rates> ofEach(String op, Tree params) {
    if (groups.isEmpty()) {
      return Collections.nCopies(params.leaves().size(), this);
    }
    List<String> paths = params.structure().paths();
    groups.forEach(group -> group.patterns.forEach(pattern -> pattern.requireAny(op, paths)));
    return paths.stream().map(this::at).toList();
  }

  private Rates at(String path) {
    Rates own = new Rates(schedule, weightDecay);
    for (ParameterGroup group : groups) {
      if (group.patterns.stream().anyMatch(pattern -> pattern.covers(path))) {
        own =
            new Rates(
                Objects.requireNonNullElse(group.schedule, own.schedule),
                Objects.requireNonNullElse(group.weightDecay, own.weightDecay));
      }
    }
    return own;
  }
}
