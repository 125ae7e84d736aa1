package dev.balboa.tensorflow.export;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.ActivationOps;

/** The activations that TensorFlow has no op for, in the patterns that its converters fuse. */
final class ActivationNodes {
  private ActivationNodes() {}

  static Port gelu(GraphWriter graph, Port x) {
    return halfGated(graph, x, graph.op("Erf", graph.op("Mul", x, Math.sqrt(0.5))));
  }

  static Port geluTanh(GraphWriter graph, Port x) {
    Port cubic = graph.op("Mul", graph.op("Pow", x, 3), ActivationOps.GELU_TANH_CUBIC);
    Port inner = graph.op("Mul", graph.op("AddV2", x, cubic), ActivationOps.GELU_TANH_FACTOR);
    return halfGated(graph, x, graph.op("Tanh", inner));
  }

  /** Writes {@code x / 2 * (gate + 1)}. */
  private static Port halfGated(GraphWriter graph, Port x, Port gate) {
    return graph.op("Mul", graph.op("Mul", x, 0.5), graph.op("AddV2", gate, 1));
  }

  static Port silu(GraphWriter graph, Port x) {
    return graph.op("Mul", x, graph.op("Sigmoid", x));
  }

  static Port mish(GraphWriter graph, Port x) {
    return graph.op("Mul", x, graph.op("Tanh", graph.op("Softplus", x)));
  }

  static Port hardSwish(GraphWriter graph, Port x) {
    return graph.op("Mul", graph.op("Mul", x, ramp(graph, x)), 1.0 / 6);
  }

  static Port hardSigmoid(GraphWriter graph, Port x) {
    return graph.op("Mul", ramp(graph, x), 1.0 / 6);
  }

  private static Port ramp(GraphWriter graph, Port x) {
    return graph.op("Relu6", graph.arithmetic().add(x, graph.like(x, 3)));
  }

  /** TensorFlow has this op, but TFLite does not. */
  static Port softsign(GraphWriter graph, Port x) {
    return graph.op("RealDiv", x, graph.op("AddV2", graph.op("Abs", x), 1));
  }

  /** TensorFlow's alpha is always 1. */
  static Port elu(GraphWriter graph, Port x, Port alpha) {
    Port unit = graph.op("Elu", x);
    return alpha.isConstant(value -> value.eq(1)) ? unit : scaledBelowZero(graph, unit, alpha);
  }

  /** TensorFlow's slope is a float32 attribute, which may lack the digits for float64. */
  static Port leakyRelu(GraphWriter graph, Port x, Port slope) {
    Tensor value = slope.constant();
    if (value == null || (float) value.item() != value.item()) {
      return scaledBelowZero(graph, x, slope);
    }
    return graph.typed("LeakyRelu", x).attr("alpha", (float) value.item()).output(x.dtype());
  }

  private static Port scaledBelowZero(GraphWriter graph, Port x, Port factor) {
    return graph.select(graph.test("Greater", x, graph.like(x, 0)), x, graph.op("Mul", x, factor));
  }
}
