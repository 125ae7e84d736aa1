package dev.balboa.tensorflow.export;

import static dev.balboa.DType.FLOAT64;

import dev.balboa.DType;

/** The TensorFlow forms of the functions that it lacks, or has with other values than ours. */
final class MathNodes {
  /** Below this, two terms of its series give erfinv to the last digit. */
  private static final double SMALL_FOR_ERFINV = 1e-4;

  /** From here on, TensorFlow's 2,000 terms do not give the incomplete gamma near its middle. */
  private static final double LARGEST_GAMMA_PARAMETER = 5e4;

  private MathNodes() {}

  /** TensorFlow adds 1 to the operand first, which loses the digits of a small one. */
  static Port erfinv(GraphWriter graph, Port operand) {
    Port x = graph.cast(operand, FLOAT64);
    Port cubic = graph.op("Mul", graph.op("Square", x), graph.like(x, Math.PI / 12));
    Port linear = graph.op("Mul", x, graph.like(x, Math.sqrt(Math.PI) / 2));
    return graph.select(
        graph.test("Less", graph.op("Abs", x), graph.like(x, SMALL_FOR_ERFINV)),
        graph.op("Mul", linear, graph.op("AddV2", cubic, graph.like(x, 1))),
        graph.op("Erfinv", x));
  }

  /** TensorFlow's is NaN at 0, where the limit is infinite. */
  static Port digamma(GraphWriter graph, Port x) {
    return graph.select(
        graph.test("Equal", x, graph.like(x, 0)),
        graph.op("RealDiv", graph.like(x, -1), x),
        graph.op("Digamma", x));
  }

  /** At a pole, TensorFlow's is NaN for an even order. */
  static Port polygamma(GraphWriter graph, Port order, Port x) {
    Port isPole =
        graph.logical(
            "LogicalAnd",
            graph.test("LessEqual", x, graph.like(x, 0)),
            graph.test("Equal", x, graph.op("Floor", x)));
    Port sign = graph.op("Pow", graph.like(x, -1), order);
    return graph.select(
        isPole,
        graph.op("Mul", sign, graph.like(x, Double.NEGATIVE_INFINITY)),
        graph.op("Polygamma", order, x));
  }

  /** Returns the form of Igamma or Igammac, whose float32 kernels cancel for a large parameter. */
  static BinaryExports.Form incompleteGamma(String op) {
    return (graph, parameter, position) -> {
      Port a = graph.cast(parameter, FLOAT64);
      Port x = graph.cast(position, FLOAT64);
      Port gap = graph.op("Abs", graph.op("Sub", graph.op("RealDiv", x, a), graph.like(a, 1)));
      Port isUnsound =
          graph.logical(
              "LogicalAnd",
              graph.test("Greater", a, graph.like(a, LARGEST_GAMMA_PARAMETER)),
              graph.test("Less", gap, graph.like(a, 0.02)));
      return graph
          .check()
          .all(
              graph.logical("LogicalNot", isUnsound),
              "TensorFlow cannot compute it within 2% of a parameter above 50,000",
              graph.op(op, a, x));
    };
  }

  /**
   * TensorFlow has no power of uint64, and refuses an exponent that reads as negative. Powers
   * modulo 2^64 repeat every 2^62, so such an exponent gives up its top bit for the next.
   */
  static Port pow(GraphWriter graph, Port base, Port exponent) {
    Port signed = graph.widenSigned(exponent);
    if (exponent.dtype() == DType.UINT64) {
      Port lower = graph.op("BitwiseAnd", signed, graph.integer(Long.MAX_VALUE));
      signed =
          graph.select(
              graph.test("Equal", signed, lower),
              signed,
              graph.op("BitwiseOr", lower, graph.integer(1L << 62)));
    }
    return graph.op("Pow", graph.widenSigned(base), signed);
  }

  static Port logAddExp(GraphWriter graph, Port a, Port b) {
    Port gap = graph.op("Neg", graph.op("Abs", graph.op("Sub", a, b)));
    Port safe = graph.select(graph.test("Equal", a, b), graph.like(a, 0), gap);
    return graph.op("AddV2", graph.op("Maximum", a, b), graph.op("Log1p", graph.op("Exp", safe)));
  }

  /** Scales by the longer side, so that no square overflows. */
  static Port hypot(GraphWriter graph, Port a, Port b) {
    Port first = graph.op("Abs", a);
    Port second = graph.op("Abs", b);
    Port longer = graph.op("Maximum", first, second);
    Port ratio = graph.op("DivNoNan", graph.op("Minimum", first, second), longer);
    Port length =
        graph.op(
            "Mul",
            longer,
            graph.op("Sqrt", graph.op("AddV2", graph.op("Square", ratio), graph.like(a, 1))));
    Port infinite = graph.logical("LogicalOr", graph.test("IsInf", a), graph.test("IsInf", b));
    return graph.select(infinite, graph.like(a, Double.POSITIVE_INFINITY), length);
  }

  /** In float64, so that a float32 power of the base still gives a whole number. */
  static Port logarithm(GraphWriter graph, Port x, double base) {
    Port wide = graph.cast(x, FLOAT64);
    return graph.op("RealDiv", graph.op("Log", wide), graph.like(wide, Math.log(base)));
  }

  /** TensorFlow has no cube root, and its power is NaN for a negative base. */
  static Port cbrt(GraphWriter graph, Port x) {
    Port magnitude = graph.op("Pow", graph.op("Abs", x), graph.like(x, 1.0 / 3));
    return graph.op("Mul", graph.op("Sign", x), magnitude);
  }
}
