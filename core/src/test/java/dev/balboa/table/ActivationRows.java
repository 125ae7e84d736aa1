package dev.balboa.table;

import dev.balboa.Tensor;
import dev.balboa.nn.Activations;
import java.util.List;
import java.util.function.UnaryOperator;

/** Activations. PyTorch gives NaN for some at -inf, so {@code ActivationsTest} has the limits. */
final class ActivationRows {
  private ActivationRows() {}

  static List<Row> rows() {
    return List.of(
        row("gelu", Activations::gelu, "F.gelu(t(a))").oracleIsFiniteOnly(),
        row("geluTanh", Activations::geluTanh, "F.gelu(t(a), approximate='tanh')")
            .oracleIsFiniteOnly(),
        row("silu", Activations::silu, "F.silu(t(a))").oracleIsFiniteOnly(),
        row("mish", Activations::mish, "F.mish(t(a))").oracleIsFiniteOnly(),
        row("hardSwish", Activations::hardSwish, "F.hardswish(t(a))").oracleIsFiniteOnly(),
        row("hardSigmoid", Activations::hardSigmoid, "F.hardsigmoid(t(a))"),
        row("relu6", Activations::relu6, "F.relu6(t(a))"),
        row("leakyRelu", Activations::leakyRelu, "F.leaky_relu(t(a))"),
        row("elu", x -> Activations.elu(x, 0.7), "F.elu(t(a), 0.7)"),
        row("selu", Activations::selu, "F.selu(t(a))"),
        row("softplus", Activations::softplus, "F.softplus(t(a))"),
        row("logSigmoid", Activations::logSigmoid, "F.logsigmoid(t(a))"),
        row("softsign", Activations::softsign, "F.softsign(t(a))").oracleIsFiniteOnly(),
        row("glu", Activations::glu, "F.glu(t(a))").shapes("[6]", "[3,4]", "[0,2]"));
  }

  private static Row row(String name, UnaryOperator<Tensor> call, String torch) {
    return Row.unary(name, call).shapes("[]", "[17]").between(-8, 8).floats().numpy(torch);
  }
}
