package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.where;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.ActivationOps;
import dev.balboa.internal.ops.norm.Channels;
import dev.balboa.nn.Activations;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** Loads biases and activations, and their gradients. */
final class ActivationLoaders {
  private static final double SELU_SCALE = 1.0507009873554805;
  private static final double SELU_FLOOR = -1.7580993408473768;

  private ActivationLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "BiasAdd", "BiasAddV1" -> node -> biasAdd(AxisOrder.of(node));
      case "BiasAddGrad" -> node -> biasGradient(AxisOrder.of(node));
      case "Relu" -> _ -> Operation.unary(Tensor::relu);
      case "Relu6" -> _ -> Operation.unary(ActivationOps.RELU6::apply);
      case "LeakyRelu" -> node -> leaky(node.real("alpha", 0.2f));
      case "Elu" -> _ -> Operation.unary(Activations::elu);
      case "Selu" -> _ -> Operation.unary(Activations::selu);
      case "Softplus" -> _ -> Operation.unary(Activations::softplus);
      case "Softsign" -> _ -> Operation.unary(Activations::softsign);
      case "Softmax" -> _ -> Operation.unary(x -> x.softmax(-1));
      case "LogSoftmax" -> _ -> Operation.unary(x -> x.logSoftmax(-1));
      case "ReluGrad" -> _ -> gradient((g, x) -> where(x.gt(0), g, 0));
      case "Relu6Grad" -> _ -> gradient((g, x) -> where(x.gt(0).logicalAnd(x.lt(6)), g, 0));
      case "LeakyReluGrad" -> node -> leakyGradient(node.real("alpha", 0.2f));
      case "EluGrad" -> _ -> gradient((g, y) -> where(y.lt(0), g.mul(y.add(1)), g));
      case "SeluGrad" ->
          _ -> gradient((g, y) -> g.mul(where(y.lt(0), y.sub(SELU_FLOOR), SELU_SCALE)));
      case "SoftplusGrad" -> _ -> gradient((g, x) -> g.mul(x.sigmoid()));
      case "SoftsignGrad" -> _ -> gradient((g, x) -> g.div(x.abs().add(1).square()));
      default -> null;
    };
  }

  private static Operation biasAdd(AxisOrder layout) {
    return Operation.binary((input, bias) -> {
      Tensor x = layout.toLast(Layers.rankAtLeast(2, input));
      Channels.require("BiasAdd", x, "bias", bias);
      return layout.fromLast(x.add(bias));
    });
  }

  private static Operation biasGradient(AxisOrder layout) {
    return Operation.unary(
        g -> layout.toLast(Layers.rankAtLeast(2, g)).sum(Channels.otherAxes(g)).cast(g.dtype()));
  }

  private static Operation leaky(double slope) {
    return Operation.unary(x -> ActivationOps.LEAKY_RELU.apply(x, slope));
  }

  private static Operation leakyGradient(double slope) {
    return Operation.binary((g, x) -> where(x.gt(0), g, g.mul(slope)));
  }

  /** Takes a rule on the gradient and on the activation's input or output. */
  private static Operation gradient(BinaryOperator<Tensor> rule) {
    return Layers.widened(
        0, Operation.binary((g, x) -> rule.apply(Layers.shaped("gradient", g, x.shape()), x)));
  }
}
