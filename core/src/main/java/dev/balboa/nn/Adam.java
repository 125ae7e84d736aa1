package dev.balboa.nn;

/**
 * Adam, with PyTorch's formulas and defaults. Its state has the moments {@code mean} and {@code
 * meanSquare}. Each method returns a changed copy.
 *
 * {@snippet :
 * Optimizer optimizer = Adam.of(1e-3).betas(0.9, 0.95);
 * }
 */
public final class Adam implements Optimizer {
  private final AdamRule rule;

  private Adam(AdamRule rule) {
    this.rule = rule;
  }

  /** Returns the optimiser at a constant rate. */
  public static Adam of(double learningRate) {
    return of(Schedules.constant(Arguments.notNegative("Adam", "learning rate", learningRate)));
  }

  /** Returns the optimiser on a schedule. */
  public static Adam of(Schedule learningRate) {
    return new Adam(AdamRule.of(/* decoupled= */ false, learningRate));
  }

  /** Sets how much of each moment is kept at each step. They are 0.9 and 0.999 unless set. */
  public Adam betas(double first, double second) {
    return new Adam(rule.withBetas(first, second));
  }

  /** Sets what is added to the root of the mean square. It is 1e-8 unless set. */
  public Adam epsilon(double epsilon) {
    return new Adam(rule.withEpsilon(epsilon));
  }

  /** Adds this multiple of each parameter to its gradient. It is 0 unless set. */
  public Adam weightDecay(double weightDecay) {
    return new Adam(rule.withWeightDecay(weightDecay));
  }

  /** Gives some parameters a rate or a decay of their own. */
  public Adam group(ParameterGroup group) {
    return new Adam(rule.with(group));
  }

  @Override
  public <P> OptimizerState<P> init(P params) {
    return rule.updates().init(params);
  }

  @Override
  public <P> OptimizerState<P> update(OptimizerState<P> state, P gradients) {
    return rule.update(state, gradients);
  }

  @Override
  public String toString() {
    return rule.toString();
  }
}
