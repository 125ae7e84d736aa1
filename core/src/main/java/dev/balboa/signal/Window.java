package dev.balboa.signal;

import static dev.balboa.Balboa.linspace;
import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.onesLike;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.sub;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.FLOAT64;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import java.util.function.UnaryOperator;

/**
 * A taper, of which any length can be had, in float64.
 *
 * {@snippet :
 * Window.hann().symmetric(5)   // [0, 0.5, 1, 0.5, 0]
 * }
 */
public final class Window {
  /** Enough terms for the Bessel series up to a beta of 100. */
  private static final int BESSEL_TERMS = 150;

  private final String name;

  /** The height at places from -1 to 1. */
  private final UnaryOperator<Tensor> height;

  private Window(String name, UnaryOperator<Tensor> height) {
    this.name = name;
    this.height = height;
  }

  /** Returns the window of ones. */
  public static Window boxcar() {
    return new Window("boxcar", Balboa::onesLike);
  }

  /** Returns the raised cosine. */
  public static Window hann() {
    return cosines("hann", 0.5, 0.5, 0);
  }

  /** Returns the raised cosine whose nearest side lobe is least. */
  public static Window hamming() {
    return cosines("hamming", 0.54, 0.46, 0);
  }

  /** Returns Blackman's sum of three cosines. */
  public static Window blackman() {
    return cosines("blackman", 0.42, 0.5, 0.08);
  }

  /** Returns the triangle. */
  public static Window bartlett() {
    return new Window("bartlett", x -> sub(1, x.abs()));
  }

  /** Returns the window that is flat but for cosine flanks, which take some share of it. */
  public static Window tukey(double share) {
    if (!(share > 0 && share <= 1)) {
      throw new IllegalArgumentException(
          "tukey: the share must be above 0 and at most 1, not " + share + ".");
    }
    return new Window(
        "tukey", x -> x.abs().sub(1 - share).maximum(0).mul(Math.PI / share).cos().add(1).mul(0.5));
  }

  /** Returns Kaiser's window, whose side lobes fall as beta grows from 0 to 100. */
  public static Window kaiser(double beta) {
    if (!(beta >= 0 && beta <= 100)) {
      throw new IllegalArgumentException("kaiser: beta must be from 0 to 100, not " + beta + ".");
    }
    return new Window(
        "kaiser",
        x -> besselI0(sub(1, x.square()).mul(beta * beta)).div(besselI0(tensor(beta * beta))));
  }

  private static Window cosines(String name, double constant, double first, double second) {
    return new Window(
        name,
        x ->
            x.mul(Math.PI)
                .cos()
                .mul(first)
                .add(x.mul(2 * Math.PI).cos().mul(second))
                .add(constant));
  }

  private static Tensor besselI0(Tensor squares) {
    Tensor sum = onesLike(squares);
    for (int k = BESSEL_TERMS; k > 0; k--) {
      sum = sum.mul(squares).div(4.0 * k * k).add(1);
    }
    return sum;
  }

  /** Returns so many samples from end to end, as filter design needs them. */
  public Tensor symmetric(long length) {
    return length == 1
        ? ones(FLOAT64, 1)
        : scope(() -> height.apply(linspace(FLOAT64, -1, 1, length)));
  }

  /** Returns so many samples of one period, as spectra need them: the last end is left out. */
  public Tensor periodic(long length) {
    return length <= 1 ? symmetric(length) : symmetric(length + 1).get(":-1");
  }

  @Override
  public String toString() {
    return name + " window";
  }
}
