package dev.balboa.internal.ops.elementwise;

import static dev.balboa.DType.FLOAT64;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Creation;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Partwise;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.Elementwise;
import org.jspecify.annotations.Nullable;

/** Converts elements into new, contiguous storage. To their own type, that is a copy. */
public final class Cast extends Pointwise {
  private final DType target;
  private final boolean isForGuardDigits;

  private Cast(String name, DType target, boolean isForGuardDigits) {
    super(name);
    this.target = target;
    this.isForGuardDigits = isForGuardDigits;
  }

  /** Returns a tensor in some type: itself, if that is its own. */
  public static Tensor to(DType type, Tensor x) {
    return to(type, x, false);
  }

  /** As {@link #to}, for a tensor that has not been checked. */
  public static Tensor apply(Tensor x, DType type) {
    return to(type, Dispatch.usable("cast", x));
  }

  /**
   * Casts into or out of the float64 in which a function works only to gain guard digits for a
   * narrower result. An export does that work in float32.
   */
  public static Tensor forGuardDigits(DType type, Tensor x) {
    return to(type, x, true);
  }

  private static Tensor to(DType type, Tensor x, boolean isForGuardDigits) {
    if (x.dtype() == type) {
      return x;
    } else if (type.isComplex() && !x.dtype().isComplex()) {
      Tensor real = to(Types.part(type), x, isForGuardDigits);
      return new ComplexTensor(real, Creation.zerosView(real));
    }
    return new Cast("cast", type, isForGuardDigits).call(x);
  }

  /** Returns a tensor in float64, for the sake of a result of some type. */
  public static Tensor toFloat64For(DType result, Tensor x) {
    return result == FLOAT64 ? to(FLOAT64, x) : forGuardDigits(FLOAT64, x);
  }

  /** Returns whether {@link #forGuardDigits} made this cast. */
  public boolean isForGuardDigits() {
    return isForGuardDigits;
  }

  /** Returns a copy that shares no storage. */
  public static Tensor copy(Tensor x) {
    return new Cast("copy", x.dtype(), false).call(x);
  }

  /** Returns claimed values in row-major order without gaps: themselves, if they lie so. */
  public static Dense contiguous(Dense x) {
    return x.isContiguous() ? x : (Dense) copy(x);
  }

  @Override
  protected DType resultType(DType input) {
    return target;
  }

  @Override
  public Elementwise kernel(DType input) {
    return Types.converter(input, target);
  }

  /** As in the array API standard, no cast drops an imaginary part. */
  @Override
  public Tensor[] onComplex(Tensor[] inputs) {
    if (target == DType.BOOL) {
      return new Tensor[] {inputs[0].ne(0)};
    } else if (!target.isComplex()) {
      throw ComplexTensor.refusal("cast to " + target, inputs);
    }
    return Partwise.eachPart(new Cast(name(), Types.part(target), isForGuardDigits), inputs);
  }

  @Override
  protected Tensor localGradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    DType type = inputs[0].dtype();
    return isForGuardDigits ? forGuardDigits(type, upstream) : to(type, upstream);
  }

  @Override
  protected Tensor fusedGradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return localGradient(input, upstream, inputs, result);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Cast that && target == that.target;
  }

  @Override
  public int hashCode() {
    return target.hashCode();
  }
}
