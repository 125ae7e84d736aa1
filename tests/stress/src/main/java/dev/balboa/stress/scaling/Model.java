package dev.balboa.stress.scaling;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.cond;
import static dev.balboa.Balboa.nameScope;
import static dev.balboa.Balboa.named;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.variable;
import static dev.balboa.Balboa.whileLoop;

import dev.balboa.Balboa;
import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.graph.GraphKeys;
import dev.balboa.metrics.Metrics;
import dev.balboa.metrics.StreamingMetric;
import dev.balboa.nn.Nn;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A family of functions that grow in one way. Their tensors are small, so that the cost is that of
 * the bookkeeping, which arithmetic would hide.
 *
 * @param name what grows
 * @param usual how many of those a large real model has
 * @param hasManyInputs whether it takes that many inputs, and not one
 * @param ofSize makes the function
 */
record Model(
    String name,
    int usual,
    boolean hasManyInputs,
    IntFunction<UnaryOperator<List<Tensor>>> ofSize) {
  /** The length of each input. */
  static final int WIDTH = 8;

  static final List<Model> ALL =
      List.of(
          chain("chain", 1000, (x, _) -> x.mul(0.5).add(1).tanh()),
          unary("fan", 1000, n -> x -> concat(each(n, i -> x.mul(i).tanh()), 0)),
          unary("slices", 500, n -> x -> slices(x, n)),
          new Model("inputs", 500, true, _ -> xs -> xs.stream().map(Tensor::tanh).toList()),
          unary("variables", 300, Model::assigning),
          chain("conds", 100, (x, _) -> cond(x.sum().gt(0), x::tanh, x::exp)),
          unary("conds on one flag", 100, n -> x -> underOneFlag(x, n)),
          chain("loops", 50, (x, _) -> whileLoop(y -> y.sum().gt(4), Tensor::tanh, x.add(1))),
          new Model("cond operands", 300, true, _ -> Model::wideCond),
          new Model("loop state", 200, true, _ -> Model::threeTimes),
          unary("loop variables", 200, Model::loopOverVariables),
          chain("repeated names", 500, (x, _) -> nameScope("block", () -> named("y", x.tanh()))),
          unary("collections", 300, Model::filing),
          unary("metrics", 100, Model::measuring));

  /** Returns how many inputs its function of some size takes. */
  int inputCount(int size) {
    return hasManyInputs ? size : 1;
  }

  private static Model unary(String name, int usual, IntFunction<UnaryOperator<Tensor>> ofSize) {
    return new Model(
        name,
        usual,
        false,
        size -> {
          UnaryOperator<Tensor> function = ofSize.apply(size);
          return inputs -> List.of(function.apply(inputs.getFirst()));
        });
  }

  private static Model chain(String name, int usual, BiFunction<Tensor, Integer, Tensor> step) {
    return unary(name, usual, size -> x -> repeat(x, size, step));
  }

  private static Tensor repeat(Tensor first, int times, BiFunction<Tensor, Integer, Tensor> step) {
    Tensor x = first;
    for (int i = 0; i < times; i++) {
      x = step.apply(x, i);
    }
    return x;
  }

  private static <T> List<T> each(int count, IntFunction<T> make) {
    return IntStream.range(0, count).mapToObj(make).toList();
  }

  /** As an unrolled recurrent network reads its sequence. */
  private static Tensor slices(Tensor x, int count) {
    Tensor rows = x.broadcastTo(count, WIDTH).tanh();
    return repeat(x, count, (state, i) -> state.mul(rows.get(String.valueOf(i))).tanh());
  }

  private static UnaryOperator<Tensor> assigning(int count) {
    List<Variable> weights = each(count, _ -> variable("w", ones(WIDTH)));
    return first ->
        repeat(
            first,
            count,
            (x, i) -> {
              Variable weight = weights.get(i);
              weight.assign(weight.value().tanh());
              return x.add(weight.value());
            });
  }

  /** As layers that each ask whether the model is training. */
  private static Tensor underOneFlag(Tensor first, int count) {
    Tensor flag = first.sum().gt(0);
    return repeat(first, count, (x, _) -> cond(flag, x::tanh, x::exp));
  }

  private static List<Tensor> wideCond(List<Tensor> inputs) {
    return cond(
        inputs.getFirst().sum().gt(0),
        () -> inputs.stream().map(Tensor::tanh).toList(),
        () -> inputs.stream().map(Tensor::exp).toList());
  }

  private static List<Tensor> threeTimes(List<Tensor> inputs) {
    List<Tensor> counted = Stream.concat(inputs.stream(), Stream.of(tensor(0))).toList();
    return whileLoop(state -> state.getLast().lt(3), Model::coupledStep, counted)
        .subList(0, inputs.size());
  }

  /** Each part of the next state depends on all of this one. The last part counts. */
  private static List<Tensor> coupledStep(List<Tensor> state) {
    Tensor total = concat(state.subList(0, state.size() - 1), 0).mean();
    return state.stream()
        .map(x -> x.dtype().isFloating() ? x.add(total).tanh() : x.add(1))
        .toList();
  }

  /** As a training loop that is traced whole. */
  private static UnaryOperator<Tensor> loopOverVariables(int count) {
    UnaryOperator<Tensor> step = assigning(count);
    return x ->
        whileLoop(
                state -> state.getLast().lt(3),
                state -> List.of(step.apply(state.getFirst()), state.getLast().add(1)),
                List.of(x, tensor(0)))
            .getFirst();
  }

  /** As layers that each draw, file a loss, and file the update of a moving average. */
  private static UnaryOperator<Tensor> filing(int count) {
    List<Variable> averages = each(count, _ -> variable("average", ones(WIDTH)));
    Rng random = Balboa.rng(0);
    return first ->
        repeat(
            first,
            count,
            (x, i) -> {
              Variable average = averages.get(i);
              GraphKeys.UPDATE_OPS.add("update", () -> average.assign(average.value().mul(0.9)));
              GraphKeys.LOSSES.add("loss", x.sum());
              return named("y", Nn.dropout(x, 0.1, random).tanh());
            });
  }

  private static UnaryOperator<Tensor> measuring(int count) {
    List<StreamingMetric<Tensor>> means = each(count, _ -> Metrics.mean().streaming());
    return first ->
        repeat(first, count, (x, i) -> x.add(means.get(i).update(x).cast(x.dtype())).tanh());
  }
}
