package dev.balboa.kernels.formula;

import static dev.balboa.kernels.formula.FloatFormat.LN2;

import dev.balboa.kernels.machine.Cpu;

/**
 * Exponentials and rounding, of floats and doubles. They and the other functions of this package
 * are polynomials.
 *
 * <p>The Vector API's own versions are several times slower, and their last bit changes when a loop
 * gets compiled. The bounds below are in units in the last place (ULP).
 */
public final class Functions {

  private Functions() {}

  /** Returns e to the power of x, within 1.5 ULP. */
  public static Expr exp(Expr x) {
    FloatFormat format = FloatFormat.of(x);
    double underflow = -LN2 * (format.bias() + format.fractionBits() + 2);
    double overflow = LN2 * (format.bias() + 2);
    // Both comparisons read x itself, so that neither waits for the other.
    Expr clamped = x.gt(overflow).select(x.like(overflow), x.atLeast(underflow));
    Exponential parts = Exponential.of(clamped, 2 * format.bias());
    // In two steps, since near either end the power of two is itself out of range.
    Expr half = parts.exponent().shiftRight(1);
    Expr first = format.powerOfTwo(half);
    return parts.excess().mulAdd(first, first).mul(format.powerOfTwo(parts.exponent().sub(half)));
  }

  /** Returns {@code exp(x) - 1}, within 2 ULP. */
  public static Expr expm1(Expr x) {
    // Below -40 the result is -1. The scale is halved, since near the top it is itself infinite.
    int bias = FloatFormat.of(x).bias();
    Exponential parts = Exponential.of(x.atLeast(-40).atMost(LN2 * (bias + 1.4)), bias - 1);
    Expr half = parts.scale();
    Expr halved = parts.excess().mulAdd(half, half.sub(0.5));
    return x.abs().lt(0x1p-60).select(x, halved.add(halved));
  }

  /** Returns the hyperbolic tangent, within 3 ULP. */
  public static Expr tanh(Expr x) {
    // Through exp(2|x|) - 1, which keeps its digits near zero and needs ever fewer as it grows.
    // From 20 on the result is 1.
    Expr magnitude = x.abs().atMost(20);
    Expr grown = Exponential.ofTwice(magnitude).lessOne();
    return grown.div(grown.add(2)).bits().or(signBit(x)).as(x.lane());
  }

  /** Returns {@code 1 / (1 + exp(-x))}, within 3 ULP. */
  public static Expr sigmoid(Expr x) {
    Expr small = exp(x.abs().neg());
    return x.lt(0).select(small, x.like(1)).div(small.add(1));
  }

  /** Returns the nearest whole number, and the even one for a tie. */
  public static Expr rint(Expr x) {
    Expr whole = x.like(Math.scalb(1.0, FloatFormat.of(x).fractionBits()));
    Expr magnitude = x.abs();
    return copySign(magnitude.lt(whole).select(magnitude.add(whole).sub(whole), magnitude), x);
  }

  /** Returns the largest whole number that is not above x. */
  public static Expr floor(Expr x) {
    Expr nearest = rint(x);
    return nearest.gt(x).select(nearest.sub(1), nearest);
  }

  /** Returns the magnitude of one value with the sign of another. */
  public static Expr copySign(Expr magnitude, Expr sign) {
    return magnitude.abs().bits().or(signBit(sign)).as(sign.lane());
  }

  /** Returns the polynomial with the given coefficients, lowest power first. */
  public static Expr polynomial(Expr x, double... coefficients) {
    Expr sum = x.like(coefficients[coefficients.length - 1]);
    for (int i = coefficients.length - 2; i >= 0; i--) {
      sum = sum.mulAdd(x, x.like(coefficients[i]));
    }
    return sum;
  }

  static Expr signBit(Expr x) {
    return x.bits().and(x.like(-0.0).bits());
  }

  /** Returns a value with its sign flipped where the top bit of an integer is set. */
  static Expr flipSign(Expr x, Expr bits) {
    return x.bits().xor(bits.and(bits.like(1L << (x.lane().size() * Byte.SIZE - 1)))).as(x.lane());
  }

  /** Returns {@code a * b - product} exactly, for their rounded product. */
  static Expr productError(Expr a, Expr b, Expr product) {
    if (Cpu.HAS_FMA) {
      return a.mulAdd(b, product.neg());
    }
    // Dekker's way: the factors' halves are so short that their products need no rounding.
    Expr aHigh = upperHalf(a);
    Expr bHigh = upperHalf(b);
    Expr aLow = a.sub(aHigh);
    Expr bLow = b.sub(bHigh);
    return aHigh
        .mul(bHigh)
        .sub(product)
        .add(aHigh.mul(bLow))
        .add(aLow.mul(bHigh))
        .add(aLow.mul(bLow));
  }

  private static Expr upperHalf(Expr x) {
    return x.bits().and(-1L << (FloatFormat.of(x).fractionBits() / 2 + 1)).as(x.lane());
  }
}
