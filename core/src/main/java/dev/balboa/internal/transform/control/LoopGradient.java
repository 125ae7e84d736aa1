package dev.balboa.internal.transform.control;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Creation;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.transform.autodiff.Pullback;
import dev.balboa.internal.transform.trace.Body;
import dev.balboa.internal.transform.trace.Node.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The gradient of a loop whose state keeps its shape. It is a second loop in the opposite
 * direction, which recomputes each step from its saved state and differentiates it.
 *
 * <p>Positions here count the step's inputs, which are the loop's without the limit.
 */
final class LoopGradient {
  private final LoopOp loop;
  private final List<@Nullable Tensor> upstream;
  private final Tensor limit;
  private final List<Tensor> inputs;
  private final List<Tensor> results;

  private final List<Integer> changing;
  private final List<Value> saved;
  private final List<Integer> followedState;
  private final List<Integer> sequences;
  private final List<Integer> wantedSequences;
  private final List<Integer> wantedConstants;
  private final List<Integer> seededOutputs;

  LoopGradient(
      LoopOp loop,
      @Nullable Tensor[] upstream,
      Tensor[] inputs,
      Tensor[] results,
      boolean[] wanted) {
    int carries = loop.carries();
    int constants = carries + loop.sequences();
    this.loop = loop;
    this.upstream = Arrays.asList(upstream).subList(1, upstream.length);
    this.limit = loop.form().isConditional() ? results[0] : inputs[0];
    this.inputs = Lists.from(List.of(inputs), 1);
    this.results = Lists.from(List.of(results), 1);
    this.changing = changingState(loop);
    this.saved = toSave(loop);
    GradientPaths influence = GradientPaths.of(loop);
    BitSet reached = influence.inputsOf(i -> upstream[1 + i] != null);
    BitSet needed = new BitSet();
    reached.stream().filter(i -> wanted[1 + i]).forEach(needed::set);
    this.followedState =
        Lists.positions(0, carries, i -> reached.get(i) && influence.reaches(i, needed));
    this.sequences = Lists.positions(carries, constants, _ -> true);
    this.wantedSequences = Lists.positions(carries, constants, needed::get);
    this.wantedConstants = Lists.positions(constants, inputs.length - 1, needed::get);
    this.seededOutputs =
        Lists.positions(
            carries,
            results.length - 1,
            i -> upstream[1 + i] != null && influence.reaches(i, needed));
  }

  /** Returns a loop that also stacks the states with which its steps begin, as far as needed. */
  static LoopOp saving(LoopOp loop) {
    LoopForm form = loop.form();
    if (!form.label().backPropagate() || form.carries().stream().anyMatch(Carry::varies)) {
      return loop;
    }
    List<Value> missing = toSave(loop).stream().filter(value -> stackOf(loop, value) < 0).toList();
    List<LoopForm.Output> outputs = new ArrayList<>(form.outputs());
    for (Value value : missing) {
      int i = value.node();
      outputs.add(
          i < loop.carries()
              ? new LoopForm.Output(form.carries().get(i).subject(), i)
              : new LoopForm.Output("a piece of the state", -1));
    }
    return new LoopOp(
        form.with(form.carries(), outputs), loop.sequences(), loop.step().alsoReturning(missing));
  }

  /** Returns the positions in the state that the step both reads and changes. */
  private static List<Integer> changingState(LoopOp loop) {
    Body step = loop.step();
    BitSet read = step.inputsRead();
    return Lists.positions(
        0, loop.carries(), i -> read.get(i) && !step.results().get(i).equals(new Value(i, 0)));
  }

  /**
   * Returns the values from which a step can be run again: each changing part of its state, or the
   * pieces that it reads.
   */
  private static List<Value> toSave(LoopOp loop) {
    return changingState(loop).stream()
        .flatMap(i ->
            PatchedState.of(loop.step(), i)
                .map(PatchedState::reads)
                .orElse(List.of(new Value(i, 0)))
                .stream())
        .toList();
  }

  /** Returns the step's result that stacks one of its values, or -1. */
  private static int stackOf(LoopOp loop, Value value) {
    int found = loop.step().results().lastIndexOf(value);
    return found < loop.carries() ? -1 : found;
  }

