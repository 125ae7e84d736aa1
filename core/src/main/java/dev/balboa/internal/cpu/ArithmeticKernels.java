package dev.balboa.internal.cpu;

import dev.balboa.internal.tensor.PerType;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import java.util.List;
import java.util.function.BinaryOperator;

/**
 * The element-wise sum and product. The ops and the other kernels share these, so that each loop is
 * compiled only once.
 */
public final class ArithmeticKernels {
  /** Adds two operands of one type. */
  public static final PerType<Elementwise> ADD = of("add", Expr::add);

  /** Multiplies two operands of one type. */
  public static final PerType<Elementwise> MUL = of("mul", Expr::mul);

  private ArithmeticKernels() {}

  private static PerType<Elementwise> of(String name, BinaryOperator<Expr> formula) {
    return new PerType<>(type -> {
      Element element = Types.element(type);
      return Elementwise.of(
          name, List.of(element, element), element, x -> formula.apply(x.get(0), x.get(1)));
    });
  }
}
