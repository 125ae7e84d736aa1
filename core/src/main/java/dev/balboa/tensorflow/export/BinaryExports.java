package dev.balboa.tensorflow.export;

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
    add(BinaryOps.ADD, wrapping("AddV2"));
    add(BinaryOps.SUB, wrapping("Sub"));
    add(BinaryOps.MUL, wrapping("Mul"));
    add(BinaryOps.DIV, "RealDiv");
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
    add(MathOps.POLYGAMMA, MathNodes::polygamma);
    add(SpecialOps.ZETA, "Zeta");
    add(SpecialOps.GAMMA_INC, MathNodes.incompleteGamma("Igamma"));
    add(SpecialOps.GAMMA_INC_C, MathNodes.incompleteGamma("Igammac"));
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
    add(
        BinaryOps.WHERE_POSITIVE,
        (graph, a, b) -> {
          Port zero = graph.like(b, 0);
          return graph.select(graph.test("Greater", b, zero), a, zero);
        });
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

  /** Returns the form of an op whose bits are the same whether or not its operands have a sign. */
  private static Form wrapping(String name) {
    return (graph, a, b) -> graph.op(name, graph.widenSigned(a), graph.widenSigned(b));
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
