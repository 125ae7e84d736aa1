package dev.balboa.kernels.formula;

/** The hyperbolic sine and cosine of floats and doubles, and the three inverse functions. */
public final class Hyperbolic {
  /** From here on, a square is not changed by adding 1. */
  private static final double LARGE = 0x1p28;

  private Hyperbolic() {}

  /** Returns the hyperbolic sine, within 2.5 ULP. */
  public static Expr sinh(Expr x) {
    // Through exp(|x|) - 1, which keeps its digits near zero.
    Expr grown = Exponential.of(x.abs(), FloatFormat.of(x).bias()).lessOne();
    Expr magnitude = grown.div(grown.add(1)).add(grown).mul(0.5);
    return Functions.flipSign(magnitude, x.bits()).orRarely(mayOverflow(x), Math::sinh, x);
  }

  /** Returns the hyperbolic cosine, within 2 ULP. */
  public static Expr cosh(Expr x) {
    Expr exp = Exponential.of(x.abs(), FloatFormat.of(x).bias()).value();
    return exp.mulAdd(0.5, x.like(0.5).div(exp)).orRarely(mayOverflow(x), Math::cosh, x);
  }

  private static Expr mayOverflow(Expr x) {
    return x.abs().gt(FloatFormat.of(x).safeExponent());
  }

  /** Returns the inverse hyperbolic sine, within 2.5 ULP. */
  public static Expr asinh(Expr x) {
    Expr a = x.abs();
    Expr excess = a.div(a.mulAdd(a, a.like(1)).sqrt().add(1)).mulAdd(a, a);
    return Functions.flipSign(logOfExcess(a, excess), x.bits());
  }

  /** Returns the inverse hyperbolic cosine, within 2.5 ULP. */
  public static Expr acosh(Expr x) {
    Expr t = x.sub(1);
    Expr excess = t.mulAdd(t, t.add(t)).sqrt().add(t);
    return t.lt(0).select(x.like(Double.NaN), logOfExcess(x, excess));
  }

  /** Returns {@code log(1 + excess)}, which for a large x is {@code log(2 x)}. */
  private static Expr logOfExcess(Expr x, Expr excess) {
    Expr isLarge = x.gt(LARGE);
    Expr log = Logarithms.log1p(isLarge.select(x.sub(1), excess));
    return isLarge.select(log.add(FloatFormat.LN2), log);
  }

  /** Returns the inverse hyperbolic tangent, within 3 ULP. */
  public static Expr atanh(Expr x) {
    Expr a = x.abs();
    Expr magnitude = Logarithms.log1p(a.add(a).div(a.like(1).sub(a))).mul(0.5);
    return Functions.flipSign(magnitude, x.bits());
  }
}
