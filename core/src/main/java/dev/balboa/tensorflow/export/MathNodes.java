package dev.balboa.tensorflow.export;

import dev.balboa.DType;

/** The TensorFlow forms of the functions that it lacks. */
final class MathNodes {

  private MathNodes() {}

  /**
   * TensorFlow has no power of uint64, and refuses an exponent that reads as negative. Powers
   * modulo 2^64 repeat every 2^62, so such an exponent gives up its top bit for the next.
   */
  static Port pow(GraphWriter graph, Port base, Port exponent) {
    Port signed = graph.widenSigned(exponent);
    if (exponent.dtype() == DType.UINT64) {
      Port lower = graph.op("BitwiseAnd", signed, graph.int64(Long.MAX_VALUE));
      signed =
          graph.select(
              graph.test("Equal", signed, lower),
              signed,
              graph.op("BitwiseOr", lower, graph.int64(1L << 62)));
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
    return graph.op(
        "Mul",
        longer,
        graph.op("Sqrt", graph.op("AddV2", graph.op("Square", ratio), graph.like(a, 1))));
  }

  static Port logarithm(GraphWriter graph, Port x, double base) {
    return graph.arithmetic().div(graph.arithmetic().log(x), graph.like(x, Math.log(base)));
  }

  /** TensorFlow has no cube root, and its power is NaN for a negative base. */
  static Port cbrt(GraphWriter graph, Port x) {
    Port magnitude = graph.op("Pow", graph.op("Abs", x), graph.like(x, 1.0 / 3));
    return graph.op("Mul", graph.op("Sign", x), magnitude);
  }
}
