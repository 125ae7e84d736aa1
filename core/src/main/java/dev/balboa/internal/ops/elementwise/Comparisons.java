package dev.balboa.internal.ops.elementwise;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.Binary.Gradient;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Scopes;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.formula.Expr;
import java.util.function.BinaryOperator;

/** The element-wise ops of two tensors that give truth values. */
public final class Comparisons {
  /** Equal. */
  public static final Binary EQ = comparison("eq", Expr::eq);

  /** Not equal. */
  public static final Binary NE = comparison("ne", Expr::ne);

  /** Less. */
  public static final Binary LT = comparison("lt", Expr::lt);

  /** Less or equal. */
  public static final Binary LE = comparison("le", Expr::le);

  /** Greater. */
  public static final Binary GT = comparison("gt", Expr::gt);

  /** Greater or equal. */
  public static final Binary GE = comparison("ge", Expr::ge);

  /** Both. */
  public static final Binary LOGICAL_AND = logical("logicalAnd", Expr::and);

  /** Either or both. */
  public static final Binary LOGICAL_OR = logical("logicalOr", Expr::or);

  /** One but not the other. */
  public static final Binary LOGICAL_XOR = logical("logicalXor", Expr::xor);

  private static final Fused IS_CLOSE = new Fused("isClose", x -> isClose(x[0], x[1], x[2], x[3]));

  private Comparisons() {}

  /** Marks where {@code |a - b| <= absolute + relative |b|}, or the two are the same infinity. */
  public static Tensor isClose(String op, Tensor a, Tensor b, double relative, double absolute) {
    Axes.broadcast(op, Dispatch.usable(op, a), Dispatch.usable(op, b));
    DType type = Types.exactFloating(Types.promoteExactly(a.dtype(), b.dtype()));
    return IS_CLOSE.apply(
        a, b, Scalars.operand(op, type, relative), Scalars.operand(op, type, absolute));
  }

  private static Tensor isClose(Tensor a, Tensor b, Tensor relative, Tensor absolute) {
    DType met = Types.promoteExactly(a.dtype(), b.dtype());
    DType type = Types.exactFloating(met);
    Tensor y = b.cast(type);
    Tensor allowed =
        y.abs().mul(relative).cast(Types.part(type)).add(absolute).cast(Types.part(type));
    if (met == DType.INT64 || met == DType.UINT64) {
      // Float64 would lose a small gap between large integers. No gap is too wide for uint64.
      return a.maximum(b).sub(a.minimum(b)).cast(DType.UINT64).cast(type).le(allowed);
    }
    Tensor x = a.cast(type);
    return x.sub(y).abs().le(allowed).logicalAnd(y.isFinite()).logicalOr(x.eq(y));
  }

  /** Returns whether two tensors have the same shape and equal elements. */
  public static boolean arrayEqual(Tensor a, Tensor b) {
    if (ComplexTensor.either(a, b)) {
      return arrayEqual(a.real(), b.real()) && arrayEqual(a.imag(), b.imag());
    }
    Dense left = Dispatch.values("arrayEqual", a);
    Dense right = Dispatch.values("arrayEqual", b);
    return left.shape().equals(right.shape()) && Scopes.run(() -> left.eq(right).all().item() != 0);
  }

  private static Binary comparison(String name, BinaryOperator<Expr> formula) {
    return new Binary(name, Typing.TEST, formula, Gradient.NONE, Gradient.NONE);
  }

  private static Binary logical(String name, BinaryOperator<Expr> formula) {
    return new Binary(name, Typing.LOGICAL, formula, Gradient.NONE, Gradient.NONE);
  }
}
