package dev.balboa.table;

import static dev.balboa.Balboa.div;
import static dev.balboa.Balboa.stopGradient;
import static dev.balboa.Balboa.sub;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.BOOL;
import static dev.balboa.table.Row.FLOAT;
import static dev.balboa.table.Row.binary;
import static dev.balboa.table.Row.unary;
import static org.tensorflow.proto.DataType.DT_BOOL;
import static org.tensorflow.proto.DataType.DT_DOUBLE;
import static org.tensorflow.proto.DataType.DT_FLOAT;
import static org.tensorflow.proto.DataType.DT_INT64;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.table.Row.TensorFlowOracle;
import java.util.List;
import org.tensorflow.proto.DataType;

/** The element-wise ops. */
final class ElementwiseRows {
  private ElementwiseRows() {}

  static List<Row> rows() {
    return List.of(
        unary("neg", Tensor::neg).numbers().tensorFlow("Neg"),
        unary("abs", Tensor::abs).tensorFlow("Abs"),
        unary("sign", Tensor::sign).numbers().tensorFlow("Sign"),
        unary("relu", Tensor::relu).numbers().tensorFlow("Relu"),
        unary("sqrt", Tensor::sqrt).between(0.1, 9).gives(FLOAT).tensorFlow(on(DT_DOUBLE, "Sqrt")),
        unary("exp", Tensor::exp).gives(FLOAT).tensorFlow(on(DT_DOUBLE, "Exp")),
        unary("log", Tensor::log).between(0.1, 9).gives(FLOAT).tensorFlow(on(DT_DOUBLE, "Log")),
        unary("tanh", Tensor::tanh).gives(FLOAT).tensorFlow(on(DT_DOUBLE, "Tanh")),
        unary("sigmoid", Tensor::sigmoid).gives(FLOAT).tensorFlow(on(DT_DOUBLE, "Sigmoid")),
        unary("isNan", Tensor::isNan).exportsEdges().gives(BOOL).tensorFlow(on(DT_DOUBLE, "IsNan")),
        unary("isInf", Tensor::isInf).exportsEdges().gives(BOOL).tensorFlow(on(DT_DOUBLE, "IsInf")),
        unary("isFinite", Tensor::isFinite)
            .exportsEdges()
            .gives(BOOL)
            .tensorFlow(on(DT_DOUBLE, "IsFinite")),
        unary("logicalNot", Tensor::logicalNot).gives(BOOL).tensorFlow(on(DT_BOOL, "LogicalNot")),
        unary("copy", Tensor::copy).tensorFlow("Identity"),
        unary("stopGradient", x -> stopGradient(x)).noGradient().tensorFlow("Identity"),
        cast(BOOL, DT_BOOL),
        cast(DType.INT8, DT_INT64).finiteOnly(),
        cast(DType.UINT16, DT_INT64).finiteOnly(),
        cast(DType.INT64, DT_INT64).finiteOnly(),
        cast(DType.UINT64, DT_INT64).between(0, 9).finiteOnly(),
        cast(DType.FLOAT16, DT_FLOAT).noGradient(),
        cast(DType.BFLOAT16, DT_FLOAT).noGradient(),
        cast(DType.FLOAT32, DT_FLOAT).noGradient(),
        cast(DType.FLOAT64, DT_DOUBLE),
        binary("add", Tensor::add).tensorFlow("AddV2"),
        binary("sub", Tensor::sub).numbers().tensorFlow("Sub"),
        binary("mul", Tensor::mul).tensorFlow("Mul"),
        binary("div", Tensor::div)
            .between(0.5, 4)
            .gives(FLOAT)
            .tensorFlow(on(DT_DOUBLE, "RealDiv")),
        binary("floorDivide", Tensor::floorDivide).numbers().numpy("a // b"),
        binary("remainder", Tensor::remainder).numbers().numpy("a % b"),
        binary("maximum", Tensor::maximum).tensorFlow("Maximum"),
        binary("minimum", Tensor::minimum).tensorFlow("Minimum"),
        binary("eq", Tensor::eq).gives(BOOL).tensorFlow("Equal"),
        binary("ne", Tensor::ne).gives(BOOL).tensorFlow("NotEqual"),
        binary("lt", Tensor::lt).gives(BOOL).tensorFlow("Less"),
        binary("le", Tensor::le).gives(BOOL).tensorFlow("LessEqual"),
        binary("gt", Tensor::gt).gives(BOOL).tensorFlow("Greater"),
        binary("ge", Tensor::ge).gives(BOOL).tensorFlow("GreaterEqual"),
        binary("logicalAnd", Tensor::logicalAnd).gives(BOOL).tensorFlow(on(DT_BOOL, "LogicalAnd")),
        binary("logicalOr", Tensor::logicalOr).gives(BOOL).tensorFlow(on(DT_BOOL, "LogicalOr")),
        binary("logicalXor", Tensor::logicalXor).gives(BOOL).tensorFlow(on(DT_BOOL, "NotEqual")),
        unary("sub from a scalar", x -> sub(1, x))
            .numbers()
            .tensorFlow((tf, x) -> tf.op("Sub", tf.like(x.get(0), 1), x.get(0))),
        unary("div of a scalar", x -> div(0.5, x))
            .between(0.5, 4)
            .gives(FLOAT)
            .tensorFlow((tf, x) -> tf.op("RealDiv", 0.5, tf.cast(x.get(0), DT_DOUBLE))),
        Row.of("where", x -> where(x.get(0), x.get(1), x.get(2)))
            .shapes("[] [] []", "[0] [0] []", "[17] [17] [17]", "[3,1] [9] [3,9]", "[9] [2,1] []")
            .input(0, BOOL, 0, 1)
            .exportsEdges()
            .tensorFlow("SelectV2"));
  }

  private static Row cast(DType type, DataType oracleType) {
    return unary("cast to " + type, x -> x.cast(type))
        .gives(type)
        .tensorFlow(on(oracleType, "Identity"));
  }

  /** An op on the inputs cast to some type. */
  static TensorFlowOracle on(DataType type, String op) {
    return (tf, x) -> tf.op(op, x.stream().map(input -> tf.cast(input, type)).toArray());
  }
}
