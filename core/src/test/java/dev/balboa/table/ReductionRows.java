package dev.balboa.table;

import static dev.balboa.Balboa.keepDims;
import static dev.balboa.DType.BOOL;
import static dev.balboa.DType.INT64;
import static dev.balboa.table.ElementwiseRows.on;
import static dev.balboa.table.Row.FLOAT;
import static dev.balboa.table.Row.TOTAL;
import static dev.balboa.table.Row.binary;
import static dev.balboa.table.Row.unary;
import static dev.balboa.testing.Tf.attr;
import static org.tensorflow.proto.DataType.DT_BOOL;
import static org.tensorflow.proto.DataType.DT_DOUBLE;

import dev.balboa.Tensor;
import dev.balboa.table.Row.TensorFlowOracle;
import dev.balboa.testing.Tf;
import java.util.List;
import java.util.function.UnaryOperator;
import org.tensorflow.proto.DataType;

/** Reductions, softmax and matrix products. */
final class ReductionRows {
  private static final Tf.Attr KEEP = attr("keep_dims", true);
  private static final String[] FILLED = {"[1,1,1]", "[2,3,7]", "[3,2,33]", "[70,1,9]"};
  private static final String[] ANY_SIZE = {
    "[0,2,3]", "[2,3,0]", "[1,1,1]", "[2,3,7]", "[3,2,33]", "[70,1,9]"
  };

  private ReductionRows() {}

  static List<Row> rows() {
    return List.of(
        unary("sum", Tensor::sum)
            .gives(TOTAL)
            .tensorFlow((tf, x) -> tf.op("Sum", tf.op("Reshape", x.get(0), new int[] {-1}), 0)),
        unary("sum of one axis", x -> x.sum(0)).shapes(ANY_SIZE).gives(TOTAL).tensorFlow("Sum", 0),
        unary("sum of two axes", x -> x.sum(keepDims(0, -1)))
            .shapes(ANY_SIZE)
            .gives(TOTAL)
            .tensorFlow("Sum", new int[] {0, 2}, KEEP),
        unary("mean", Tensor::mean).gives(FLOAT).numpy("np.mean(a)"),
        unary("mean of one axis", x -> x.mean(0))
            .shapes(ANY_SIZE)
            .gives(FLOAT)
            .tensorFlow(reduce(DT_DOUBLE, "Mean", 0)),
        filled("max", x -> x.max(-1)).tensorFlow("Max", -1),
        filled("min", x -> x.min(keepDims(0, 1))).tensorFlow("Min", new int[] {0, 1}, KEEP),
        unary("max of all", Tensor::max).shapes("[]", "[7]", "[3,33]").numpy("np.max(a)"),
        unary("any", x -> x.any(0))
            .shapes(ANY_SIZE)
            .between(-1, 1)
            .gives(BOOL)
            .tensorFlow(reduce(DT_BOOL, "Any", 0)),
        unary("all", x -> x.all(-1))
            .shapes(ANY_SIZE)
            .gives(BOOL)
            .tensorFlow(reduce(DT_BOOL, "All", -1)),
        filled("argmax", x -> x.argmax(-1))
            .gives(INT64)
            .oracleIsFiniteOnly()
            .tensorFlow("ArgMax", -1),
        filled("argmin", x -> x.argmin(0))
            .gives(INT64)
            .oracleIsFiniteOnly()
            .tensorFlow("ArgMin", 0),
        unary("argmax of all", Tensor::argmax)
            .shapes("[]", "[7]", "[3,33]")
            .gives(INT64)
            .numpy("np.argmax(a)"),
        filled("argmin kept", x -> x.argmin(keepDims(1)))
            .gives(INT64)
            .numpy("np.argmin(a, 1, keepdims=True)"),
        unary("softmax", x -> x.softmax(-1))
            .shapes(ANY_SIZE)
            .gives(FLOAT)
            .tensorFlow(on(DT_DOUBLE, "Softmax")),
        unary("logSoftmax", x -> x.logSoftmax(-1))
            .shapes(ANY_SIZE)
            .gives(FLOAT)
            .tensorFlow(on(DT_DOUBLE, "LogSoftmax")),
        unary("softmax of the first axis", x -> x.softmax(0))
            .shapes("[3,2]", "[4,17]")
            .floats()
            .tensorFlow((tf, x) ->
                tf.op(
                    "Transpose",
                    tf.op("Softmax", tf.op("Transpose", x.get(0), new int[] {1, 0})),
                    new int[] {1, 0})),
        binary("matmul", Tensor::matmul)
            .shapes(
                "[2,3] [3,5]",
                "[0,3] [3,2]",
                "[2,0] [0,3]",
                "[1,40] [40,9]",
                "[9,40] [40,1]",
                "[7,9] [9,17]",
                "[4,1,2,3] [3,3,5]",
                "[3,2,4] [4,5]",
                "[2,4] [3,4,2]",
                "[1,2,3] [2,3,2]")
            .tensorFlow("BatchMatMulV2"),
        binary("matmul of vectors", Tensor::matmul)
            .shapes("[5] [5]", "[0] [0]", "[3] [3,4]", "[2,3] [3]", "[3] [2,3,4]", "[2,4,3] [3]")
            .numpy("a @ b"));
  }

  private static Row filled(String name, UnaryOperator<Tensor> call) {
    return unary(name, call).shapes(FILLED);
  }

  private static TensorFlowOracle reduce(DataType type, String op, int axis) {
    return (tf, x) -> tf.op(op, tf.cast(x.get(0), type), axis);
  }
}
