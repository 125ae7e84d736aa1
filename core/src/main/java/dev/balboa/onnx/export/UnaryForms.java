package dev.balboa.onnx.export;

import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT32;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.ActivationOps;
import dev.balboa.internal.ops.elementwise.BitOps;
import dev.balboa.internal.ops.elementwise.MathOps;
import dev.balboa.internal.ops.elementwise.Unary;
import dev.balboa.internal.ops.elementwise.UnaryOps;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/** The ONNX forms of the element-wise ops of one tensor. */
final class UnaryForms {
  private final FormTable table;

  private UnaryForms(FormTable table) {
    this.table = table;
  }

  static void addTo(FormTable table) {
    UnaryForms forms = new UnaryForms(table);
    forms.addNamesakes();
    forms.addSignsAndTests();
    forms.addFunctions();
    forms.addActivations();
  }

  private void addNamesakes() {
    add(UnaryOps.SQRT, "Sqrt");
    add(UnaryOps.EXP, "Exp");
    add(UnaryOps.LOG, "Log");
    add(UnaryOps.TANH, "Tanh");
    add(UnaryOps.SIGMOID, "Sigmoid");
    add(MathOps.RECIPROCAL, "Reciprocal");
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
    add(MathOps.ERF, "Erf");
    add(
        ActivationOps.SELU,
        (graph, x) ->
            x.dtype() == FLOAT32
                ? graph.op("Selu", x)
                : graph.calls(
                    in ->
                        where(in[0].gt(0), in[0], in[0].expm1().mul(1.6732632423543772))
                            .mul(1.0507009873554805),
                    x));
    add(ActivationOps.SOFTPLUS, "Softplus");
    add(ActivationOps.SOFTSIGN, "Softsign");
    add(ActivationOps.GELU, "Gelu");
    add(ActivationOps.MISH, "Mish");
    addRounding(MathOps.FLOOR, "Floor");
    addRounding(MathOps.CEIL, "Ceil");
    addRounding(MathOps.ROUND, "Round");
  }

  private void addSignsAndTests() {
    add(UnaryOps.NEG, (graph, x) -> graph.op("Neg", graph.widenSigned(x)));
    add(UnaryOps.ABS, "Abs");
    add(UnaryOps.SIGN, "Sign");
    add(BitOps.INVERT, "BitwiseNot");
    table.add(UnaryOps.LOGICAL_NOT, (graph, in) -> graph.test("Not", in));
    addCalls(
        BitOps.SIGN_BIT,
        x -> x.dtype().isFloating() ? x.lt(0).logicalOr(x.reciprocal().lt(0)) : x.lt(0));
    add(UnaryOps.IS_NAN, (graph, x) -> graph.test("IsNaN", floats(graph, x)));
    add(UnaryOps.IS_INF, (graph, x) -> graph.test("IsInf", floats(graph, x)));
    addCalls(UnaryOps.IS_FINITE, x -> x.isNan().logicalOr(x.isInf()).logicalNot());
  }

  private static Wire floats(NodeWriter graph, Wire x) {
    return x.dtype().isFloating() ? x : graph.cast(x, FLOAT32);
  }

  private void addFunctions() {
    add(MathOps.SQUARE, (graph, x) -> graph.op("Mul", graph.widenSigned(x), graph.widenSigned(x)));
    addCalls(MathOps.TRUNC, x -> x.dtype().isFloating() ? where(x.lt(0), x.ceil(), x.floor()) : x);
    addCalls(MathOps.CBRT, x -> x.abs().pow(1.0 / 3).mul(x.sign()));
    addCalls(MathOps.LOG2, x -> x.log().div(Math.log(2)));
    addCalls(MathOps.LOG10, x -> x.log().div(Math.log(10)));
    // Both of these cancel the rounding of a number near 1 against itself.
    addCalls(
        MathOps.EXPM1,
        x -> {
          Tensor u = x.exp();
          return where(u.eq(1), x, where(x.abs().lt(1), u.sub(1).mul(x.div(u.log())), u.sub(1)));
        });
    addCalls(
        MathOps.LOG1P,
        x -> {
          Tensor u = x.add(1);
          return where(u.eq(1), x, where(x.abs().lt(0.5), u.log().mul(x.div(u.sub(1))), u.log()));
        });
  }

  private void addActivations() {
    add(
        UnaryOps.RELU,
        (graph, x) ->
            x.dtype().isFloating() ? graph.op("Relu", x) : graph.op("Max", x, graph.like(x, 0)));
    add(ActivationOps.RELU6, (graph, x) -> graph.op("Clip", x, graph.like(x, 0), graph.like(x, 6)));
    add(ActivationOps.GELU_TANH, (graph, x) -> graph.op("Gelu", Map.of("approximate", "tanh"), x));
    addCalls(ActivationOps.SILU, x -> x.mul(x.sigmoid()));
    add(ActivationOps.HARD_SWISH, "HardSwish");
    // An attribute is a float32, which lacks the digits of a sixth for float64.
    add(
        ActivationOps.HARD_SIGMOID,
        (graph, x) ->
            x.dtype() == FLOAT32
                ? graph.op("HardSigmoid", Map.of("alpha", 1f / 6, "beta", 0.5f), x)
                : graph.calls(in -> in[0].add(3).clip(0, 6).div(6), x));
  }

  private void addRounding(Unary op, String name) {
    add(op, (graph, x) -> x.dtype().isFloating() ? graph.op(name, x) : x);
  }

  private void addCalls(Unary op, UnaryOperator<Tensor> form) {
    add(op, (graph, x) -> graph.calls(in -> form.apply(in[0]), x));
  }

  private void add(Unary op, String name) {
    add(op, (graph, x) -> graph.op(name, x));
  }

  private void add(Unary op, BiFunction<NodeWriter, Wire, Wire> form) {
    table.add(op, (graph, in) -> form.apply(graph, graph.widen(in[0])));
  }
}
