package dev.balboa.internal.transform.control;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Creation;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.transform.batching.Batcher;
import dev.balboa.internal.transform.trace.Body;
import dev.balboa.internal.transform.trace.BodyRecorder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The batching rule of a loop. If the rows need different numbers of iterations, the loop runs
 * while any row is active, and finished rows keep their state. Stacked outputs then have the
 * longest row's length. Only the loop's gradient reads them, and only up to each row's own count.
 */
final class LoopBatching {
  private final LoopOp loop;
  private final Size count;
  private final Mapped limit;
  private final List<Mapped> first;
  private final List<Mapped> sequences;
  private final List<Mapped> constants;

  /** Whether each of the step's results has rows. */
  private final boolean[] hasRows;

  LoopBatching(LoopOp loop, Size count, List<Mapped> inputs) {
    int end = 1 + loop.carries() + loop.sequences();
    this.loop = loop;
    this.count = count;
    this.limit = inputs.getFirst();
    this.first = inputs.subList(1, 1 + loop.carries());
    this.sequences = inputs.subList(1 + loop.carries(), end);
    this.constants = Lists.from(inputs, end);
    this.hasRows = new boolean[loop.step().results().size()];
  }

  List<Mapped> results() {
    for (int i = 0; i < first.size(); i++) {
      hasRows[i] = first.get(i).hasRows();
    }
    boolean settled = false;
    while (!settled && !rowsEndApart()) {
      settled = !spreadRows();
    }
    return settled ? together() : masked();
  }

  private boolean rowsEndApart() {
    return limit.hasRows() || (loop.form().isConditional() && hasRows[0]);
  }

  /** Returns whether one step takes rows to a part of the state that had none. */
  private boolean spreadRows() {
    List<Boolean> inputs =
        Lists.concat(
            Lists.of(first.size(), i -> hasRows[i]),
            RowPatterns.of(sequences),
            RowPatterns.of(constants));
    List<Boolean> results = RowPatterns.ofResults(loop.step(), inputs, this::stepOnSymbols);
    boolean spread = false;
    for (int i = 0; i < hasRows.length; i++) {
      spread |= i < first.size() && results.get(i) && !hasRows[i];
      hasRows[i] |= results.get(i);
      if (i >= first.size()) {
        // An output stays like its input.
        hasRows[i] |= inputHasRows(loop.form().outputs().get(i - first.size()).like());
      }
    }
    return spread;
  }

  private List<Mapped> stepOnSymbols() {
    BodyRecorder recorder = BodyRecorder.innermost();
    List<Carry> carries = carries();
    List<Tensor> start = start();
    return step(
        Lists.of(start.size(), i -> recorder.parameter(carries.get(i).invariant(start.get(i)))),
        timeMajor().stream().map(LoopOp::rowOf).map(recorder::parameter).toList(),
        UnaryOperator.identity());
  }

  private List<Mapped> together() {
    LoopRecording.Results results =
        new LoopRecording(loop.form().label(), loop.form().kind(), carries())
            .call(
                limit.value(),
                start(),
                sequencesAndModels(),
                (state, rows) -> {
                  List<Tensor> next = values(step(state, rows, UnaryOperator.identity()));
                  return new LoopRecording.Next(
                      next.subList(0, first.size()), Lists.from(next, first.size()), outputs(0));
                });
    return mapped(Mapped.shared(results.trips()), results.state(), results.outputs());
  }

  /**
   * Adds three values to the loop's state: whether any row is active, the position, and each row's
   * number of iterations.
   */
  private List<Mapped> masked() {
    if (loop.form().carries().stream().anyMatch(Carry::varies)) {
      throw new IllegalArgumentException(
          loop.name()
              + ": under vmap, a state whose size varies needs one trip count for all rows.");
    }
    Arrays.fill(hasRows, true);
    Tensor limits = limit.stacked(count);
    Tensor longest =
        limit.hasRows() ? Balboa.concat(List.of(limits, Sizes.vector(0)), 0).max() : limit.value();
    Tensor position = isBackward() ? longest.sub(1) : Balboa.tensor(0L);
    List<Tensor> state = start();
    List<Tensor> extra =
        List.of(active(position, state).any(), position, Creation.zerosView(limits));
    List<Carry> carries = Lists.concat(Collections.nCopies(extra.size(), Carry.HIDDEN), carries());
    LoopRecording.Results results =
        new LoopRecording(loop.form().label(), loop.form().kind(), carries)
            .call(longest, Lists.concat(extra, state), sequencesAndModels(), this::maskedStep);
    return mapped(
        Mapped.rows(results.state().get(2)),
        Lists.from(results.state(), extra.size()),
        results.outputs());
  }

