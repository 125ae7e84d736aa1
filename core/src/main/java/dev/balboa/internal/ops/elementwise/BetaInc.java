package dev.balboa.internal.ops.elementwise;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.ParameterDerivative.Of;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.formula.IncompleteIntegrals;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** The regularised incomplete beta function, of two parameters and a position. */
public final class BetaInc extends TypeKeeping {
  private static final BetaInc OP = new BetaInc();

  private BetaInc() {
    super("betaInc");
  }

  /** Promotes the operands and calls the op. */
  public static Tensor apply(Tensor a, Tensor b, Tensor x) {
    List<Tensor> operands = Stream.of(a, b, x).map(t -> Dispatch.usable(OP.name(), t)).toList();
    DType type = Types.floating(Types.promote(operands));
    return OP.call(a.cast(type), b.cast(type), x.cast(type));
  }

  @Override
  protected Elementwise newKernel(DType type) {
    return Elementwise.of(
        name(),
        Collections.nCopies(3, Types.element(type)),
        Types.element(type),
        x -> x.get(0).call(IncompleteIntegrals::beta, x.get(1), x.get(2)));
  }

  @Override
  protected Tensor localGradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return ChainRule.times(
        upstream,
        input < 2 ? Of.BETA_INC.by(input, inputs) : density(inputs[0], inputs[1], inputs[2]));
  }

  static Tensor density(Tensor a, Tensor b, Tensor x) {
    Tensor logPowers =
        SpecialOps.timesLog(a.sub(1), x).add(SpecialOps.timesLog(b.sub(1), Balboa.sub(1, x)));
    return logPowers.add(a.add(b).lgamma()).sub(a.lgamma()).sub(b.lgamma()).exp();
  }
}
