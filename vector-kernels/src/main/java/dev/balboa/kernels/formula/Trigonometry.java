package dev.balboa.kernels.formula;

import dev.balboa.kernels.machine.Cpu;
import java.util.function.DoubleUnaryOperator;

/** The circular functions of floats and doubles, and their inverses. */
public final class Trigonometry {
  /** {@code (sin(r) - r) / r^3} in powers of {@code r^2}, up to a little past pi / 4. */
  private static final Fit SIN =
      Fit.of(
          new double[] {-0.166666645, 0.00833272317, -0.000195825242},
          new double[] {
            -0.16666666666666663,
            0.008333333333330684,
            -0.00019841269836362113,
            2.755731589908745e-06,
            -2.5051089888500046e-08,
            1.5915138373976103e-10
          });

  /** Likewise {@code (cos(r) - 1 + r^2 / 2) / r^4}. */
  private static final Fit COS =
      Fit.of(
          new double[] {0.0416666645, -0.00138882779, 2.4542564e-05},
          new double[] {
            0.041666666666666664,
            -0.001388888888888723,
            2.480158729851767e-05,
            -2.755731714444461e-07,
            2.0876120020701785e-09,
            -1.1380761312687573e-11
          });

  /** {@code (atan(t) - t) / t^3} in powers of {@code t^2}, up to tan(pi / 8). */
  private static final Fit ATAN =
      Fit.of(
          new double[] {-0.333333318, 0.199995392, -0.142639123, 0.107432634, -0.0645037735},
          new double[] {
            -0.3333333333333333,
            0.1999999999999549,
            -0.1428571428466014,
            0.11111111014741562,
            -0.09090904557214266,
            0.07692182705246312,
            -0.06664504610032554,
            0.05858089538609499,
            -0.0508513914870339,
            0.03922268882339241,
            -0.019165906506211375
          });

  /** {@code (asin(s) - s) / s^3} in powers of {@code s^2}, up to 1/2. */
  private static final Fit ASIN =
      Fit.of(
          new double[] {
            0.166666663, 0.0750009454, 0.0445994015, 0.0311006627, 0.0171492384, 0.0336908472
          },
          new double[] {
            0.16666666666666669,
            0.07499999999998433,
            0.04464285714635543,
            0.030381944138531247,
            0.02237217294214989,
            0.017352392720869945,
            0.013971212973553311,
            0.011479177415181617,
            0.0103228143502052,
            0.005457506718563782,
            0.01740087944288715,
            -0.014851887071528912,
            0.028757851367602328
          });

  // A right angle is the sum of these three.
  private static final double RIGHT = Math.PI / 2;
  private static final double RIGHT_LOW = 6.123233995736766e-17;
  private static final double RIGHT_LOWEST = -1.4973849048591698e-33;

  private static final double TAN_OF_EIGHTH = Math.sqrt(2) - 1;

  private Trigonometry() {}

  /**
   * The magnitude of an angle, as some right angles and a rest of at most half of one.
   *
   * @param quadrant an integer whose low bits count the right angles
   * @param sin the sine of the rest
   * @param cos its cosine
   */
  private record Reduced(Expr quadrant, Expr sin, Expr cos) {
    static Reduced of(Expr x) {
      FloatFormat format = FloatFormat.of(x);
      Expr magnitude = x.abs();
      Expr shifted = magnitude.mulAdd(1 / RIGHT, x.like(format.rounder()));
      Expr n = shifted.sub(format.rounder());
      double middle = format.rest(RIGHT, RIGHT_LOW);
      double last = format.rest(middle, RIGHT_LOWEST);
      Expr r = n.mulAdd(-last, n.mulAdd(-middle, n.mulAdd(-RIGHT, magnitude)));
      Expr z = r.mul(r);
      Expr cos = COS.at(z).mulAdd(z, z.like(-0.5)).mulAdd(z, z.like(1));
      return new Reduced(shifted.bits(), SIN.at(z).mulAdd(z.mul(r), r), cos);
    }

    /** Returns the sine of the magnitude, once that is turned on by some right angles. */
    Expr sineAfter(int rightAngles) {
      Expr turned = rightAngles == 0 ? quadrant : quadrant.add(rightAngles);
      return Functions.flipSign(turned.and(1).eq(0).select(sin, cos), toTop(turned, 1));
    }

    Expr tangent() {
      Expr isEven = quadrant.and(1).eq(0);
      Expr ratio = isEven.select(sin, cos).div(isEven.select(cos, sin));
      return Functions.flipSign(ratio, toTop(quadrant, 0));
    }

    private static Expr toTop(Expr bits, int bit) {
      return bits.shiftLeft(bits.lane().size() * Byte.SIZE - 1 - bit);
    }
  }

