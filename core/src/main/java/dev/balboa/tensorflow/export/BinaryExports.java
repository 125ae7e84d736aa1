package dev.balboa.tensorflow.export;

import dev.balboa.Shape;
import dev.balboa.internal.ops.elementwise.ActivationOps;
import dev.balboa.internal.ops.elementwise.Binary;
import dev.balboa.internal.ops.elementwise.BinaryOps;
import dev.balboa.internal.ops.elementwise.BitOps;
import dev.balboa.internal.ops.elementwise.ChainRule;
import dev.balboa.internal.ops.elementwise.Comparisons;
import dev.balboa.internal.ops.elementwise.MathOps;
import dev.balboa.internal.ops.elementwise.SpecialOps;

/** The TensorFlow forms of the element-wise ops of two tensors. */
final class BinaryExports {
  /** Writes an op's nodes. Its inputs are widened to a type that TensorFlow has kernels for. */
  @FunctionalInterface
  interface Form {
    Port write(GraphWriter graph, Port a, Port b);
  }

  private static final String[] LAYERS = {
    "MatMul",
    "BatchMatMulV2",
    "Conv2D",
    "Conv3D",
    "DepthwiseConv2dNative",
    "Conv2DBackpropInput",
    "Conv3DBackpropInputV2"
  };

  private static final int MOST_BIASED_AXES = 5;

  private final ExportTable table;

  private BinaryExports(ExportTable table) {
    this.table = table;
  }

  static void addTo(ExportTable table) {
    BinaryExports exports = new BinaryExports(table);
    exports.addArithmetic();
    exports.addFunctions();
    exports.addComparisons();
    exports.addBitOps();
    exports.addGradientOps();
  }

  private void addArithmetic() {
    add(BinaryOps.ADD, wrapping(BinaryExports::sum));
    add(BinaryOps.SUB, wrapping((graph, a, b) -> graph.arithmetic().sub(a, b)));
    add(BinaryOps.MUL, wrapping((graph, a, b) -> graph.arithmetic().mul(a, b)));
    add(BinaryOps.DIV, (graph, a, b) -> graph.arithmetic().div(a, b));
    add(BinaryOps.MAXIMUM, "Maximum");
    add(BinaryOps.MINIMUM, "Minimum");
    add(BinaryOps.FLOOR_DIVIDE, DivisionNodes::quotient);
    add(BinaryOps.REMAINDER, DivisionNodes::remainder);
    add(BinaryOps.FMOD, DivisionNodes::truncatedRemainder);
  }

  private void addFunctions() {
    add(MathOps.POW, MathNodes::pow);
    add(MathOps.ATAN2, "Atan2");
    add(MathOps.HYPOT, MathNodes::hypot);
    add(MathOps.LOG_ADD_EXP, MathNodes::logAddExp);
    add(MathOps.POLYGAMMA, "Polygamma");
    add(SpecialOps.ZETA, "Zeta");
    add(SpecialOps.GAMMA_INC, "Igamma");
    add(SpecialOps.GAMMA_INC_C, "Igammac");
    add(ActivationOps.ELU, ActivationNodes::elu);
    add(ActivationOps.LEAKY_RELU, ActivationNodes::leakyRelu);
  }

  private void addComparisons() {
    add(Comparisons.EQ, test("Equal"));
    add(Comparisons.NE, test("NotEqual"));
    add(Comparisons.LT, test("Less"));
    add(Comparisons.LE, test("LessEqual"));
    add(Comparisons.GT, test("Greater"));
    add(Comparisons.GE, test("GreaterEqual"));
    table.addPointwise(
        Comparisons.LOGICAL_AND, (_, graph, inputs, _) -> graph.logical("LogicalAnd", inputs));
    table.addPointwise(
        Comparisons.LOGICAL_OR, (_, graph, inputs, _) -> graph.logical("LogicalOr", inputs));
    table.addPointwise(
        Comparisons.LOGICAL_XOR, (_, graph, inputs, _) -> graph.test("NotEqual", inputs));
  }

  private void addBitOps() {
    add(BitOps.AND, "BitwiseAnd");
    add(BitOps.OR, "BitwiseOr");
    add(BitOps.XOR, "BitwiseXor");
    add(BitOps.LEFT_SHIFT, BitNodes::leftShift);
    add(BitOps.RIGHT_SHIFT, BitNodes::rightShift);
    add(BitOps.COPY_SIGN, BitNodes::copySign);
  }

  private void addGradientOps() {
    add(BinaryOps.WHERE_POSITIVE, "ReluGrad");
    add(ChainRule.TIMES, (graph, gradient, slope) -> graph.op("MulNoNan", slope, gradient));
    add(ChainRule.OVER, "Xdivy");
    add(
        ChainRule.PRODUCT,
        (graph, a, b) ->
            graph.select(graph.test("Equal", a, graph.like(a, 0)), a, graph.op("MulNoNan", a, b)));
    add(
        ChainRule.IF_USED,
        (graph, gradient, use) ->
            graph.select(graph.test("Equal", use, graph.like(use, 0)), use, gradient));
  }

  /** A vector that is added to a product or a convolution is its bias, which runtimes fuse. */
  private static Port sum(GraphWriter graph, Port a, Port b) {
    if (isBiasOf(b, a)) {
      return graph.op("BiasAdd", a, b);
    }
    return isBiasOf(a, b) ? graph.op("BiasAdd", b, a) : graph.arithmetic().add(a, b);
  }

  private static boolean isBiasOf(Port vector, Port x) {
    Port layer = x.isFrom("Squeeze", "Slice", "BatchToSpaceND") ? x.input(0) : x;
    return layer.isFrom(LAYERS)
        && x.dtype().isFloating()
        && x.rank() >= 2
        && x.rank() <= MOST_BIASED_AXES
        && x.shape().size(-1) > 0
        && vector.shape().equals(Shape.vector(x.shape().size(-1)));
  }

  /** Returns the form of an op whose bits are the same whether or not its operands have a sign. */
  private static Form wrapping(Form signed) {
    return (graph, a, b) -> signed.write(graph, graph.widenSigned(a), graph.widenSigned(b));
  }

  private static Form test(String name) {
    return (graph, a, b) -> graph.test(name, a, b);
  }

  private void add(Binary op, String name) {
    add(op, (graph, a, b) -> graph.op(name, a, b));
  }

  private void add(Binary op, Form form) {
    table.addPointwise(
        op,
        (_, graph, inputs, _) -> form.write(graph, graph.widen(inputs[0]), graph.widen(inputs[1])));
  }
}
