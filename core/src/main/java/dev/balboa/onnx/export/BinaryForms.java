package dev.balboa.onnx.export;

import static dev.balboa.Balboa.sub;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;
import static dev.balboa.DType.UINT64;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.ActivationOps;
import dev.balboa.internal.ops.elementwise.Binary;
import dev.balboa.internal.ops.elementwise.BinaryOps;
import dev.balboa.internal.ops.elementwise.BitOps;
import dev.balboa.internal.ops.elementwise.Cast;
import dev.balboa.internal.ops.elementwise.ChainRule;
import dev.balboa.internal.ops.elementwise.Comparisons;
import dev.balboa.internal.ops.elementwise.MathOps;
import dev.balboa.internal.ops.elementwise.ScaledDistance;
import dev.balboa.internal.ops.elementwise.Where;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/** The ONNX forms of the element-wise ops of several tensors, and of casts. */
final class BinaryForms {
  @FunctionalInterface
  private interface Form {
    Wire write(NodeWriter graph, Wire a, Wire b);
  }

  private final FormTable table;

  private BinaryForms(FormTable table) {
    this.table = table;
  }

  static void addTo(FormTable table) {
    BinaryForms forms = new BinaryForms(table);
    forms.addArithmetic();
    forms.addFunctions();
    forms.addTestsAndBits();
    forms.addGradientOps();
    table.add(Where.class, (_, graph, in, _) -> graph.where(in[0], in[1], in[2]));
    // Through a wider integer, so that a float past a narrow type wraps as it does here.
    table.add(
        Cast.class,
        (_, graph, in, result) ->
            in[0].dtype().isFloating()
                    && result.dtype().isInteger()
                    && result.dtype() != UINT64
                    && result.dtype() != INT32
                ? graph.cast(in[0], INT64)
                : in[0]);
  }

  private void addArithmetic() {
    add(BinaryOps.ADD, BinaryForms::sum);
    add(BinaryOps.SUB, wrapping("Sub"));
    add(BinaryOps.MUL, wrapping("Mul"));
    add(BinaryOps.DIV, (graph, a, b) -> graph.op("Div", a, b));
    add(BinaryOps.MAXIMUM, (graph, a, b) -> graph.op("Max", a, b));
    add(BinaryOps.MINIMUM, (graph, a, b) -> graph.op("Min", a, b));
    add(
        BinaryOps.FMOD,
        (graph, a, b) ->
            a.dtype().isFloating()
                ? graph.op("Mod", Map.of("fmod", 1L), a, b)
                : truncatedRemainder(graph, a, notZero(graph, b)));
    add(
        BinaryOps.REMAINDER,
        (graph, a, b) ->
            a.dtype().isFloating()
                ? graph.calls(x -> remainder(x[0], x[1]), a, b)
                : graph.op("Mod", a, notZero(graph, b)));
    add(BinaryOps.FLOOR_DIVIDE, BinaryForms::flooredQuotient);
  }

  /** A constant for each channel is the bias of the convolution before it. */
  private static Wire sum(NodeWriter graph, Wire a, Wire b) {
    Tensor bias = b.constant();
    if (a.op().startsWith("Conv")
        && a.inputs().size() == 2
        && bias != null
        && bias.rank() == a.rank()
        && bias.size(1) == a.shape().size(1)
        && bias.size(1) == bias.shape().numElements()) {
      return graph.op(
          a.op(),
          a.attributes(),
          a.inputs().get(0),
          a.inputs().get(1),
          graph.constant(bias.flatten()));
    }
    return wrapping("Add").write(graph, a, b);
  }

  private static Form wrapping(String op) {
    return (graph, a, b) -> graph.op(op, graph.widenSigned(a), graph.widenSigned(b));
  }

  /** An integer over 0 gives 0 here, and stops a runtime. */
  private static Wire notZero(NodeWriter graph, Wire divisor) {
    return divisor.isAlways(x -> x.ne(0))
        ? divisor
        : graph.calls(x -> where(x[0].eq(0), 1, x[0]), divisor);
  }

  /** Runtimes take {@code fmod} of integers through doubles. */
  private static Wire truncatedRemainder(NodeWriter graph, Wire a, Wire b) {
    return a.dtype() == UINT64
        ? graph.op("Mod", a, b)
        : graph.op("Sub", a, graph.op("Mul", graph.op("Div", a, b), b));
  }

  private static Tensor remainder(Tensor a, Tensor b) {
    Tensor rest = a.fmod(b);
    return where(rest.ne(0).logicalAnd(rest.lt(0).logicalXor(b.lt(0))), rest.add(b), rest);
  }

  private static Wire flooredQuotient(NodeWriter graph, Wire a, Wire b) {
    if (a.dtype().isFloating()) {
      return graph.calls(
          x -> where(x[1].eq(0), x[0].div(x[1]), x[0].sub(x[0].remainder(x[1])).div(x[1]).round()),
          a,
          b);
    }
    Wire divisor = notZero(graph, b);
    Wire quotient =
        graph.op(
            "Div",
            a.dtype() == UINT64 ? a : graph.op("Sub", a, graph.op("Mod", a, divisor)),
            divisor);
    return b.isAlways(x -> x.ne(0))
        ? quotient
        : graph.where(graph.test("Equal", b, graph.like(b, 0)), b, quotient);
  }

