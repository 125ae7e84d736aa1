package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.where;

import dev.balboa.Tensor;
import dev.balboa.internal.layers.Channels;
import dev.balboa.nn.Activations;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.function.BinaryOperator;

/** Loads biases and activations, and their gradients. */
final class Neurons {
  private static final double SELU_SCALE = 1.0507009873554805;
  private static final double SELU_FLOOR = -1.7580993408473768;

  private Neurons() {}

  static Operation load(NodeView node) {
    return switch (node.op()) {
      case "BiasAdd", "BiasAddV1" -> biasAdd(Layout.of(node));
      case "BiasAddGrad" -> biasGradient(Layout.of(node));
      case "Relu" -> Operation.unary(Tensor::relu);
      case "Relu6" -> Operation.unary(x -> where(x.ge(6), 6, x.relu()));
      case "LeakyRelu" -> leaky(node, 0);
      case "Elu" -> Operation.unary(Activations::elu);
      case "Selu" -> Operation.unary(Activations::selu);
      case "Softplus" -> Operation.unary(Activations::softplus);
      case "Softsign" -> Operation.unary(Activations::softsign);
      case "Softmax" -> Operation.unary(x -> x.softmax(-1));
      case "LogSoftmax" -> Operation.unary(x -> x.logSoftmax(-1));
      case "ReluGrad" -> gradient((g, x) -> where(x.gt(0), g, 0));
      case "Relu6Grad" -> gradient((g, x) -> where(x.gt(0).logicalAnd(x.lt(6)), g, 0));
      case "LeakyReluGrad" -> leaky(node, 1);
      case "EluGrad" -> gradient((g, y) -> where(y.lt(0), g.mul(y.add(1)), g));
      case "SeluGrad" -> gradient((g, y) -> g.mul(where(y.lt(0), y.sub(SELU_FLOOR), SELU_SCALE)));
      case "SoftplusGrad" -> gradient((g, x) -> g.mul(x.sigmoid()));
      case "SoftsignGrad" -> gradient((g, x) -> g.div(x.abs().add(1).square()));
      default -> throw Registry.notInFamily(node);
    };
  }

  private static Operation biasAdd(Layout layout) {
    return Operation.binary((input, bias) -> {
      Tensor x = layout.toLast(Layers.rankAtLeast(2, input));
      Channels.require("BiasAdd", x, "bias", bias);
      return layout.fromLast(x.add(bias));
    });
  }

  private static Operation biasGradient(Layout layout) {
    return Operation.unary(
        g -> layout.toLast(Layers.rankAtLeast(2, g)).sum(Channels.otherAxes(g)).cast(g.dtype()));
  }

  /** Scales the first input wherever some input is not positive. */
  private static Operation leaky(NodeView node, int deciding) {
    double slope = node.real("alpha", 0.2f);
    return Operation.single(in -> where(in.get(deciding).gt(0), in.get(0), in.get(0).mul(slope)));
  }

  /** Takes a rule on the gradient and on the activation's input or output. */
  private static Operation gradient(BinaryOperator<Tensor> rule) {
    return Layers.widened(
        0, Operation.binary((g, x) -> rule.apply(Layers.shaped("gradient", g, x.shape()), x)));
  }
}
