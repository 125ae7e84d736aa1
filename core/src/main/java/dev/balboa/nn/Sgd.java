package dev.balboa.nn;

import dev.balboa.Tensor;
import dev.balboa.nn.Updates.Leaf;
import java.util.List;

/**
 * Stochastic gradient descent, with PyTorch's formulas. With momentum its state has the moment
 * {@code velocity}. Each method returns a changed copy.
 *
 * {@snippet :
 * Optimizer sgd = Sgd.of(0.1).nesterov(0.9).weightDecay(1e-4);
 * }
 */
public final class Sgd implements Optimizer {
  private final Rates rates;
  private final double momentum;
  private final boolean nesterov;

  private final Updates updates;

  private Sgd(Rates rates, double momentum, boolean nesterov) {
    this.rates = rates;
    this.momentum = Arguments.belowOne("Sgd", "momentum", momentum);
    this.nesterov = nesterov;

    this.updates = new Updates("Sgd", momentum == 0 ? List.of() : List.of("velocity"));
  }

  /** Returns plain gradient descent at a constant rate. */
  public static Sgd of(double learningRate) {
    return of(Schedules.constant(Arguments.notNegative("Sgd", "learning rate", learningRate)));
  }

  /** Returns plain gradient descent on a schedule. */
  public static Sgd of(Schedule learningRate) {
    return new Sgd(new Rates(learningRate, 0), 0, /* nesterov= */ false);
  }

  /** Moves along a velocity that becomes {@code momentum * velocity + gradient} at each step. */
  public Sgd momentum(double momentum) {
    return new Sgd(rates, momentum, /* nesterov= */ false);
  }

  /** Keeps the same velocity, but moves along {@code momentum * velocity + gradient}. */
  public Sgd nesterov(double momentum) {
    return new Sgd(rates, momentum, /* nesterov= */ true);
  }

  /** Adds this multiple of each parameter to its gradient. */
  public Sgd weightDecay(double weightDecay) {
    return new Sgd(rates.withWeightDecay("Sgd", weightDecay), momentum, nesterov);
  }

  /** Gives some parameters a rate or a decay of their own. */
  public Sgd group(ParameterGroup group) {
    return new Sgd(rates.with(group), momentum, nesterov);
  }

  @Override
  public <P> OptimizerState<P> init(P params) {
    return updates.init(params);
  }

  @Override
  public <P> OptimizerState<P> update(OptimizerState<P> state, P gradients) {
    return updates.apply(
        state,
        gradients,
        rates,
        (rate, weightDecay) ->
            (leaf, gradient) -> step(leaf, gradient, rate.cast(gradient.dtype()), weightDecay));
  }

  private Leaf step(Leaf leaf, Tensor gradient, Tensor rate, double weightDecay) {
    Tensor parameter = leaf.parameter();
    Tensor slope = weightDecay == 0 ? gradient : gradient.add(parameter.mul(weightDecay));
    if (momentum == 0) {
      return new Leaf(parameter.sub(slope.mul(rate)), List.of());
    }
    Tensor velocity = leaf.moments().getFirst().mul(momentum).add(slope);
    Tensor direction = nesterov ? velocity.mul(momentum).add(slope) : velocity;
    return new Leaf(parameter.sub(direction.mul(rate)), List.of(velocity));
  }

  @Override
  public String toString() {
    return "Sgd[momentum=%s, nesterov=%s, weightDecay=%s]"
        .formatted(momentum, nesterov, rates.weightDecay());
  }
}
