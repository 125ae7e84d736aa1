package dev.balboa.optimize;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.tensor.Spec;

/** The standard deviations of some data's errors, which broadcast against the data. */
public final class Sigma {
  final Tensor values;
  final boolean isAbsolute;

  private Sigma(Tensor values, boolean isAbsolute) {
    this.values =
        RuntimeCheck.that("Sigma", values.gt(0), "a standard deviation must be above 0", values);
    this.isAbsolute = isAbsolute;
  }

  /** Takes deviations that are known, so that the fit's covariance follows from them alone. */
  public static Sigma absolute(Tensor deviations) {
    return new Sigma(deviations, true);
  }

  /**
   * Takes deviations that are known up to a common factor, which the fit estimates from its
   * residuals.
   */
  public static Sigma relative(Tensor deviations) {
    return new Sigma(deviations, false);
  }

  @Override
  public String toString() {
    return (isAbsolute ? "absolute" : "relative") + " Sigma of " + Spec.of(values);
  }
}
