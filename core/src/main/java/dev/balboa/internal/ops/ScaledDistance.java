package dev.balboa.internal.ops;

import static dev.balboa.DType.FLOAT64;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.tensor.PerType;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Lane;
import java.util.List;

/**
 * {@code (x - centre) * factor} in the type of x, for a float64 centre and factor, which that type
 * may not hold. It is the gradient of {@link Spread}.
 */
final class ScaledDistance extends Pointwise {
  private static final ScaledDistance OP = new ScaledDistance();

  private final PerType<Elementwise> kernels =
      new PerType<>(type ->
          Elementwise.of(
              name(),
              List.of(Element.FLOAT64, Element.FLOAT64, Types.element(type)),
              Types.element(type),
              x -> x.get(2).to(Lane.DOUBLE).sub(x.get(0)).mul(x.get(1))));

  private ScaledDistance() {
    super("scaledDistance");
  }

  static Tensor of(Tensor x, Tensor centre, Tensor factor) {
    return OP.call(centre, factor, x);
  }

  @Override
  DType resultType(DType input) {
    return input;
  }

  @Override
  public Elementwise kernel(DType input) {
    return kernels.get(input);
  }

  @Override
  Tensor localGradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    Tensor g = upstream.cast(FLOAT64);
    return switch (input) {
      case 0 -> g.mul(inputs[1]).neg();
      case 1 -> g.mul(inputs[2].cast(FLOAT64).sub(inputs[0]));
      default -> g.mul(inputs[1]).cast(result.dtype());
    };
  }

  @Override
  Port write(GraphWriter graph, Port[] inputs) {
    return graph.op("Mul", graph.op("Sub", graph.cast(inputs[2], FLOAT64), inputs[0]), inputs[1]);
  }
}
