package dev.balboa.internal.ops.elementwise;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.PerType;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.formula.Expr;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An element-wise op of one tensor. {@link UnaryOps} defines them. */
public final class Unary extends Pointwise {
  /** The gradient rule, for {@code y = op(x)}. */
  @FunctionalInterface
  interface Gradient {
    Gradient NONE = (_, _, _) -> null;

    @Nullable Tensor of(Tensor upstream, Tensor x, Tensor y);
  }

  private final Typing typing;
  private final PerType<Elementwise> kernels;
  private final Gradient gradient;

  Unary(String name, Typing typing, UnaryOperator<Expr> formula, Gradient gradient) {
    super(name);
    this.typing = typing;
    this.gradient = gradient;
    this.kernels =
        new PerType<>(type ->
            Elementwise.of(
                name,
                List.of(Types.element(type)),
                Types.element(typing.resultType(type)),
                x -> formula.apply(x.getFirst())));
  }

  /** Promotes the operand and calls the op. */
  public Tensor apply(Tensor x) {
    if (x instanceof ComplexTensor && typing != Typing.LOGICAL) {
      return ComplexFunctions.apply(name(), Dispatch.usable(name(), x));
    }
    DType type = typing.operandType(name(), Dispatch.usable(name(), x).dtype(), x);
    return call(Cast.to(type, x));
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
    return gradient.of(upstream, inputs[0], result);
  }
}
