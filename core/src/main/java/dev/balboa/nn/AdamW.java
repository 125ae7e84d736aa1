package dev.balboa.nn;

/**
 * Adam with decoupled weight decay, with PyTorch's formulas and defaults. Its state has the moments
 * {@code mean} and {@code meanSquare}. Each method returns a changed copy.
 *
 * {@snippet :
 * Optimizer optimizer = AdamW.of(1e-3).betas(0.9, 0.95).weightDecay(0.1);
 * }
 */
public final class AdamW implements Optimizer {
  private final AdamRule rule;

  private AdamW(AdamRule rule) {
    this.rule = rule;
  }

  /** Returns the optimiser at a constant rate. */
  public static AdamW of(double learningRate) {
    return of(Schedules.constant(Arguments.notNegative("AdamW", "learning rate", learningRate)));
  }

  /** Returns the optimiser on a schedule. */
  public static AdamW of(Schedule learningRate) {
    return new AdamW(AdamRule.of(/* decoupled= */ true, learningRate));
  }

  /** Sets how much of each moment is kept at each step. They are 0.9 and 0.999 unless set. */
  public AdamW betas(double first, double second) {
    return new AdamW(rule.withBetas(first, second));
  }

  /** Sets what is added to the root of the mean square. It is 1e-8 unless set. */
  public AdamW epsilon(double epsilon) {
    return new AdamW(rule.withEpsilon(epsilon));
  }

  /** Shrinks each parameter by this multiple of the learning rate. It is 0.01 unless set. */
  public AdamW weightDecay(double weightDecay) {
    return new AdamW(rule.withWeightDecay(weightDecay));
  }

  /** Gives some parameters a rate or a decay of their own. */
  public AdamW group(ParameterGroup group) {
    return new AdamW(rule.with(group));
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
