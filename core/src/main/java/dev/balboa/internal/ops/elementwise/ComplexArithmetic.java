package dev.balboa.internal.ops.elementwise;

import static dev.balboa.Balboa.broadcastArrays;
import static dev.balboa.Balboa.onesLike;
import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.Balboa.where;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Types;
import java.util.List;

/** The element-wise ops of two operands, of which one or both are complex. */
public final class ComplexArithmetic {
  /** Up to this exponent, whole powers are products. That keeps {@code i^2} exactly -1. */
  private static final int LARGEST_PRODUCT = 100;

  // Each takes the parts of the two operands.
  private static final Fused PRODUCT_REAL =
      new Fused("mul", x -> x[0].mul(x[2]).sub(x[1].mul(x[3])));
  private static final Fused PRODUCT_IMAG =
      new Fused("mul", x -> x[0].mul(x[3]).add(x[1].mul(x[2])));
  private static final Fused QUOTIENT_REAL =
      new Fused("div", x -> realOfQuotient(x[0], x[1], x[2], x[3]));
  private static final Fused QUOTIENT_IMAG =
      new Fused("div", x -> realOfQuotient(x[1], x[0].neg(), x[2], x[3]));

  private ComplexArithmetic() {}

  /** See {@link Balboa#complex(Tensor, Tensor)}. */
  public static Tensor of(Tensor real, Tensor imag) {
    String op = "complex";
    if (ComplexTensor.either(Dispatch.usable(op, real), Dispatch.usable(op, imag))) {
      throw ComplexTensor.refusal(op, real, imag);
    }
    DType part = Types.part(Types.complexOf(Types.promote(real.dtype(), imag.dtype())));
    Axes.broadcast(op, real, imag);
    return spread(real.cast(part), imag.cast(part));
  }

  /** Returns the complex tensor of two parts that broadcast together. */
  private static Tensor spread(Tensor real, Tensor imag) {
    if (real.shape().equals(imag.shape()) && real.shape().isFullyDefined()) {
      return new ComplexTensor(real, imag);
    }
    List<Tensor> parts = broadcastArrays(real, imag);
    return new ComplexTensor(parts.get(0), parts.get(1));
  }

  /** Casts to a complex type, or a real tensor to the type of its parts. */
  public static Tensor inPrecisionOf(DType complex, Tensor x) {
    return x.cast(x instanceof ComplexTensor ? complex : Types.part(complex));
  }

  /** A real operand stays real, which halves the work, and keeps an infinity from meeting a 0. */
  static Tensor apply(String op, Tensor left, Tensor right) {
    Axes.broadcast(op, left, right);
    DType type = Types.promote(left.dtype(), right.dtype());
    Tensor a = inPrecisionOf(type, left);
    Tensor b = inPrecisionOf(type, right);
    return switch (op) {
      case "add" -> add(a, b);
      case "sub" -> subtract(a, b);
      case "mul" -> multiply(a, b);
      case "div" -> divide(a, b);
      case "pow" -> power(a.cast(type), b);
      case "eq" -> a.real().eq(b.real()).logicalAnd(imagView(a).eq(imagView(b)));
      case "ne" -> a.real().ne(b.real()).logicalOr(imagView(a).ne(imagView(b)));
      default -> throw ComplexTensor.refusal(op, left, right);
    };
  }

  private static Tensor imagView(Tensor x) {
    return x instanceof ComplexTensor ? x.imag() : Scalars.zero(x.dtype());
  }

  private static boolean both(Tensor a, Tensor b) {
    return a instanceof ComplexTensor && b instanceof ComplexTensor;
  }

  private static Tensor add(Tensor a, Tensor b) {
    Tensor real = a.real().add(b.real());
    return both(a, b)
        ? new ComplexTensor(real, a.imag().add(b.imag()))
        : spread(real, (a instanceof ComplexTensor ? a : b).imag());
  }

  private static Tensor subtract(Tensor a, Tensor b) {
    Tensor real = a.real().sub(b.real());
    if (both(a, b)) {
      return new ComplexTensor(real, a.imag().sub(b.imag()));
    }
    // NumPy's 0 - 0 is +0, which decides the side of a branch cut.
    return spread(real, a instanceof ComplexTensor ? a.imag() : Balboa.sub(0, b.imag()));
  }

  private static Tensor multiply(Tensor a, Tensor b) {
    return both(a, b)
        ? byParts(PRODUCT_REAL, PRODUCT_IMAG, a, b)
        : ComplexTensor.bilinear(a, b, Tensor::mul);
  }

  private static Tensor divide(Tensor a, Tensor b) {
    return b instanceof ComplexTensor
        ? byParts(QUOTIENT_REAL, QUOTIENT_IMAG, a, b)
        : ComplexTensor.map(a, part -> part.div(b));
  }

  private static Tensor byParts(Fused real, Fused imag, Tensor a, Tensor b) {
    Tensor[] parts = {a.real(), imagView(a), b.real(), b.imag()};
    return new ComplexTensor(real.apply(parts), imag.apply(parts));
  }

  /** Smith's method for {@code (a + bi) / (c + di)}, which squares nothing that might overflow. */
  private static Tensor realOfQuotient(Tensor a, Tensor b, Tensor c, Tensor d) {
    Tensor isFlat = c.abs().ge(d.abs());
    Tensor larger = where(isFlat, c, d);
    Tensor smaller = where(isFlat, d, c);
    Tensor ratio = smaller.div(where(larger.eq(0), 1, larger));
    return where(isFlat, a, b)
        .add(where(isFlat, b, a).mul(ratio))
        .div(larger.add(smaller.mul(ratio)));
  }

  private static Tensor power(Tensor base, Tensor exponent) {
    if (exponent instanceof Dense && exponent.rank() == 0) {
      double value = exponent.item();
      if (value == Math.rint(value) && Math.abs(value) <= LARGEST_PRODUCT) {
        return wholePower(base, (int) value);
      }
    }
    Tensor isZero = base.eq(0);
    Tensor general = exponent.mul(where(isZero, 1, base).log()).exp();
    Tensor ofZero = where(exponent.eq(0), 1.0, where(exponent.real().gt(0), 0.0, Double.NaN));
    return where(isZero, ofZero.cast(general.dtype()), general);
  }

  private static Tensor wholePower(Tensor base, int exponent) {
    if (exponent < 0) {
      return wholePower(base, -exponent).reciprocal();
    } else if (exponent <= 1) {
      return exponent == 0 ? onesLike(base) : base;
    }
    Tensor even = wholePower(base, exponent / 2).square();
    return exponent % 2 == 0 ? even : even.mul(base);
  }

  /** Returns the complex conjugate. */
  public static Tensor conj(Tensor z) {
    return Dispatch.usable("conj", z) instanceof ComplexTensor
        ? new ComplexTensor(z.real(), z.imag().neg())
        : z;
  }

  /** Returns the angle. At 0 its gradient is 0. */
  public static Tensor angle(Tensor z) {
    Tensor x = Dispatch.usable("angle", z).real().cast(Types.floating(Types.part(z.dtype())));
    Tensor y = z instanceof ComplexTensor ? z.imag() : Scalars.zero(x.dtype());
    Tensor isZero = z.eq(0);
    Tensor unit = Scalars.of("angle", x.dtype(), 1).copySign(stopGradient(x));
    return where(isZero, stopGradient(y), y).atan2(where(isZero, unit, x));
  }
}
