package dev.balboa.tensorflow.export;

import dev.balboa.DType;
import dev.balboa.internal.ops.elementwise.ActivationOps;
import dev.balboa.internal.ops.elementwise.BitOps;
import dev.balboa.internal.ops.elementwise.MathOps;
import dev.balboa.internal.ops.elementwise.Unary;
import dev.balboa.internal.ops.elementwise.UnaryOps;

/** The TensorFlow forms of the element-wise ops of one tensor. */
final class UnaryExports {
  /** Writes an op's nodes. Its input is widened to a type that TensorFlow has kernels for. */
  @FunctionalInterface
  private interface Form {
    Port write(GraphWriter graph, Port x);
  }

  private final ExportTable table;

  private UnaryExports(ExportTable table) {
    this.table = table;
  }

  static void addTo(ExportTable table) {
    UnaryExports exports = new UnaryExports(table);
    exports.addSigns();
    exports.addPowersAndLogarithms();
    exports.addTrigonometry();
    exports.addSpecialFunctions();
    exports.addActivations();
    exports.addRounding();
    exports.addTests();
  }

  private void addSigns() {
    add(UnaryOps.NEG, (graph, x) -> graph.op("Neg", graph.widenSigned(x)));
    add(UnaryOps.ABS, (graph, x) -> x.dtype().isUnsigned() ? x : graph.op("Abs", x));
    add(
        UnaryOps.SIGN,
        (graph, x) -> x.dtype().isUnsigned() ? graph.cast(x, DType.BOOL) : graph.op("Sign", x));
    add(BitOps.SIGN_BIT, BitNodes::signBit);
    add(BitOps.INVERT, "Invert");
    table.addPointwise(
        UnaryOps.LOGICAL_NOT, (_, graph, inputs, _) -> graph.logical("LogicalNot", inputs));
  }

  private void addPowersAndLogarithms() {
    add(MathOps.SQUARE, (graph, x) -> graph.op("Square", graph.widenSigned(x)));
    add(UnaryOps.SQRT, "Sqrt");
    add(UnaryOps.EXP, "Exp");
    add(UnaryOps.LOG, (graph, x) -> graph.arithmetic().log(x));
    add(MathOps.RECIPROCAL, (graph, x) -> graph.arithmetic().reciprocal(x));
    add(MathOps.EXPM1, "Expm1");
    add(MathOps.LOG1P, "Log1p");
    add(MathOps.CBRT, MathNodes::cbrt);
    add(MathOps.LOG2, (graph, x) -> MathNodes.logarithm(graph, x, 2));
    add(MathOps.LOG10, (graph, x) -> MathNodes.logarithm(graph, x, 10));
  }

  private void addTrigonometry() {
    add(MathOps.SIN, "Sin");
    add(MathOps.COS, "Cos");
    add(MathOps.TAN, "Tan");
    add(MathOps.ASIN, "Asin");
    add(MathOps.ACOS, "Acos");
    add(MathOps.ATAN, "Atan");
    add(MathOps.SINH, "Sinh");
    add(MathOps.COSH, "Cosh");
    add(MathOps.ASINH, "Asinh");
    add(MathOps.ACOSH, "Acosh");
    add(MathOps.ATANH, "Atanh");
  }

  private void addSpecialFunctions() {
    add(MathOps.ERF, "Erf");
    add(MathOps.ERFC, "Erfc");
    add(MathOps.LGAMMA, "Lgamma");
    add(MathOps.ERFINV, "Erfinv");
    add(MathOps.DIGAMMA, "Digamma");
  }

  private void addActivations() {
    add(UnaryOps.TANH, "Tanh");
    add(UnaryOps.SIGMOID, "Sigmoid");
    add(UnaryOps.RELU, (graph, x) -> x.dtype().isUnsigned() ? x : graph.op("Relu", x));
    add(ActivationOps.RELU6, "Relu6");
    add(ActivationOps.SELU, "Selu");
    add(ActivationOps.SOFTPLUS, "Softplus");
    add(ActivationOps.SOFTSIGN, ActivationNodes::softsign);
    add(ActivationOps.GELU, ActivationNodes::gelu);
    add(ActivationOps.GELU_TANH, ActivationNodes::geluTanh);
    add(ActivationOps.SILU, ActivationNodes::silu);
    add(ActivationOps.MISH, ActivationNodes::mish);
    add(ActivationOps.HARD_SWISH, ActivationNodes::hardSwish);
    add(ActivationOps.HARD_SIGMOID, ActivationNodes::hardSigmoid);
  }

  private void addRounding() {
    addRounding(MathOps.FLOOR, (graph, x) -> graph.op("Floor", x));
    addRounding(MathOps.CEIL, (graph, x) -> graph.op("Ceil", x));
    addRounding(MathOps.ROUND, (graph, x) -> graph.op("Round", x));
    addRounding(
        MathOps.TRUNC,
        (graph, x) ->
            graph.select(
                graph.test("Less", x, graph.like(x, 0)),
                graph.op("Ceil", x),
                graph.op("Floor", x)));
  }

  /** Integers are whole already, and TensorFlow's ops do not take them. */
  private void addRounding(Unary op, Form form) {
    add(op, (graph, x) -> x.dtype().isFloating() ? form.write(graph, x) : x);
  }

  private void addTests() {
    add(UnaryOps.IS_NAN, (graph, x) -> graph.test("NotEqual", x, x));
    add(
        UnaryOps.IS_INF,
        (graph, x) ->
            x.dtype().isFloating() ? graph.test("IsInf", x) : graph.test("NotEqual", x, x));
    add(
        UnaryOps.IS_FINITE,
        (graph, x) ->
            x.dtype().isFloating() ? graph.test("IsFinite", x) : graph.test("Equal", x, x));
  }

  private void add(Unary op, String name) {
    add(op, (graph, x) -> graph.op(name, x));
  }

  private void add(Unary op, Form form) {
    table.addPointwise(op, (_, graph, inputs, _) -> form.write(graph, graph.widen(inputs[0])));
  }
}
