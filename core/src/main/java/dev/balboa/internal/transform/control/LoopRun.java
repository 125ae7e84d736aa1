package dev.balboa.internal.transform.control;

import dev.balboa.DType;
import dev.balboa.Index;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.storage.Scope;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Scopes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.trace.BodyRecorder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One eager run of a {@link LoopOp}. Each iteration has its own scope, so memory does not grow with
 * the number of iterations.
 */
final class LoopRun {
  private final LoopOp loop;
  private final List<Tensor> inputs;
  private final Spec[] specs;
  private final Dense limit;
  private final List<RowStack> stacks;

  LoopRun(LoopOp loop, Dense[] inputs, Spec[] specs) {
    this.loop = loop;
    this.inputs = Lists.from(List.<Tensor>of(inputs), 1);
    this.specs = specs;
    this.limit = inputs[0];
    this.stacks = loop.newStacks(limit);
  }

  Dense[] results() {
    List<Tensor> state = inputs.subList(0, loop.carries());
    long trips = 0;
    while (loop.continues(trips, limit, state.toArray(Tensor[]::new))) {
      state = iterate(state, loop.position(trips, limit));
      trips++;
    }
    List<Tensor> outputs =
        trips == 0 ? noOutputs() : stacks.stream().map(RowStack::finish).toList();
    return Lists.concat(List.of(Scalars.ofBits(DType.INT64, trips)), state, outputs).stream()
        .map(Dense.class::cast)
        .toArray(Dense[]::new);
  }

  private List<Tensor> iterate(List<Tensor> state, long position) {
    List<Tensor> results;
    Scope outer = Scope.current();
    try (Scope _ = Scope.open()) {
      List<Tensor> arguments = new ArrayList<>(state);
      for (int i = state.size(); i < inputs.size(); i++) {
        boolean isSequence = i < state.size() + loop.sequences();
        arguments.add(isSequence ? inputs.get(i).get(Index.at(position)) : inputs.get(i));
      }
      results = loop.step().apply(loop.name(), arguments);
      for (int i = 0; i < state.size(); i++) {
        loop.form().carries().get(i).checked(loop.name(), specs[1 + i], results.get(i));
        Scopes.outlive(results.get(i), outer);
      }
      for (int i = 0; i < stacks.size(); i++) {
        stacks.get(i).set(position, (Dense) results.get(state.size() + i));
      }
    }
    return results.subList(0, state.size());
  }

  /**
   * Returns stacks of no rows. Sizes that the trace did not know come from tracing the step anew.
   */
  private List<Tensor> noOutputs() {
    List<Tensor> empty = new ArrayList<>();
    for (int i = loop.carries(); i < loop.step().results().size(); i++) {
      long[] sizes = specs[1 + i].shape().toArray();
      sizes[0] = 0;
      if (!Shape.of(sizes).isFullyDefined()) {
        Shape row = BodyRecorder.trial(this::stepOnSymbols).get(i).shape();
        Arrays.setAll(sizes, axis -> axis == 0 ? 0 : Math.max(0, row.size(axis - 1)));
      }
      empty.add(Dense.allocate(specs[1 + i].dtype(), Shape.of(sizes)));
    }
    return empty;
  }

  private List<Tensor> stepOnSymbols() {
    BodyRecorder recorder = BodyRecorder.innermost();
    List<Tensor> arguments = new ArrayList<>();
    for (Tensor input : inputs) {
      int sequence = arguments.size() - loop.carries();
      arguments.add(
          sequence >= 0 && sequence < loop.sequences()
              ? recorder.parameter(LoopOp.rowOf(input))
              : recorder.lift(input));
    }
    return loop.step().apply(loop.name(), arguments);
  }
}
