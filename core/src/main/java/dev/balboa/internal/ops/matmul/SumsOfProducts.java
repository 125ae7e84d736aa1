package dev.balboa.internal.ops.matmul;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.ChainRule;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.ops.reduction.Reducer;
import dev.balboa.internal.tensor.Dense;
import java.util.function.BinaryOperator;

/**
 * The {@link ChainRule} for matrix products and convolutions: a term whose gradient is 0 adds
 * nothing, even if the other factor is infinite or NaN. A masked row of NaN then leaves the
 * weights' gradient finite.
 */
public final class SumsOfProducts {
  private SumsOfProducts() {}

  /**
   * Runs a kernel on values. Ordinary data costs one more pass, over the smaller of the result and
   * the saved operand.
   *
   * @param kernel takes the gradient, and the operand that the forward pass saved
   */
  public static Dense skippingZeros(BinaryOperator<Tensor> kernel, Dense gradient, Dense saved) {
    Tensor plain = kernel.apply(gradient, saved);
    boolean savedIsSmaller = saved.shape().numElements() < plain.shape().numElements();
    if (isFinite(savedIsSmaller ? saved : plain) || isFinite(savedIsSmaller ? plain : saved)) {
      return (Dense) plain;
    }
    Tensor isFinite = saved.isFinite();
    Tensor badTerms =
        kernel.apply(
            gradient.ne(0).cast(gradient.dtype()), isFinite.logicalNot().cast(saved.dtype()));
    Tensor withoutThem = kernel.apply(gradient, Balboa.where(isFinite, saved, 0));
    return (Dense) Balboa.where(badTerms.gt(0), plain, withoutThem);
  }

  /** A sum that overflows only costs the careful way, which is right for any data. */
  static boolean isFinite(Tensor x) {
    DType type = x.dtype() == DType.FLOAT64 ? DType.FLOAT64 : DType.FLOAT32;
    boolean[] all = Reduce.mark("sum", x, new int[0]);
    return Double.isFinite(new Reduce("sum", Reducer.SUM, all, false, type).call(x).item());
  }
}
