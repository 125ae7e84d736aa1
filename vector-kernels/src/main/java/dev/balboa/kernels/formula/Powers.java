package dev.balboa.kernels.formula;

import dev.balboa.kernels.machine.Cpu;

/** Powers and roots of floats and doubles. A result that the type can hold is exact. */
public final class Powers {
  /** The cube root of {@code 1 + f}, between the roots of 1/2 and of 2, to half precision. */
  private static final Fit CBRT =
      Fit.of(
          new double[] {1.0000069, 0.333243217, -0.111730181, 0.0653450688, -0.0359958149},
          new double[] {
            1.0000000000801181,
            0.33333331848346864,
            -0.11111112739003445,
            0.06173043348437801,
            -0.04115338586606235,
            0.030102962676603905,
            -0.023363988562577476,
            0.019996513321069928,
            -0.017987974267048443,
            0.010087685157299226
          });

  private Powers() {}

  /** Returns a power within 1 ULP, with the special cases of C. */
  public static Expr pow(Expr x, Expr y) {
    if (!Cpu.HAS_FMA) {
      return x.call(ScalarMath::pow, y);
    }
    FloatFormat format = FloatFormat.of(x);
    Expr base = x.abs();
    Pair log = Logarithms.Split.ofNormal(base).preciseLog();
    Expr exponent = y.mul(log.high());
    Expr small = y.mulAdd(log.low(), Functions.productError(y, log.high(), exponent));
    Expr vanishes = base.eq(0).and(y.gt(0));
    Expr magnitude = vanishes.select(base, Exponential.precisely(exponent, small));

    // A whole y is odd if the last bit of this sum is.
    Expr shifted = y.add(format.rounder());
    Expr oddness = shifted.bits().shiftLeft(x.lane().size() * Byte.SIZE - 1);
    Expr hasNoSign = x.bits().lt(0).and(shifted.sub(format.rounder()).ne(y));
    Expr isOrdinary =
        base.ge(x.like(format.leastNormal()))
            .and(base.lt(Double.POSITIVE_INFINITY))
            .and(exponent.abs().lt(format.safeExponent()))
            .or(vanishes)
            .and(y.abs().lt(format.rounder() / 4));
    return Functions.flipSign(magnitude, x.bits().and(oddness))
        .orRarely(isOrdinary.not().or(hasNoSign), ScalarMath::pow, x, y);
  }

  /** Returns the cube root, within 1 ULP. */
  public static Expr cbrt(Expr x) {
    if (!Cpu.HAS_FMA) {
      return x.call(Math::cbrt);
    }
    FloatFormat format = FloatFormat.of(x);
    Logarithms.Split split = Logarithms.Split.of(x.abs());
    Expr rounder = x.like(format.rounder() + format.bias());
    Expr third = split.k().mulAdd(1.0 / 3, rounder);
    Expr leftOver = third.sub(rounder).mulAdd(-3, split.k());
    Expr cube = split.m().mul(powerOf(2, leftOver));
    Expr guess = CBRT.at(split.m().sub(1)).mul(powerOf(Math.cbrt(2), leftOver));
    Expr square = guess.mul(guess);
    Expr root = guess.sub(Functions.productError(square, guess, cube).div(square.mul(3)));
    Expr scaled = Functions.flipSign(root.mul(format.powerOfTwo(third.bits())), x.bits());
    return x.add(x).eq(x).or(x.isNan()).select(x, scaled);
  }

  /** Returns the length of a right triangle's long side, within 1.5 ULP. */
  public static Expr hypot(Expr x, Expr y) {
    FloatFormat format = FloatFormat.of(x);
    Expr sum = x.mulAdd(x, y.mul(y));
    Expr keptItsDigits =
        sum.gt(Math.scalb(format.leastNormal(), format.fractionBits()))
            .or(x.abs().add(y.abs()).eq(0));
    return sum.sqrt()
        .orRarely(keptItsDigits.and(sum.lt(Double.POSITIVE_INFINITY)).not(), Math::hypot, x, y);
  }

  /** Returns a base to the power of -1, 0 or 1, as the parabola through the three. */
  private static Expr powerOf(double base, Expr exponent) {
    return Functions.polynomial(exponent, 1, (base - 1 / base) / 2, (base + 1 / base) / 2 - 1);
  }
}
