package dev.balboa.table;

import static dev.balboa.DType.BOOL;
import static dev.balboa.table.ElementwiseRows.on;
import static dev.balboa.table.Row.FLOAT;
import static dev.balboa.table.Row.binary;
import static dev.balboa.table.Row.unary;
import static org.tensorflow.proto.DataType.DT_DOUBLE;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.testing.Tf;
import java.util.List;
import java.util.Locale;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.tensorflow.proto.DataType;

/** Powers, trigonometry, rounding, special functions and bits. */
final class MathRows {
  private MathRows() {}

  static List<Row> rows() {
    return List.of(
        unary("square", Tensor::square).numbers().tensorFlow("Square"),
        floating("Reciprocal", Tensor::reciprocal).between(0.5, 4),
        floating("Expm1", Tensor::expm1),
        floating("Log1p", Tensor::log1p).between(-0.9, 5),
        unary("cbrt", Tensor::cbrt).gives(FLOAT).numpy("np.cbrt(a)"),
        unary("log2", Tensor::log2).between(0.1, 9).gives(FLOAT).numpy("np.log2(a)"),
        unary("log10", Tensor::log10).between(0.1, 9).gives(FLOAT).numpy("np.log10(a)"),
        floating("Sin", Tensor::sin),
        floating("Cos", Tensor::cos),
        floating("Tan", Tensor::tan).between(-1.4, 1.4),
        floating("Asin", Tensor::asin).between(-0.9, 0.9),
        floating("Acos", Tensor::acos).between(-0.9, 0.9),
        floating("Atan", Tensor::atan),
        floating("Sinh", Tensor::sinh),
        floating("Cosh", Tensor::cosh),
        floating("Asinh", Tensor::asinh),
        floating("Acosh", Tensor::acosh).between(1.1, 9),
        floating("Atanh", Tensor::atanh).between(-0.9, 0.9),
        floating("Erf", Tensor::erf),
        floating("Erfc", Tensor::erfc),
        floating("Erfinv", Tensor::erfinv).between(-0.97, 0.97),
        floating("Lgamma", Tensor::lgamma).between(0.1, 14),
        floating("Lgamma", "lgamma below zero", Tensor::lgamma).between(-2.9, -2.1).floats(),
        unary("digamma", Tensor::digamma)
            .between(0.1, 14)
            .gives(FLOAT)
            .hasPoles()
            .numpy("scipy.special.digamma(a)"),
        unary("polygamma", x -> x.polygamma(2))
            .floats()
            .between(0.5, 14)
            .finiteOnly()
            .numpy("scipy.special.polygamma(2, a)"),
        special("zeta", (s, q) -> Balboa.zeta(s.add(1), q), "zeta(b + 1, a)"),
        special("gammaInc", Balboa::gammaInc, "gammainc(b, a)"),
        special("gammaIncC", Balboa::gammaIncC, "gammaincc(b, a)"),
        special(
                "betaInc",
                (a, x) -> Balboa.betaInc(a, Balboa.sub(10, a), x),
                "betainc(b, 10 - b, a)")
            .between(0.05, 0.95),
        binary("fmod", Tensor::fmod).numbers().numpy("np.fmod(a, b)"),
        unary("bitCast", x -> x.bitCast(DType.UINT8))
            .types(type -> type == DType.FLOAT64 || type == DType.INT64)
            .finiteOnly()
            .gives(DType.UINT8)
            .tensorFlow((tf, x) ->
                tf.cast(
                    tf.op("Bitcast", x.getFirst(), Tf.attr("type", DataType.DT_UINT8)),
                    DataType.DT_INT64)),
        unary("floor", Tensor::floor).tensorFlow(on(DT_DOUBLE, "Floor")),
        unary("ceil", Tensor::ceil).tensorFlow(on(DT_DOUBLE, "Ceil")),
        unary("round", Tensor::round).tensorFlow(on(DT_DOUBLE, "Rint")),
        unary("trunc", Tensor::trunc).numpy("np.trunc(a)"),
        unary("signBit", Tensor::signBit).finiteOnly().gives(BOOL).numpy("np.signbit(a)"),
        unary("clip", x -> x.clip(1, 2)).numbers().numpy("np.clip(a, 1, 2)"),
        binary("pow", Tensor::pow).numbers().between(0.1, 4).numpy("np.power(a, b)"),
        unary("pow of a number", x -> x.pow(3)).numbers().numpy("a ** 3"),
        unary("pow to a tensor", x -> Balboa.pow(1.5, x)).gives(FLOAT).numpy("1.5 ** a"),
        binary("atan2", Tensor::atan2).gives(FLOAT).tensorFlow(on(DT_DOUBLE, "Atan2")),
        binary("hypot", Tensor::hypot).gives(FLOAT).numpy("np.hypot(a, b)"),
        binary("logAddExp", Tensor::logAddExp).gives(FLOAT).numpy("np.logaddexp(a, b)"),
        binary("copySign", Tensor::copySign).gives(FLOAT).numpy("np.copysign(a, b)"),
        binary("nextAfter", Tensor::nextAfter)
            .types(type -> type == DType.FLOAT32 || type == DType.FLOAT64)
            .oracleIsFiniteOnly()
            .tensorFlow("NextAfter"),
        binary("isClose", (a, b) -> a.isClose(b, 0.25, 0.5))
            .gives(BOOL)
            .numpy("np.isclose(a, b, 0.25, 0.5)"),
        binary("bitwiseAnd", Tensor::bitwiseAnd)
            .types(type -> !type.isFloating())
            .tensorFlow("BitwiseAnd"),
        binary("bitwiseOr", Tensor::bitwiseOr)
            .types(type -> !type.isFloating())
            .tensorFlow("BitwiseOr"),
        binary("bitwiseXor", Tensor::bitwiseXor)
            .types(type -> !type.isFloating())
            .tensorFlow("BitwiseXor"),
        unary("bitwiseInvert", Tensor::bitwiseInvert).types(DType::isInteger).tensorFlow("Invert"),
        binary("bitwiseLeftShift", Tensor::bitwiseLeftShift)
            .types(DType::isInteger)
            .between(-9, 12)
            .numpy("a << b"),
        binary("bitwiseRightShift", Tensor::bitwiseRightShift)
            .types(DType::isInteger)
            .between(-5, 70)
            .numpy("a >> b"));
  }

  /** A function of a parameter, which has no gradient and so is drawn as an integer. */
  private static Row special(String name, BinaryOperator<Tensor> call, String scipy) {
    return binary(name, (x, parameter) -> call.apply(parameter, x))
        .floats()
        .between(0.5, 9)
        .input(1, DType.INT32, 1, 8)
        .finiteOnly()
        .numpy("scipy.special." + scipy);
  }

  private static Row floating(String op, UnaryOperator<Tensor> call) {
    return floating(op, op.toLowerCase(Locale.ROOT), call);
  }

  private static Row floating(String op, String name, UnaryOperator<Tensor> call) {
    return unary(name, call).gives(FLOAT).tensorFlow(on(DT_DOUBLE, op));
  }
}
