package dev.balboa.nn;

import static dev.balboa.Balboa.cond;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.Trees;
import dev.balboa.internal.tensor.tree.Tree;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Keeps the sum of the gradients since the last update, as one more moment.
 *
 * @param optimizer makes the updates
 * @param count how many gradients go into each
 */
record Accumulation(Optimizer optimizer, int count) implements Optimizer {
  private static final String OP = "accumulating";
  private static final String SUM = "gradientSum";

  Accumulation {
    if (count < 1 || optimizer instanceof Accumulation) {
      throw new IllegalArgumentException(
          "%s: needs a count of 1 or more, and an optimiser that does not accumulate yet, not %s and %s."
              .formatted(OP, count, optimizer));
    }
  }

  @Override
  public <P> OptimizerState<P> init(P params) {
    OptimizerState<P> state = optimizer.init(params);
    return withSum(state, state.step(), Trees.map(Updates::newMoment, params));
  }

  @Override
  public <P> OptimizerState<P> update(OptimizerState<P> state, P gradients) {
    Map<String, P> moments = new TreeMap<>(state.moments());
    P before = moments.remove(SUM);
    if (before == null) {
      throw new IllegalArgumentException(
          OP + ": the state has no sum of gradients. Start from this optimiser's init.");
    }
    Tree sums = Tree.of(OP, before);
    P sum =
        Trees.map(
            Tensor::add,
            before,
            sums.with(new Updates(OP, List.of()).leavesLike(sums, "gradients", gradients)));
    Tensor step = state.step().add(1);
    OptimizerState<P> inner =
        new OptimizerState<>(state.params(), state.step().floorDivide(count), moments);
    return cond(
        step.remainder(count).eq(0),
        () ->
            withSum(
                optimizer.update(inner, Trees.map(x -> x.div(count), sum)),
                step,
                Trees.map(Balboa::zerosLike, sum)),
        () -> withSum(inner, step, sum));
  }

  private static <P> OptimizerState<P> withSum(OptimizerState<P> state, Tensor step, P sum) {
    Map<String, P> moments = new TreeMap<>(state.moments());
    moments.put(SUM, sum);
    return new OptimizerState<>(state.params(), step, Collections.unmodifiableMap(moments));
  }
}