  /** Takes the sums so far of the loop's inputs, of which only constants may have one. */
  @Nullable Tensor[] addTo(@Nullable Tensor[] sums) {
    List<Tensor> start = new ArrayList<>();
    followedState.forEach(i -> start.add(Pullback.orZeros(upstream.get(i), results.get(i))));
    wantedConstants.forEach(i -> start.add(firstSum(sums[1 + i], inputs.get(i))));
    List<Tensor> rows = new ArrayList<>(Lists.pick(inputs, sequences));
    saved.forEach(value -> rows.add(results.get(stackOf(loop, value))));
    seededOutputs.forEach(i -> rows.add(Objects.requireNonNull(upstream.get(i))));
    LoopForm.Kind kind =
        loop.form().kind() == LoopForm.Kind.BACKWARD
            ? LoopForm.Kind.FORWARD
            : LoopForm.Kind.BACKWARD;
    List<Carry> carries = Collections.nCopies(start.size(), Carry.HIDDEN);
    LoopRecording.Results backward =
        new LoopRecording(loop.form().label().gradient(), kind, carries)
            .call(limit, start, rows, this::stepBack);
    Iterator<Tensor> shares = Lists.concat(backward.state(), backward.outputs()).iterator();
    @Nullable Tensor[] gradients = new Tensor[1 + inputs.size()];
    for (int i : Lists.concat(followedState, wantedConstants, wantedSequences)) {
      gradients[1 + i] = Pullback.orZeros(shares.next(), inputs.get(i)).cast(inputs.get(i).dtype());
    }
    return gradients;
  }

  private LoopRecording.Next stepBack(List<Tensor> state, List<Tensor> rows) {
    Iterator<Tensor> row = rows.iterator();
    List<Tensor> before = new ArrayList<>(inputs);
    sequences.forEach(i -> before.set(i, row.next()));
    Map<Integer, UnaryOperator<Tensor>> pieces = restore(before, row);
    @Nullable Tensor[] seeds = new Tensor[results.size()];
    Iterator<Tensor> carried = state.iterator();
    followedState.forEach(i -> seeds[i] = carried.next());
    seededOutputs.forEach(i -> seeds[i] = row.next());

    Body step = loop.step();
    List<Tensor> arguments = step.arguments(before);
    Set<Integer> followed =
        new HashSet<>(Lists.concat(followedState, wantedSequences, wantedConstants));
    List<Tensor> totals = Lists.from(state, followedState.size());
    @Nullable Tensor[] sums = new Tensor[inputs.size()];
    for (int k = 0; k < totals.size(); k++) {
      int i = wantedConstants.get(k);
      sums[i] = totals.get(k).dtype() == inputs.get(i).dtype() ? totals.get(k) : null;
    }
    List<@Nullable Tensor> shares =
        Pullback.of(
                loop.name(), x -> step.apply(loop.name(), x, pieces), arguments, followed::contains)
            .addTo(Arrays.asList(sums), Arrays.asList(seeds));
    IntFunction<Tensor> share = i -> Pullback.orZeros(shares.get(i), arguments.get(i));
    List<Tensor> next = new ArrayList<>(followedState.stream().map(share::apply).toList());
    for (int i : wantedConstants) {
      Tensor total = carried.next();
      next.add(sums[i] != null ? share.apply(i) : total.add(share.apply(i)));
    }
    return new LoopRecording.Next(
        next,
        wantedSequences.stream().map(share::apply).toList(),
        wantedSequences.stream()
            .map(i -> new LoopForm.Output("a gradient", state.size() + i - loop.carries()))
            .toList());
  }

  /**
   * Puts the saved state among a step's inputs, and returns how to put back the pieces of what was
   * not saved whole.
   */
  private Map<Integer, UnaryOperator<Tensor>> restore(List<Tensor> before, Iterator<Tensor> rows) {
    Map<Integer, UnaryOperator<Tensor>> pieces = new HashMap<>();
    for (Value value : saved) {
      Tensor row = rows.next();
      if (value.node() < loop.carries()) {
        before.set(value.node(), row);
      } else {
        pieces.put(value.node(), zeros -> PatchedState.restored(zeros, row));
      }
    }
    for (int i : changing) {
      if (!saved.contains(new Value(i, 0))) {
        before.set(i, Creation.zerosView(inputs.get(i)));
      }
    }
    return pieces;
  }

  /**
   * Gradients of 16-bit floats are summed in float32, or small contributions from many iterations
   * would be lost.
   */
  private static Tensor firstSum(@Nullable Tensor sum, Tensor constant) {
    return sum != null
        ? Pullback.orZeros(sum, constant)
        : Scalars.ofBits(Types.working(constant.dtype()), 0).broadcastTo(constant.shapeTensor());
  }
}
