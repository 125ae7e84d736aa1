package dev.balboa.fft;

/** Which direction of a transform divides by the length n: NumPy's {@code norm}. */
public enum FftNorm {
  /** The inverse one, as is usual. */
  BACKWARD(0),
  /** Both divide by the root of n, so that a transform keeps the sum of squares. */
  ORTHO(0.5),
  /** The forward one. */
  FORWARD(1);

  private final double forwardPower;

  FftNorm(double forwardPower) {
    this.forwardPower = forwardPower;
  }

  /** Returns the power of n by which a forward transform divides. */
  double forwardPower() {
    return forwardPower;
  }

  /** Returns the scaling with the two directions exchanged. */
  FftNorm mirrored() {
    return this == ORTHO ? ORTHO : this == BACKWARD ? FORWARD : BACKWARD;
  }
}
