package dev.balboa.internal.transform.autodiff;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.indexing.PartialRead;
import dev.balboa.internal.ops.indexing.Subscript;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.transform.autodiff.Tape.Step;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The backward pass of reverse-mode autodiff: it applies the gradient rule of each call on a tape,
 * and sums the results for each tensor.
 */
final class BackwardPass {
  /**
   * How many reshapes and transposes are searched for a running sum. Indexing makes two at most.
   */
  private static final int MOST_MOVES = 4;

  private final Tape tape;
  private final List<Step> steps;
  private final GradientSums sums;

  BackwardPass(Tape tape, List<Step> steps, GradientSums sums) {
    this.tape = tape;
    this.steps = steps;
    this.sums = sums;
  }

  /** Takes the gradients of a call's results back to its inputs. */
  void propagate(Step step) {
    @Nullable Tensor[] upstream = new Tensor[step.results().length];
    boolean isExclusive = sums.isExclusive(step.firstSlot());
    boolean reached = false;
    for (int i = 0; i < upstream.length; i++) {
      upstream[i] = sums.take(step.firstSlot() + i);
      reached |= upstream[i] != null;
    }
    if (!reached) {
      return;
    }
    Tensor first = step.inputs()[0];
    if (step.op() instanceof Subscript view && GradientSum.takesViews(first.shape())) {
      sums.of(step.inputSlots()[0], first).addAt(view, Objects.requireNonNull(upstream[0]));
    } else if (step.op() instanceof PartialRead read && canCarryOn(step.inputSlots()[0])) {
      sums.of(step.inputSlots()[0], first)
          .addRead(read, Objects.requireNonNull(upstream[0]), step.inputs());
    } else {
      applyRule(step, upstream, isExclusive && isRearrangement(step.op()));
    }
  }

  /**
   * Returns whether a slot has a running gradient sum. If its tensor is a reshape or transpose of
   * one that has, that sum is rearranged and moved here. The rearrangement's own gradient rule
   * later moves it back.
   */
  private boolean canCarryOn(int slot) {
    Deque<Step> between = new ArrayDeque<>();
    int source = slot;
    while (!sums.canCarryOn(source)) {
      Step producer = sums.has(source) ? null : producerOf(source);
      if (producer == null || !isRearrangement(producer.op()) || between.size() == MOST_MOVES) {
        return false;
      }
      between.push(producer);
      source = producer.inputSlots()[0];
    }
    for (Step step : between) {
      boolean isExclusive = sums.isExclusive(step.inputSlots()[0]);
      Tensor[] operands = step.inputs().clone();
      operands[0] = Objects.requireNonNull(sums.take(step.inputSlots()[0]));
      Tensor moved = Dispatch.callAll(step.op(), operands)[0];
      sums.of(step.firstSlot(), step.results()[0]).add(moved, isExclusive);
    }
    return true;
  }

  private static boolean isRearrangement(Op op) {
    return op instanceof Reshape || op instanceof Permute;
  }

  /** Returns the step whose first result has a slot, if there is one. */
  private @Nullable Step producerOf(int slot) {
    Step probe = new Step(new StopGradient(), new Tensor[0], new int[0], new Tensor[0], slot);
    int position = Collections.binarySearch(steps, probe, Comparator.comparingInt(Step::firstSlot));
    return position < 0 ? null : steps.get(position);
  }

  private void applyRule(Step step, @Nullable Tensor[] upstream, boolean isExclusive) {
    boolean[] wanted = new boolean[step.inputs().length];
    for (int i = 0; i < wanted.length; i++) {
      wanted[i] = step.inputSlots()[i] != Tape.CONSTANT;
    }
    @Nullable Tensor[] shares =
        step.op() instanceof Accumulating op
            ? carryOn(op, step, upstream, wanted)
            : step.op().gradients(upstream, step.inputs(), step.results(), wanted);
    for (int i = 0; i < wanted.length; i++) {
      Tensor share = shares[i];
      if (wanted[i] && share != null) {
        sums.of(step.inputSlots()[i], step.inputs()[i]).add(tape.unwrap(share), isExclusive);
      }
    }
  }

  /** Hands the inputs' running sums to an op, and returns them with its gradients added. */
  private @Nullable Tensor[] carryOn(
      Accumulating op, Step step, @Nullable Tensor[] upstream, boolean[] wanted) {
    @Nullable Tensor[] before = new Tensor[wanted.length];
    for (int i = 0; i < wanted.length; i++) {
      int slot = step.inputSlots()[i];
      before[i] = op.accumulates(i) && sums.canCarryOn(slot) ? sums.take(slot) : null;
    }
    @Nullable Tensor[] after =
        op.addGradients(before, upstream, step.inputs(), step.results(), wanted);
    Arrays.setAll(after, i -> after[i] != null ? after[i] : before[i]);
    return after;
  }
}
