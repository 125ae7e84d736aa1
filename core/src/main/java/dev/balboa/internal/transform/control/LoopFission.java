package dev.balboa.internal.transform.control;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.transform.batching.Batcher;
import dev.balboa.internal.transform.control.MovableProducts.Sum;
import dev.balboa.internal.transform.trace.Body;
import dev.balboa.internal.transform.trace.Node.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Splits the products that need no state off a {@code scan}, so that each becomes one large product
 * for all iterations. In a recurrent network, those of the inputs go before the loop, and the
 * gradients of the weights after it.
 */
public final class LoopFission {
  private static final int FEWEST_TRIPS = 4;

  private final LoopOp loop;
  private final long trips;
  private final List<Value> before;
  private final List<Sum> after;
  private final List<Integer> keptState;
  private final List<Value> leftFactors;
  private final List<Value> rightFactors;

  private LoopFission(LoopOp loop, long trips, List<Value> before, List<Sum> after) {
    this.loop = loop;
    this.trips = trips;
    this.before = before;
    this.after = after;
    this.keptState =
        Lists.positions(0, loop.carries(), i -> after.stream().noneMatch(sum -> sum.carry() == i));
    this.leftFactors = after.stream().map(Sum::left).distinct().toList();
    this.rightFactors = after.stream().map(Sum::right).distinct().toList();
  }

  /** Returns how to split a call of a loop, or null if nothing would be gained. */
  public static @Nullable LoopFission of(LoopOp loop, Tensor[] inputs) {
    long trips = loop.form().isConditional() ? Sizes.UNKNOWN : Sizes.entries(inputs[0])[0];
    if (trips < FEWEST_TRIPS || !isRegular(loop, inputs, trips)) {
      return null;
    }
    MovableProducts products = new MovableProducts(loop, trips);
    List<Value> before = products.ofSequences();
    List<Sum> after = products.sums();
    return before.isEmpty() && after.isEmpty() ? null : new LoopFission(loop, trips, before, after);
  }

  /** Returns whether a loop reads every row of its sequences, and all its shapes are known. */
  private static boolean isRegular(LoopOp loop, Tensor[] inputs, long trips) {
    Body step = loop.step();
    return loop.form().carries().stream().noneMatch(Carry::varies)
        && IntStream.range(0, loop.sequences())
            .allMatch(i -> inputs[1 + loop.carries() + i].shape().size(0) == trips)
        && step.inputs().stream().allMatch(input -> input.spec().shape().isFullyDefined())
        && step.results().stream().allMatch(result -> step.specOf(result).shape().isFullyDefined());
  }

  /** Records the calls that give the loop's results, for its inputs. */
  public List<Tensor> apply(List<Tensor> operands) {
    List<Tensor> inputs = Lists.from(operands, 1);
    List<Tensor> sequences = inputs.subList(loop.carries(), loop.carries() + loop.sequences());
    LoopRecording.Results rest =
        new LoopRecording(
                loop.form().label(),
                loop.form().kind(),
                Lists.pick(loop.form().carries(), keptState))
            .call(
                Scalars.ofBits(DType.INT64, trips),
                Lists.pick(inputs, keptState),
                Lists.concat(sequences, productsBefore(inputs)),
                (state, rows) -> step(inputs, state, rows));
    int outputs = loop.form().outputs().size();
    List<Tensor> state = withState(inputs.subList(0, loop.carries()), rest.state());
    for (Sum sum : after) {
      state.set(
          sum.carry(), state.get(sum.carry()).add(total(sum, Lists.from(rest.outputs(), outputs))));
    }
    return Lists.concat(List.of(rest.trips()), state, rest.outputs().subList(0, outputs));
  }

  private List<Tensor> productsBefore(List<Tensor> inputs) {
    Body products = loop.step().returning(before);
    List<Mapped> mapped =
        Lists.of(
            inputs.size(),
            i ->
                new Mapped(
                    inputs.get(i), i >= loop.carries() && i < loop.carries() + loop.sequences()));
    return Batcher.run(
            Size.of(trips), products.mappedArguments(mapped), x -> products.apply(loop.name(), x))
        .stream()
        .map(Mapped::value)
        .toList();
  }

  /** It reads the earlier products as further rows, and gives the factors of the later ones. */
  private LoopRecording.Next step(List<Tensor> inputs, List<Tensor> state, List<Tensor> rows) {
    List<Tensor> arguments = withState(inputs, state);
    IntStream.range(0, loop.sequences())
        .forEach(i -> arguments.set(loop.carries() + i, rows.get(i)));
    Map<Integer, UnaryOperator<Tensor>> known = new HashMap<>();
    for (int i = 0; i < before.size(); i++) {
      Tensor product = rows.get(loop.sequences() + i);
      known.put(before.get(i).node(), _ -> product);
    }
    List<Value> own = loop.step().results();
    Body rest =
        loop.step()
            .returning(
                Lists.concat(
                    Lists.pick(own, keptState),
                    Lists.from(own, loop.carries()),
                    rightFactors,
                    leftFactors));
    List<Tensor> results =
        new ArrayList<>(rest.apply(loop.name(), rest.arguments(arguments), known));
    results
        .subList(results.size() - leftFactors.size(), results.size())
        .replaceAll(Tensor::transpose);
    return new LoopRecording.Next(
        results.subList(0, state.size()),
        Lists.from(results, state.size()),
        Collections.nCopies(results.size() - state.size(), new LoopForm.Output("an output", -1)));
  }

  /** Returns a copy of a list that starts with the whole state, in which the kept parts are new. */
  private List<Tensor> withState(List<Tensor> whole, List<Tensor> kept) {
    List<Tensor> copy = new ArrayList<>(whole);
    IntStream.range(0, kept.size()).forEach(i -> copy.set(keptState.get(i), kept.get(i)));
    return copy;
  }

  /** Takes the stacks of the right factors, and then those of the left ones' transposes. */
  private Tensor total(Sum sum, List<Tensor> stacks) {
    Tensor right = stacks.get(rightFactors.indexOf(sum.right()));
    Tensor left = stacks.get(rightFactors.size() + leftFactors.indexOf(sum.left()));
    return sum.op().call(Stacks.join(left, 0).transpose(), Stacks.join(right, 0));
  }
}
