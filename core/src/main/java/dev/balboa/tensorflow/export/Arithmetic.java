package dev.balboa.tensorflow.export;

import dev.balboa.Balboa;
import dev.balboa.Tensor;

/**
 * Writes the arithmetic that Grappler, TensorFlow's optimiser, would rewrite into something that
 * rounds otherwise. An {@code Identity} that it may not remove stands wherever one of its patterns
 * would match. It costs no time, and converters drop it.
 *
 * <p>The patterns are those of its {@code constant_folding.cc} and {@code arithmetic_optimizer.cc}.
 */
record Arithmetic(GraphWriter graph) {
  /** The ops that it may take out from between two others, by folding them or as doing nothing. */
  private static final String[] REMOVABLE = {
    "Neg",
    "StopGradient",
    "EnsureShape",
    "Reshape",
    "ExpandDims",
    "Squeeze",
    "Transpose",
    "Slice",
    "StridedSlice",
    "Split",
    "ReverseV2",
    "Tile",
    "BroadcastTo",
    "Pad",
    "PadV2"
  };

  /** It regroups sums, so that {@code (1 - p) + 1e-8} loses its small term. */
  Port add(Port a, Port b) {
    return sum("AddV2", a, b);
  }

  /** It also turns {@code exp(x) - 1} into {@code expm1(x)}. */
  Port sub(Port a, Port b) {
    return sum("Sub", b.constant() != null ? apartFrom(a, "Exp") : a, b);
  }

  private Port sum(String op, Port a, Port b) {
    // It takes a common factor or divisor out of two terms.
    Port first = source(b).isFrom("Mul", "RealDiv") ? apartFrom(a, "Mul", "RealDiv") : a;
    return graph.op(op, term(first, b), term(b, first));
  }

  private Port term(Port x, Port other) {
    boolean mayJoinBias = other.constant() != null || other.rank() < 2;
    return mayJoinBias ? apartFrom(x, "AddV2", "Sub", "BiasAdd") : apartFrom(x, "AddV2", "Sub");
  }

  /** It regroups products, so that one may overflow or underflow on the way. */
  Port mul(Port a, Port b) {
    return graph.op("Mul", factor(a), factor(b));
  }

  /** It multiplies by the reciprocal of a constant or of a root, so that 41 / 41 is below 1. */
  Port div(Port a, Port b) {
    boolean isExact = b.isConstant(Arithmetic::isPowerOfTwo);
    return graph.op("RealDiv", factor(a), isExact ? b : barrier(b));
  }

  private Port factor(Port x) {
    return apartFrom(x, "Mul", "RealDiv");
  }

  private static Tensor isPowerOfTwo(Tensor x) {
    Tensor magnitude = x.abs();
    return Balboa.pow(2, magnitude.log2().round().clip(-100, 100)).eq(magnitude);
  }

  /** It turns these into {@code log1p} and {@code logSoftmax}, which differ near 0. */
  Port log(Port x) {
    return graph.op("Log", apartFrom(x, "AddV2", "Sub", "Softmax"));
  }

  /** It drops two in a row, though they round. */
  Port reciprocal(Port x) {
    return graph.op("Reciprocal", apartFrom(x, "Reciprocal", "RealDiv"));
  }

  /** Returns the input for an arg max, from which it would drop a function that can make ties. */
  Port withItsTies(Port x) {
    Port source = source(x);
    return x.dtype().isFloating() && source.origin().inputs.size() == 1 ? barrier(x) : x;
  }

  /** Integers wrap alike in any order. */
  private Port apartFrom(Port x, String... ops) {
    Port source = source(x);
    return x.dtype().isFloating() && (source.isFrom(ops) || doesNothing(source)) ? barrier(x) : x;
  }

  private static Port source(Port x) {
    Port source = x;
    while (source.isFrom(REMOVABLE)) {
      source = source.input(source.isFrom("Split") ? 1 : 0);
    }
    return source;
  }

  /** It drops a factor of 1 and a term of 0, which lays bare whatever is behind them. */
  private static boolean doesNothing(Port x) {
    if (!x.isFrom("Mul", "RealDiv", "AddV2", "Sub")) {
      return false;
    }
    int neutral = x.isFrom("Mul", "RealDiv") ? 1 : 0;
    return x.origin().inputs.stream().anyMatch(input -> input.isConstant(v -> v.eq(neutral)));
  }

  /** Hides a port's origin from the optimiser. */
  Port barrier(Port x) {
    return graph
        .typed("Identity", x)
        .attr("_grappler_do_not_remove", true)
        .output(x.dtype())
        .withShape(x.shape());
  }
}
