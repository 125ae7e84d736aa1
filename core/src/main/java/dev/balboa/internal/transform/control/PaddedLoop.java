package dev.balboa.internal.transform.control;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.transform.autodiff.Pullback;
import dev.balboa.internal.transform.state.VariableCell;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The gradient of a loop whose state changes shape, and so cannot be saved in a stack. It
 * differentiates an equivalent loop, which carries each tensor as its shape and a flat vector,
 * padded to the largest size that it ever has. A first pass finds that size.
 */
final class PaddedLoop {
  private final LoopOp loop;
  private final int carries;
  private final List<Integer> varying;

  PaddedLoop(LoopOp loop) {
    this.loop = loop;
    this.carries = loop.carries();
    this.varying = Lists.positions(0, carries, i -> loop.form().carries().get(i).varies());
  }

  @Nullable Tensor[] gradients(@Nullable Tensor[] upstream, Tensor[] inputs, boolean[] wanted) {
    List<Tensor> capacities = capacities(Arrays.stream(inputs).map(VariableCell::plain).toList());
    return Pullback.of(loop.name(), x -> padded(x, capacities), List.of(inputs), i -> wanted[i])
        .apply(Arrays.asList(upstream))
        .toArray(new Tensor[0]);
  }

  private List<Tensor> capacities(List<Tensor> inputs) {
    List<Tensor> state = inputs.subList(1, 1 + carries);
    List<Tensor> first = varying.stream().map(i -> elements(state.get(i))).toList();
    LoopRecording.Step step =
        (now, rows) -> {
          List<Tensor> next = new ArrayList<>(step(now, rows, inputs).subList(0, carries));
          varying.forEach(i -> next.add(now.get(next.size()).maximum(elements(next.get(i)))));
          return new LoopRecording.Next(next);
        };
    return Lists.from(
        call(loop.form().carries(), Lists.concat(state, first), inputs, step).state(), carries);
  }

  private List<Tensor> padded(List<Tensor> inputs, List<Tensor> capacities) {
    List<Carry> fixed =
        loop.form().carries().stream().map(carry -> new Carry(carry.subject(), List.of())).toList();
    List<LoopForm.Output> described =
        loop.form().outputs().stream().map(y -> new LoopForm.Output(y.subject(), -1)).toList();
    LoopRecording.Step step =
        (now, rows) -> {
          List<Tensor> next = step(unpack(now), rows, inputs);
          return new LoopRecording.Next(
              pack(next.subList(0, carries), capacities), Lists.from(next, carries), described);
        };
    LoopRecording.Results last =
        call(fixed, pack(inputs.subList(1, 1 + carries), capacities), inputs, step);
    return Lists.concat(List.of(last.trips()), unpack(last.state()), last.outputs());
  }

  /** Calls a loop like this one, with one more tensor in its state for each that varies. */
  private LoopRecording.Results call(
      List<Carry> described, List<Tensor> state, List<Tensor> inputs, LoopRecording.Step step) {
    List<Carry> all = Lists.concat(described, Collections.nCopies(varying.size(), Carry.HIDDEN));
    List<Tensor> sequences = inputs.subList(1 + carries, 1 + carries + loop.sequences());
    return new LoopRecording(loop.form().label(), loop.form().kind(), all)
        .call(inputs.getFirst(), state, sequences, step);
  }

  private List<Tensor> step(List<Tensor> state, List<Tensor> rows, List<Tensor> inputs) {
    List<Tensor> constants = Lists.from(inputs, 1 + carries + loop.sequences());
    List<Tensor> arguments = Lists.concat(state.subList(0, carries), rows, constants);
    return loop.step().apply(loop.name(), loop.step().arguments(arguments));
  }

  private List<Tensor> pack(List<Tensor> state, List<Tensor> capacities) {
    List<Tensor> packed = new ArrayList<>(state);
    for (int k = 0; k < varying.size(); k++) {
      Tensor x = state.get(varying.get(k));
      Tensor room = capacities.get(k).sub(elements(x)).reshape(1);
      packed.set(
          varying.get(k), Balboa.concat(List.of(x.flatten(), Balboa.zeros(x.dtype(), room)), 0));
      packed.add(x.shapeTensor());
    }
    return packed;
  }

  private List<Tensor> unpack(List<Tensor> packed) {
    List<Tensor> state = new ArrayList<>(packed.subList(0, carries));
    for (int k = 0; k < varying.size(); k++) {
      int i = varying.get(k);
      Tensor sizes = packed.get(carries + k);
      Tensor x =
          DynamicSlice.along(packed.get(i), 0, Size.of(0), Size.of(sizes.prod())).reshape(sizes);
      state.set(i, EnsureShape.to(loop.name(), "the state", x, loop.step().inputs().get(i).spec()));
    }
    return state;
  }

  private static Tensor elements(Tensor x) {
    return Sizes.product(Sizes.of(x)).tensor();
  }
}
