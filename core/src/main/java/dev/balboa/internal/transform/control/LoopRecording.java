package dev.balboa.internal.transform.control;

import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.internal.transform.trace.BodyRecorder;
import dev.balboa.internal.transform.trace.Node.Value;
import java.util.ArrayList;
import java.util.List;

/** Records a step, and calls the {@link LoopOp} that holds it. */
final class LoopRecording {
  /** One iteration, on tensors that have no values. */
  @FunctionalInterface
  interface Step {
    /** Takes the state and a row of each sequence. */
    Next apply(List<Tensor> state, List<Tensor> rows);
  }

  /**
   * What a step gives.
   *
   * @param state the next state
   * @param outputs the tensors to stack
   * @param described what each of those is
   */
  record Next(List<Tensor> state, List<Tensor> outputs, List<LoopForm.Output> described) {
    Next(List<Tensor> state) {
      this(state, List.of(), List.of());
    }
  }

  /**
   * What a loop gives.
   *
   * @param trips the number of iterations
   * @param state the last state
   * @param outputs the stacks
   */
  record Results(Tensor trips, List<Tensor> state, List<Tensor> outputs) {
    List<Tensor> all() {
      return Lists.concat(List.of(trips), state, outputs);
    }
  }

  private final LoopLabel label;
  private final LoopForm.Kind kind;
  private final List<Carry> carries;

  LoopRecording(LoopLabel label, LoopForm.Kind kind, List<Carry> carries) {
    this.label = label;
    this.kind = kind;
    this.carries = carries;
  }

  Results call(Tensor limit, List<Tensor> state, List<Tensor> sequences, Step step) {
    BodyRecorder recorder = BodyRecorder.open(label.op(), label::newContext);
    Next next;
    List<Value> values;
    try (recorder) {
      List<Spec> invariants = Lists.of(state.size(), i -> carries.get(i).invariant(state.get(i)));
      next =
          step.apply(
              invariants.stream().map(recorder::parameter).toList(),
              sequences.stream().map(LoopOp::rowOf).map(recorder::parameter).toList());
      List<Tensor> checked =
          Lists.of(
              state.size(),
              i -> carries.get(i).checked(label.op(), invariants.get(i), next.state().get(i)));
      next.outputs().forEach(output -> Dispatch.usable(label.op(), output));
      values = recorder.valuesOf(Lists.concat(checked, next.outputs()));
    }
    List<Tensor> given = Lists.concat(List.of(Predicates.recorded(limit)), state);
    Results results =
        VariableCell.locking(
            recorder.assignedCells(),
            () -> call(recorder, values, next.described(), given, sequences));
    recorder.region().exitResult(results.all());
    return results;
  }

  /** The variables that the step assigns join the state, after the rest of it. */
  private Results call(
      BodyRecorder recorder,
      List<Value> values,
      List<LoopForm.Output> outputs,
      List<Tensor> limitAndState,
      List<Tensor> sequences) {
    int count = carries.size();
    List<VariableCell> cells = recorder.assignedCells();
    recorder.insertParameters(count, cells);
    List<Value> returned = new ArrayList<>(values);
    returned.addAll(count, recorder.lastValuesOf(cells));
    List<Object> sources = recorder.sourcesOf(returned);
    List<Carry> state = Lists.concat(carries, cells.stream().map(LoopRecording::carry).toList());
    LoopOp loop =
        new LoopOp(
            new LoopForm(label, kind, state, outputs),
            sequences.size(),
            recorder.build(returned, sources));
    List<Tensor> operands =
        Lists.concat(
            limitAndState,
            cells.stream().map(VariableCell::value).toList(),
            sequences,
            BodyRecorder.operandsOf(sources));
    List<Tensor> results = List.of(Dispatch.callAll(loop, operands.toArray(Tensor[]::new)));
    for (int i = 0; i < cells.size(); i++) {
      cells.get(i).assign(results.get(1 + count + i));
    }
    return new Results(
        results.getFirst(), results.subList(1, 1 + count), Lists.from(results, 1 + state.size()));
  }

  private static Carry carry(VariableCell cell) {
    return new Carry("the variable \"" + cell.name() + "\"", List.of());
  }
}
