package dev.balboa.internal.cpu.fft;

import dev.balboa.internal.tensor.Workspace;

/** The forward transform of one length, with its tables. Threads may share one. */
sealed interface ComplexFft permits Stockham, FourStep, Bluestein {
  /**
   * Returns the transform of a length.
   *
   * @param isAlone whether it will get one signal at a time
   */
  static ComplexFft of(FftSteps steps, int length, boolean isAlone) {
    if (!Stockham.takes(length)) {
      return new Bluestein(steps, length, isAlone);
    }
    return isAlone && length >= FourStep.SHORTEST
        ? new FourStep(steps, length)
        : new Stockham(steps, length);
  }

  /** Transforms so many signals. The result is the input, or lasts as long as the workspace. */
  Signals run(Workspace work, Signals input, int width);
}
