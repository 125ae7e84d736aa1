package dev.balboa.fft;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.fft.FourierTransforms;

/**
 * Complex values, as two real tensors of one shape.
 *
 * @param real the real parts
 * @param imag the imaginary parts
 */
public record Spectrum(Tensor real, Tensor imag) {
  /** Returns real values as complex ones. */
  public static Spectrum of(Tensor real) {
    return new Spectrum(real, Balboa.zerosLike(real));
  }

  /** Returns the absolute values. The gradient of one that is 0 is 0. */
  public Tensor magnitude() {
    FourierTransforms.checkParts("magnitude", real, imag);
    Tensor zero = isZero();
    return Balboa.where(zero, 0, Balboa.where(zero, 1, real).hypot(imag));
  }

  /** Returns the angles, in radians from -pi to pi. */
  public Tensor phase() {
    FourierTransforms.checkParts("phase", real, imag);
    return imag.atan2(real);
  }

  private Tensor isZero() {
    return real.eq(0).logicalAnd(imag.eq(0));
  }
}
