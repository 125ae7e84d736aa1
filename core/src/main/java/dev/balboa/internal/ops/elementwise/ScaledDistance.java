package dev.balboa.internal.ops.elementwise;

import static dev.balboa.DType.FLOAT64;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.reduction.Variance;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Lane;
import java.util.List;

/**
 * {@code (x - centre) * factor} in the type of x, for a float64 centre and factor, which that type
 * may not hold. It is the gradient of {@link Variance}, so a factor of 0 gives 0, as in {@link
 * ChainRule}.
 */
public final class ScaledDistance extends TypeKeeping {
  private static final ScaledDistance OP = new ScaledDistance();

  private ScaledDistance() {
    super("scaledDistance");
  }

  /** Calls the op. The centre may have any float type. */
  public static Tensor of(Tensor x, Tensor centre, Tensor factor) {
    return OP.call(Cast.forGuardDigits(FLOAT64, centre), factor, x);
  }

  @Override
  protected Elementwise newKernel(DType type) {
    return Elementwise.of(
        name(),
        List.of(Element.FLOAT64, Element.FLOAT64, Types.element(type)),
        Types.element(type),
        x -> {
          Expr factor = x.get(1);
          Expr value = x.get(2).to(Lane.DOUBLE);
          // The distance between two doubles may overflow, and half of it cannot.
          Expr product =
              type == FLOAT64
                  ? value.mul(0.5).sub(x.get(0).mul(0.5)).mul(factor).mul(2)
                  : value.sub(x.get(0)).mul(factor);
          return factor.eq(0).select(factor, product);
        });
  }

  @Override
  protected Tensor localGradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    Tensor g = Cast.forGuardDigits(FLOAT64, upstream);
    return switch (input) {
      case 0 -> ChainRule.product(g, inputs[1]).neg();
      case 1 -> ChainRule.times(g, inputs[2].cast(FLOAT64).sub(inputs[0]));
      default -> Cast.forGuardDigits(result.dtype(), ChainRule.product(g, inputs[1]));
    };
  }
}
