package dev.balboa.internal.transform.control;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.tree.Matching;
import dev.balboa.internal.tensor.tree.Tree;
import java.util.List;
import java.util.Objects;

/** The state of a user's loop, as a tree that every step must keep. */
final class LoopState<S> {
  private final String op;
  private final LoopSettings settings;
  private final Tree first;
  private final List<Carry> carries;
  private final List<Spec> invariants;

  LoopState(String op, S state, LoopSettings settings) {
    this.op = op;
    this.settings = settings;
    Tree tree = Tree.of(op, state);
    this.carries = settings.carries(op, tree);
    this.invariants = Lists.of(carries.size(), i -> carries.get(i).invariant(tree.leaves().get(i)));
    this.first = new Tree(tree.structure(), List.of());
  }

  /** Returns a state's tensors, or throws if it is not like the first. */
  List<Tensor> leaves(S state) {
    List<Tensor> leaves =
        Matching.IN_ORDER.leaves(
            op + ": a step changed the state", first.structure(), Tree.of(op, state));
    return Lists.of(
        carries.size(), i -> carries.get(i).checked(op, invariants.get(i), leaves.get(i)));
  }

  S with(List<Tensor> leaves) {
    return first.with(leaves);
  }

  /** Returns a recording of a loop whose state is some tensors of its own, and then this. */
  LoopRecording recording(LoopForm.Kind kind, String defaultName, List<Carry> leading) {
    String name = Objects.requireNonNullElse(settings.name(), defaultName);
    return new LoopRecording(
        new LoopLabel(op, name, settings.backPropagate(), null),
        kind,
        Lists.concat(leading, carries));
  }

  /** Returns a result of the loop, through which gradients flow only if they should. */
  <T> T released(T result) {
    return settings.backPropagate() ? result : Balboa.stopGradient(result);
  }
}
