package dev.balboa.nn;

import static dev.balboa.Balboa.sub;
import static dev.balboa.Balboa.tensor;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.nn.Updates.Leaf;
import java.util.List;

/**
 * The settings and formulas of {@link Adam} and {@link AdamW}.
 *
 * @param decoupled whether weight decay shrinks the parameters directly, as in AdamW
 * @param rates the learning rate and the decay
 * @param beta1 how much of the gradients' running mean is kept at each step
 * @param beta2 likewise for their squares
 * @param epsilon what is added to the root of the mean square
 */
record AdamRule(boolean decoupled, Rates rates, double beta1, double beta2, double epsilon) {
  AdamRule {

    Arguments.belowOne(name(decoupled), "first beta", beta1);
    Arguments.belowOne(name(decoupled), "second beta", beta2);
    Arguments.notNegative(name(decoupled), "epsilon", epsilon);
  }

  /**
   * The scalars of one update, which a group's parameters share.
   *
   * @param stepSize the rate, divided by the first moment's bias correction
   * @param rootCorrection the root of the second moment's bias correction
   * @param shrinkage what decoupled decay leaves of a parameter
   */
  private record Factors(Tensor stepSize, Tensor rootCorrection, Tensor shrinkage) {}

  static AdamRule of(boolean decoupled, Schedule schedule) {
    return new AdamRule(decoupled, new Rates(schedule, decoupled ? 0.01 : 0), 0.9, 0.999, 1e-8);
  }

  AdamRule withBetas(double first, double second) {
    return new AdamRule(decoupled, rates, first, second, epsilon);
  }

  AdamRule withEpsilon(double value) {
    return new AdamRule(decoupled, rates, beta1, beta2, value);
  }

  AdamRule withWeightDecay(double value) {
    return new AdamRule(
        decoupled, rates.withWeightDecay(name(decoupled), value), beta1, beta2, epsilon);
  }

  AdamRule with(ParameterGroup group) {
    return new AdamRule(decoupled, rates.with(group), beta1, beta2, epsilon);
  }

  Updates updates() {
    return new Updates(name(decoupled), List.of("mean", "meanSquare"));
  }

  <P> OptimizerState<P> update(OptimizerState<P> state, P gradients) {
    return updates()
        .apply(
            state,
            gradients,
            rates,
            (rate, weightDecay) -> {
              Tensor count = state.step().add(1).cast(DType.FLOAT64);
              Factors factors =
                  new Factors(
                      rate.div(sub(1, tensor(beta1).pow(count))),
                      sub(1, tensor(beta2).pow(count)).sqrt(),
                      sub(1, rate.mul(weightDecay)));
              return (leaf, gradient) -> step(leaf, gradient, factors, weightDecay);
            });
  }

  private Leaf step(Leaf leaf, Tensor gradient, Factors factors, double weightDecay) {
    DType type = gradient.dtype();
    Tensor parameter = leaf.parameter();
    Tensor slope = gradient;
    if (weightDecay != 0 && decoupled) {
      parameter = parameter.mul(factors.shrinkage().cast(type));
    } else if (weightDecay != 0) {
      slope = gradient.add(parameter.mul(weightDecay));
    }
    Tensor mean = leaf.moments().get(0).mul(beta1).add(slope.mul(1 - beta1));
    Tensor meanSquare = leaf.moments().get(1).mul(beta2).add(slope.mul(1 - beta2).mul(slope));
    Tensor spread = meanSquare.sqrt().div(factors.rootCorrection().cast(type)).add(epsilon);
    Tensor change = mean.div(spread).mul(factors.stepSize().cast(type));
    return new Leaf(parameter.sub(change), List.of(mean, meanSquare));
  }

  private static String name(boolean decoupled) {
    return decoupled ? "AdamW" : "Adam";
  }

  @Override
  public String toString() {
    return "%s[betas=[%s, %s], epsilon=%s, weightDecay=%s]"
        .formatted(name(decoupled), beta1, beta2, epsilon, rates.weightDecay());
  }
}