  /** Returns the sine, within 2 ULP. */
  public static Expr sin(Expr x) {
    return orIfHuge(Functions.flipSign(Reduced.of(x).sineAfter(0), x.bits()), Math::sin, x);
  }

  /** Returns the cosine, within 2 ULP. */
  public static Expr cos(Expr x) {
    return orIfHuge(Reduced.of(x).sineAfter(1), Math::cos, x);
  }

  /** Returns the tangent, within 4 ULP. */
  public static Expr tan(Expr x) {
    return orIfHuge(Functions.flipSign(Reduced.of(x).tangent(), x.bits()), Math::tan, x);
  }

  /** Three parts of a right angle reduce only so many turns, and only with exact products. */
  private static Expr orIfHuge(Expr value, DoubleUnaryOperator function, Expr x) {
    double huge = FloatFormat.of(x).isSingle() ? 0x1p17 : 0x1p40;
    return Cpu.HAS_FMA ? value.orRarely(x.abs().gt(huge), function, x) : x.call(function);
  }

  /** Returns the inverse sine, within 2.5 ULP. */
  public static Expr asin(Expr x) {
    Expr isLarge = x.abs().gt(0.5);
    Expr angle = halfOrWholeAngle(x.abs(), isLarge);
    return Functions.flipSign(
        isLarge.select(plusRightAngles(angle.mul(-2), x.like(1)), angle), x.bits());
  }

  /** Returns the inverse cosine, within 2 ULP. */
  public static Expr acos(Expr x) {
    Expr isLarge = x.abs().gt(0.5);
    Expr angle = Functions.flipSign(halfOrWholeAngle(x.abs(), isLarge), x.bits());
    Expr rightAngles = isLarge.select(x.lt(0).select(x.like(2), x.like(0)), x.like(1));
    return plusRightAngles(isLarge.select(angle.add(angle), angle.neg()), rightAngles);
  }

  /** Returns the inverse sine of a small magnitude, and half the inverse cosine of a large one. */
  private static Expr halfOrWholeAngle(Expr magnitude, Expr isLarge) {
    Expr z = isLarge.select(magnitude.mulAdd(-0.5, magnitude.like(0.5)), magnitude.mul(magnitude));
    Expr s = isLarge.select(z.sqrt(), magnitude);
    return ASIN.at(z).mulAdd(z.mul(s), s);
  }

  /** Returns the inverse tangent, within 2.5 ULP. */
  public static Expr atan(Expr x) {
    Angle angle = Angle.of(x.abs(), x.like(1));
    return Functions.flipSign(plusRightAngles(angle.rest, angle.rightAngles), x.bits());
  }

  /** Returns the angle of a point, within 3 ULP. */
  public static Expr atan2(Expr y, Expr x) {
    FloatFormat format = FloatFormat.of(x);
    Angle angle = Angle.of(y.abs(), x.abs());
    Expr rightAngles = x.bits().lt(0).select(x.like(2).sub(angle.rightAngles), angle.rightAngles);
    Expr magnitude = plusRightAngles(Functions.flipSign(angle.rest, x.bits()), rightAngles);
    Expr sum = x.abs().add(y.abs());
    Expr isTiny = sum.lt(Math.scalb(format.leastNormal(), format.fractionBits())).and(sum.gt(0));
    return Functions.flipSign(magnitude, y.bits())
        .orRarely(isTiny.or(sum.eq(Double.POSITIVE_INFINITY)), Math::atan2, y, x);
  }

  /**
   * The angle of a point in the first quadrant.
   *
   * @param rightAngles 0, 1/2 or 1, whichever is nearest
   * @param rest what is to be added to those
   */
  private record Angle(Expr rightAngles, Expr rest) {
    static Angle of(Expr y, Expr x) {
      Expr isSteep = y.gt(x);
      Expr shorter = isSteep.select(x, y);
      Expr longer = isSteep.select(y, x);
      Expr isDiagonal = shorter.gt(longer.mul(TAN_OF_EIGHTH));
      Expr run = isDiagonal.select(y.add(x), longer.eq(0).select(x.like(1), longer));
      Expr t = isDiagonal.select(y.sub(x), isSteep.select(x.neg(), y)).div(run);
      Expr z = t.mul(t);
      return new Angle(
          isDiagonal.select(x.like(0.5), isSteep.select(x.like(1), x.like(0))),
          ATAN.at(z).mulAdd(z.mul(t), t));
    }
  }

  private static Expr plusRightAngles(Expr angle, Expr count) {
    return count.mulAdd(RIGHT, count.mulAdd(FloatFormat.of(angle).rest(RIGHT, RIGHT_LOW), angle));
  }
}
