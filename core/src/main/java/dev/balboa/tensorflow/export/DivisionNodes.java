package dev.balboa.tensorflow.export;

import dev.balboa.DType;
import java.util.List;

/** Floor division and remainders as NumPy has them, in TensorFlow's ops. */
final class DivisionNodes {
  private DivisionNodes() {}

  /** TensorFlow's own floors the rounded quotient of floats, and so gives 10 for 1 and 0.1. */
  static Port quotient(GraphWriter graph, Port a, Port b) {
    if (!a.dtype().isFloating()) {
      return unlessByZero(graph, b, graph.op("FloorDiv", a, notZero(graph, b)), graph.like(a, 0));
    }
    Port multiple = graph.arithmetic().sub(a, graph.op("FloorMod", a, b));
    Port quotient = graph.op("Round", graph.op("RealDiv", multiple, b));
    return unlessByZero(graph, b, quotient, graph.op("RealDiv", a, b));
  }

  private static Port unlessByZero(GraphWriter graph, Port divisor, Port usual, Port byZero) {
    return isNeverZero(divisor) ? usual : graph.select(isZero(graph, divisor), byZero, usual);
  }

  static Port remainder(GraphWriter graph, Port a, Port b) {
    return graph.op("FloorMod", a, notZero(graph, b));
  }

  static Port truncatedRemainder(GraphWriter graph, Port a, Port b) {
    return graph.op(a.dtype() == DType.UINT64 ? "FloorMod" : "Mod", a, notZero(graph, b));
  }

  /**
   * An integer over 0 gives 0 here, as the size of an empty axis needs, and fails in TensorFlow.
   */
  private static Port notZero(GraphWriter graph, Port divisor) {
    return divisor.dtype().isFloating() || isNeverZero(divisor)
        ? divisor
        : graph.select(isZero(graph, divisor), graph.like(divisor, 1), divisor);
  }

  private static boolean isNeverZero(Port divisor) {
    return divisor.isConstant(value -> value.ne(0));
  }

  private static Port isZero(GraphWriter graph, Port x) {
    return graph
        .site()
        .once(List.of("isZero", x.name()), () -> graph.test("Equal", x, graph.like(x, 0)));
  }
}
