package dev.balboa.layers;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.rng;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT64;
import static dev.balboa.testing.Expect.near;
import static dev.balboa.testing.Expect.within;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.balboa.Frozen;
import dev.balboa.Rng;
import dev.balboa.Tensor;
import dev.balboa.Trees;
import dev.balboa.nn.Adam;
import dev.balboa.nn.AdamW;
import dev.balboa.nn.Losses;
import dev.balboa.nn.Optimizer;
import dev.balboa.nn.OptimizerState;
import dev.balboa.nn.ParameterGroup;
import dev.balboa.nn.Schedules;
import dev.balboa.nn.Sgd;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Freezing, groups, accumulation and padding. */
class TrainingTest {
  private static final Tensor X = rng(1).standardNormal(6, 3);

  record Net(Layer trunk, Linear head) {
    static Net of(Rng random) {
      return new Net(
          Sequential.of(Linear.of(random, 3, 4), BatchNorm.of(4), Dropout.of(random, 0.5)),
          Linear.of(random, 4, 2));
    }

    Tensor loss() {
      return head.apply(trunk.apply(X)).square().mean();
    }
  }

  @Test
  void aFrozenTrunkKeepsItsWeightsAndStatistics() {
    Net net = Net.of(rng(0));
    Tensor features = Layers.inference(net).trunk().apply(X);
    Optimizer adam = AdamW.of(0.1).weightDecay(0.5);
    OptimizerState<Frozen<Net>> state = adam.init(Layers.training(Layers.freeze(net, "trunk")));
    assertEquals(List.of("head/weight", "head/bias"), Trees.paths(state.params()));
    UnaryOperator<OptimizerState<Frozen<Net>>> step =
        s -> adam.update(s, grad(f -> f.model().loss(), s.params()));
    Net tuned = jit(step).apply(scope(state, step)).params().model();
    within(0, features, tuned.trunk().apply(X));
    assertThat(tuned.loss().item()).isLessThan(Layers.inference(net).loss().item());
  }

  @Test
  void pathsTakeWildcardsAndMustMatch() {
    Net net = Net.of(rng(0));
    assertEquals(
        List.of("trunk/layers/1/bias", "head/bias"),
        Trees.paths(Layers.freeze(net, "**/w*t", "trunk/*/0")));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Layers.freeze(net, "trunc"))
        .withMessageContaining("trunk/layers/0/weight");
    Optimizer sgd = Sgd.of(1).group(ParameterGroup.of("bias"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> sgd.update(sgd.init(net), net))
        .withMessageContaining("bias");
  }

  @Test
  void laterGroupsCountOverEarlierOnes() {
    Map<String, Linear> params =
        Map.of(
            "a", new Linear(tensor(1.0), tensor(1.0)), "b", new Linear(tensor(1.0), tensor(1.0)));
    ParameterGroup slow = ParameterGroup.of("a").rate(0.25);
    ParameterGroup biases = ParameterGroup.of("*/bias").weightDecay(0);
    for (Optimizer optimizer :
        List.of(
            Sgd.of(0.5).weightDecay(0.5).group(slow).group(biases),
            AdamW.of(0.5).epsilon(0).weightDecay(0.5).group(slow).group(biases))) {
      near(
          stack(Trees.leaves(optimizer.update(optimizer.init(params), params).params()), 0),
          1e-12,
          0.625,
          0.75,
          0.25,
          0.5);
    }
  }

  @Test
  void accumulatedGradientsMakeOneUpdateWithTheirMean() {
    Optimizer adam = Adam.of(Schedules.exponential(0.1, 0.5));
    Optimizer slow = adam.accumulating(2);
    Function<OptimizerState<Tensor>, OptimizerState<Tensor>> step =
        s -> slow.update(s, s.step().cast(FLOAT64));
    Tensor expected =
        adam.update(adam.update(adam.init(tensor(1.0)), tensor(0.5)), tensor(2.5)).params();
    for (var each : List.of(step, jit(step))) {
      within(
          1e-15,
          expected,
          Stream.iterate(slow.init(tensor(1.0)), each::apply)
              .skip(5)
              .findFirst()
              .orElseThrow()
              .params());
    }
  }

  @Test
  void paddingCostsNothingWhateverItsLogits() {
    Tensor logits = tensor(new double[][] {{0, Math.log(3)}, {Double.NaN, 1}, {0, 0}});
    Tensor labels = tensor(1L, -100L, 0L);
    near(Losses.crossEntropyIgnoring(logits, labels, -100), 1e-14, Math.log(8.0 / 3) / 2);
    near(
        grad((Tensor x) -> Losses.crossEntropyIgnoring(x, labels, -100), logits),
        1e-14,
        0.125,
        -0.125,
        0,
        0,
        -0.25,
        0.25);
    near(Losses.crossEntropyIgnoring(logits, zeros(INT64, 3), 0), 0, 0);
  }
}