  private LoopRecording.Next maskedStep(List<Tensor> all, List<Tensor> rows) {
    List<Tensor> state = Lists.from(all, 3);
    RowMask mask = new RowMask(active(all.get(1), state));
    List<Tensor> results = values(step(state, rows, mask::filled));
    List<Tensor> next = Lists.of(state.size(), i -> mask.choose(results.get(i), state.get(i)));
    Tensor position = all.get(1).add(isBackward() ? -1 : 1);
    Tensor trips = all.get(2).add(mask.active().cast(DType.INT64));
    return new LoopRecording.Next(
        Lists.concat(List.of(active(position, next).any(), position, trips), next),
        Lists.from(results, state.size()),
        outputs(3));
  }

  private Tensor active(Tensor position, List<Tensor> state) {
    Tensor within = position.lt(limit.stacked(count));
    return loop.form().isConditional() ? within.logicalAnd(state.getFirst()) : within;
  }

  private boolean isBackward() {
    return loop.form().kind() == LoopForm.Kind.BACKWARD;
  }

  private List<Mapped> step(
      List<Tensor> state, List<Tensor> rows, UnaryOperator<List<Mapped>> adjust) {
    List<Mapped> arguments =
        Lists.concat(
            Lists.of(state.size(), i -> new Mapped(state.get(i), hasRows[i])),
            Lists.of(sequences.size(), i -> new Mapped(rows.get(i), sequences.get(i).hasRows())),
            constants);
    Body step = loop.step();
    return Batcher.run(
        count, adjust.apply(step.mappedArguments(arguments)), x -> step.apply(loop.name(), x));
  }

  private List<Tensor> start() {
    return values(first);
  }

  /** Returns the first of a step's results as the new loop has them. */
  private List<Tensor> values(List<Mapped> results) {
    return Lists.of(
        results.size(), i -> hasRows[i] ? results.get(i).stacked(count) : results.get(i).value());
  }

  private List<Tensor> timeMajor() {
    return sequences.stream().map(x -> x.hasRows() ? x.value().swapAxes(0, 1) : x.value()).toList();
  }

  private List<Carry> carries() {
    List<Carry> carries = loop.form().carries();
    return Lists.of(carries.size(), i -> hasRows[i] ? carries.get(i).stacked() : carries.get(i));
  }

  /** Returns the new loop's sequences: the old ones, and then zeros in each model's shape. */
  private List<Tensor> sequencesAndModels() {
    return Lists.concat(
        timeMajor(),
        modelled().stream()
            .map(i -> Creation.zerosView(sequences.get(i - first.size()).stacked(count)))
            .map(model -> model.swapAxes(0, 1))
            .toList());
  }

  /**
   * Returns the shared sequences that an output with rows is like, which need a model with rows.
   */
  private List<Integer> modelled() {
    List<LoopForm.Output> outputs = loop.form().outputs();
    return IntStream.range(0, outputs.size())
        .filter(i -> hasRows[first.size() + i])
        .map(i -> outputs.get(i).like())
        .filter(like -> like >= first.size() && !inputHasRows(like))
        .boxed()
        .toList();
  }

  private List<LoopForm.Output> outputs(int shift) {
    List<Integer> modelled = modelled();
    List<LoopForm.Output> outputs = new ArrayList<>();
    for (LoopForm.Output output : loop.form().outputs()) {
      int like = output.like();
      if (hasRows[first.size() + outputs.size()] && modelled.contains(like)) {
        like = first.size() + sequences.size() + modelled.indexOf(like);
      }
      outputs.add(new LoopForm.Output(output.subject(), like < 0 ? like : like + shift));
    }
    return outputs;
  }

  /** Returns whether a part of the state or a sequence has rows, and false for -1. */
  private boolean inputHasRows(int input) {
    return input < first.size()
        ? input >= 0 && hasRows[input]
        : sequences.get(input - first.size()).hasRows();
  }

  private List<Mapped> mapped(Mapped trips, List<Tensor> state, List<Tensor> outputs) {
    List<Mapped> results = new ArrayList<>(List.of(trips));
    state.forEach(x -> results.add(new Mapped(x, hasRows[results.size() - 1])));
    for (Tensor stack : outputs) {
      results.add(
          hasRows[results.size() - 1] ? Mapped.rows(stack.swapAxes(0, 1)) : Mapped.shared(stack));
    }
    return results;
  }
}