  private void addFunctions() {
    add(MathOps.POW, wrapping("Pow"));
    addCalls(MathOps.ATAN2, BinaryForms::angle);
    addCalls(
        MathOps.HYPOT,
        (a, b) -> {
          Tensor longer = a.abs().maximum(b.abs());
          Tensor length =
              a.abs()
                  .minimum(b.abs())
                  .div(where(longer.eq(0), 1, longer))
                  .square()
                  .add(1)
                  .sqrt()
                  .mul(longer);
          return where(a.isInf().logicalOr(b.isInf()), Double.POSITIVE_INFINITY, length);
        });
    addCalls(
        MathOps.LOG_ADD_EXP,
        (a, b) -> a.maximum(b).add(where(a.eq(b), 0, a.sub(b).abs().neg()).exp().log1p()));
    addCalls(BitOps.COPY_SIGN, (a, b) -> a.abs().mul(sub(1, b.signBit().cast(a.dtype()).mul(2))));
    addSloped(ActivationOps.ELU, "Elu", Tensor::expm1);
    addSloped(ActivationOps.LEAKY_RELU, "LeakyRelu", x -> x);
  }

  private static Tensor angle(Tensor y, Tensor x) {
    Tensor steepness = where(y.abs().eq(x.abs()), y.abs().sign(), y.abs().div(x.abs())).atan();
    return where(x.signBit(), sub(Math.PI, steepness), steepness).copySign(y);
  }

  /** ONNX's slope is a float32 attribute. */
  private void addSloped(Binary op, String name, UnaryOperator<Tensor> belowZero) {
    add(
        op,
        (graph, x, alpha) -> {
          Tensor slope = alpha.constant();
          return slope != null && x.dtype() == FLOAT32
              ? graph.op(name, Map.of("alpha", (float) slope.item()), x)
              : graph.calls(
                  in -> where(in[0].gt(0), in[0], belowZero.apply(in[0]).mul(in[1])), x, alpha);
        });
  }

  private void addTestsAndBits() {
    add(Comparisons.EQ, (graph, a, b) -> graph.test("Equal", a, b));
    add(Comparisons.NE, (graph, a, b) -> graph.test("Not", graph.test("Equal", a, b)));
    add(Comparisons.LT, (graph, a, b) -> graph.test("Less", a, b));
    add(Comparisons.LE, (graph, a, b) -> graph.test("LessOrEqual", a, b));
    add(Comparisons.GT, (graph, a, b) -> graph.test("Greater", a, b));
    add(Comparisons.GE, (graph, a, b) -> graph.test("GreaterOrEqual", a, b));
    table.add(Comparisons.LOGICAL_AND, (graph, in) -> graph.test("And", in));
    table.add(Comparisons.LOGICAL_OR, (graph, in) -> graph.test("Or", in));
    table.add(Comparisons.LOGICAL_XOR, (graph, in) -> graph.test("Xor", in));
    add(BitOps.AND, wrapping("BitwiseAnd"));
    add(BitOps.OR, wrapping("BitwiseOr"));
    add(BitOps.XOR, wrapping("BitwiseXor"));
    add(BitOps.LEFT_SHIFT, (graph, a, b) -> shifted(graph, "LEFT", a, b));
    add(
        BitOps.RIGHT_SHIFT,
        (graph, a, b) -> {
          // Complementing a negative number before and after brings ones in from the left.
          Wire signs = graph.calls(x -> x[0].lt(0).cast(INT64).neg(), a);
          return graph.op(
              "BitwiseXor",
              shifted(graph, "RIGHT", graph.op("BitwiseXor", graph.cast(a, INT64), signs), b),
              signs);
        });
  }

  /** ONNX shifts only unsigned numbers, and leaves a count past their width undefined. */
  private static Wire shifted(NodeWriter graph, String direction, Wire a, Wire b) {
    Wire count = graph.cast(b, UINT64);
    Wire bits =
        graph.cast(
            graph.op("BitShift", Map.of("direction", direction), graph.cast(a, UINT64), count),
            INT64);
    return graph.where(
        graph.test("Less", count, graph.like(count, Long.SIZE)), bits, graph.like(bits, 0));
  }

  private void addGradientOps() {
    addCalls(BinaryOps.WHERE_POSITIVE, (gradient, x) -> where(x.gt(0), gradient, 0));
    addCalls(ChainRule.TIMES, (gradient, slope) -> where(gradient.eq(0), 0, gradient.mul(slope)));
    addCalls(
        ChainRule.OVER, (gradient, divisor) -> where(gradient.eq(0), 0, gradient.div(divisor)));
    addCalls(ChainRule.PRODUCT, (a, b) -> where(a.eq(0).logicalOr(b.eq(0)), 0, a.mul(b)));
    addCalls(ChainRule.IF_USED, (gradient, use) -> where(use.eq(0), 0, gradient));
    table.add(
        ScaledDistance.class,
        (_, graph, in, _) ->
            graph.calls(x -> where(x[1].eq(0), 0, x[2].cast(FLOAT64).sub(x[0]).mul(x[1])), in));
  }

  private void addCalls(Binary op, BinaryOperator<Tensor> form) {
    add(op, (graph, a, b) -> graph.calls(x -> form.apply(x[0], x[1]), a, b));
  }

  private void add(Binary op, Form form) {
    table.add(op, (graph, in) -> form.write(graph, graph.widen(in[0]), graph.widen(in[1])));
  }
}
