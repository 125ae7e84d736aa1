package dev.balboa.integrate;

/** How {@link Integrate#solveIvp} takes a step. */
public enum OdeMethod {
  /** Dormand and Prince's explicit pair of orders 5 and 4, SciPy's {@code RK45}. */
  DORMAND_PRINCE,
  /**
   * Hairer and Wanner's RODAS, of order 4, for stiff equations. Each step factorises a dense
   * Jacobian.
   */
  ROSENBROCK
}
