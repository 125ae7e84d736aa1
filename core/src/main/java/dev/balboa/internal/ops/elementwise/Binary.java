package dev.balboa.internal.ops.elementwise;

import static java.util.Objects.requireNonNull;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.PerType;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.formula.Expr;
import java.util.List;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** An element-wise op of two tensors. {@link BinaryOps} and {@link Comparisons} define them. */
public final class Binary extends Pointwise {
  /** The gradient rule for one operand of {@code y = op(a, b)}, before undoing the broadcast. */
  @FunctionalInterface
  interface Gradient {
    Gradient NONE = (_, _, _, _) -> null;

    @Nullable Tensor of(Tensor upstream, Tensor a, Tensor b, Tensor y);
  }

  private final Typing typing;
  private final PerType<Elementwise> kernels;
  private final Gradient left;
  private final Gradient right;
  private boolean cancels;

  // Each runs the casts around the op in the same pass as the op.
  private final Fused promoting = new Fused(name(), x -> promoted(x[0], x[1]));
  private final Fused inLeftType = new Fused(name(), x -> inTypeOf(x[0], apply(x[0], x[1])));
  private final Fused inRightType = new Fused(name(), x -> inTypeOf(x[1], apply(x[0], x[1])));

  Binary(String name, Typing typing, BinaryOperator<Expr> formula, Gradient left, Gradient right) {
    this(name, typing, kernels(name, typing, formula), left, right);
  }

  Binary(String name, Typing typing, PerType<Elementwise> kernels, Gradient left, Gradient right) {
    super(name);
    this.typing = typing;
    this.kernels = kernels;
    this.left = left;
    this.right = right;
  }

  private static PerType<Elementwise> kernels(
      String name, Typing typing, BinaryOperator<Expr> formula) {
    return new PerType<>(type ->
        Elementwise.of(
            name,
            List.of(Types.element(type), Types.element(type)),
            Types.element(typing.resultType(type)),
            x -> formula.apply(x.get(0), x.get(1))));
  }

  /**
   * Marks a new op as one whose result can be far smaller than its operands, as a difference can.
   */
  Binary cancelling() {
    cancels = true;
    return this;
  }

  /** Promotes the operands and calls the op. */
  public Tensor apply(Tensor a, Tensor b) {
    Dispatch.usable(name(), a);
    Dispatch.usable(name(), b);
    if (ComplexTensor.either(a, b) && typing != Typing.LOGICAL) {
      return ComplexArithmetic.apply(name(), a, b);
    }
    DType type = typing.operandType(name(), Types.promote(a.dtype(), b.dtype()), a, b);
    if (a.dtype() == type && b.dtype() == type) {
      return call(a, b);
    }
    Axes.broadcast(name(), a, b); // So that an error names the types that the user passed.
    return isSmall(a) && isSmall(b) ? promoted(a, b) : requireNonNull(promoting.applyPlainly(a, b));
  }

  /** For so few elements, a loop for just these types would not repay its making. */
  private static boolean isSmall(Tensor x) {
    return x.shape().numElements() < 1024;
  }

  private Tensor promoted(Tensor a, Tensor b) {
    DType type = typing.operandType(name(), Types.promote(a.dtype(), b.dtype()), a, b);
    if (typing == Typing.TEST
        && type.isFloating()
        && a.dtype().isInteger()
        && b.dtype().isInteger()) {
      return compareMixedSigns(a, b);
    }
    DType wide = type.isFloating() ? computedIn(type, a.dtype(), b.dtype()) : type;
    // An export can see whether float32 holds a constant's integers, but not those of a run.
    if (wide != type && (a.dtype().isFloating() ? b : a) instanceof Dense) {
      Tensor exact = call(Cast.forGuardDigits(wide, a), Cast.forGuardDigits(wide, b));
      return Cast.forGuardDigits(typing.resultType(type), exact);
    }
    return Cast.to(typing.resultType(type), call(Cast.to(wide, a), Cast.to(wide, b)));
  }

  /**
   * An integer that meets a float takes that type only once the result is known, where it shows.
   */
  private DType computedIn(DType type, DType a, DType b) {
    DType exact = Types.promote(type, Types.promoteExactly(a, b));
    boolean needsEveryDigit = typing == Typing.TEST || cancels;
    return needsEveryDigit || exact == type ? exact : Types.working(type);
  }

  /** Calls the op with a weak scalar on the right. */
  public Tensor apply(Tensor a, long b) {
    return besideScalar(a, weak(a, b), true);
  }

  /** Calls the op with a weak scalar on the right. */
  public Tensor apply(Tensor a, double b) {
    return besideScalar(a, weak(a, b), true);
  }

  /** Calls the op with a weak scalar on the left. */
  public Tensor apply(long a, Tensor b) {
    return besideScalar(weak(b, a), b, false);
  }

  /** Calls the op with a weak scalar on the left. */
  public Tensor apply(double a, Tensor b) {
    return besideScalar(weak(b, a), b, false);
  }

  private Tensor besideScalar(Tensor a, Tensor b, boolean scalarIsRight) {
    Tensor operand = scalarIsRight ? a : b;
    if (a.dtype() == b.dtype() || isSmall(operand)) {
      return inTypeOf(operand, apply(a, b));
    }
    return requireNonNull((scalarIsRight ? inLeftType : inRightType).applyPlainly(a, b));
  }

  /** A scalar that needed a wider type must not widen the result. */
  static Tensor inTypeOf(Tensor operand, Tensor result) {
    return Types.isInexact(result.dtype())
        ? Cast.to(Types.floating(operand.dtype()), result)
        : result;
  }

  Tensor weak(Tensor beside, long value) {
    DType own = Dispatch.usable(name(), beside).dtype();
    DType type = typing == Typing.FLOATING ? Types.floating(own) : own;
    return Scalars.operand(name(), type == DType.BOOL ? DType.INT64 : type, value);
  }

  /** Integers are compared with a Java float in float64, which holds more of them exactly. */
  Tensor weak(Tensor beside, double value) {
    DType type = Dispatch.usable(name(), beside).dtype();
    boolean exact = typing == Typing.TEST && !Types.isInexact(type);
    return Scalars.operand(name(), exact ? DType.FLOAT64 : Types.floating(type), value);
  }

  /** No type holds both uint64 and a signed integer, but their order is still exact. */
  private Tensor compareMixedSigns(Tensor a, Tensor b) {
    Tensor signed = a.dtype().isUnsigned() ? b : a;
    Tensor byBits = call(a.cast(DType.UINT64), b.cast(DType.UINT64));
    Tensor bySign = call(a.cast(DType.FLOAT64), b.cast(DType.FLOAT64));
    return Where.apply(signed.lt(0), bySign, byBits);
  }

  @Override
  protected DType resultType(DType input) {
    return typing.resultType(input);
  }

  @Override
  public Elementwise kernel(DType input) {
    return kernels.get(input);
  }

  @Override
  protected @Nullable Tensor localGradient(
      int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return (input == 0 ? left : right).of(upstream, inputs[0], inputs[1], result);
  }
}
