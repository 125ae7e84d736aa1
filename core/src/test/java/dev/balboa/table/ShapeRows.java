package dev.balboa.table;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.onesLike;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;
import static dev.balboa.table.Row.binary;
import static dev.balboa.table.Row.unary;
import static dev.balboa.testing.Tf.attr;

import dev.balboa.Tensor;
import java.util.List;

/** Ops that move elements. */
final class ShapeRows {
  private static final String[] CUBES = {"[2,3,4]", "[0,2,4]", "[9,1,10]"};

  private ShapeRows() {}

  static List<Row> rows() {
    return List.of(
        unary("shapeTensor", Tensor::shapeTensor).gives(INT64).tensorFlow("Shape"),
        unary("onesLike", x -> onesLike(x)).tensorFlow("OnesLike"),
        unary("zeros", x -> zeros(x.shapeTensor()))
            .gives(FLOAT32)
            .noGradient()
            .tensorFlow("ZerosLike"),
        unary("reshape", x -> x.reshape(-1, 2))
            .shapes(CUBES)
            .tensorFlow("Reshape", new int[] {-1, 2}),
        unary("flatten axes", x -> x.flatten(1, -1))
            .shapes("[2,3,4]", "[0,3,2]", "[3,1,2,2]")
            .numpy("a.reshape(a.shape[0], int(np.prod(a.shape[1:])))"),
        unary("unflatten", x -> x.unflatten(0, -1, 2).unflatten(-1, 3, 2))
            .shapes("[4,6]", "[0,6]", "[2,5,6]")
            .numpy("a.reshape(a.shape[0] // 2, 2, *a.shape[1:-1], 3, 2)"),
        unary("squeeze", x -> x.squeeze(1))
            .shapes("[3,1]", "[0,1,2]", "[1,1,1]")
            .tensorFlow("Squeeze", attr("squeeze_dims", new long[] {1})),
        unary("squeeze all", Tensor::squeeze)
            .shapes("[]", "[1,3,1]", "[1]")
            .knownSizes()
            .tensorFlow("Squeeze"),
        unary("expandDims", x -> x.expandDims(-1)).tensorFlow("ExpandDims", -1),
        unary("transpose", Tensor::transpose)
            .shapes(CUBES)
            .tensorFlow("Transpose", new int[] {2, 1, 0}),
        unary("swapAxes", x -> x.swapAxes(0, -2))
            .shapes(CUBES)
            .tensorFlow("Transpose", new int[] {1, 0, 2}),
        unary("permuteDims", x -> x.permuteDims(-1, 0, 1))
            .shapes(CUBES)
            .tensorFlow("Transpose", new int[] {2, 0, 1}),
        unary("broadcastTo", x -> x.broadcastTo(2, 3, 9))
            .shapes("[]", "[9]", "[1,9]", "[2,1,1]", "[2,3,9]")
            .tensorFlow("BroadcastTo", new int[] {2, 3, 9}),
        binary("broadcastTo a shape tensor", (a, b) -> a.broadcastTo(b.shapeTensor()))
            .shapes("[] []", "[1,3] [4,3]", "[4,3] [4,3]", "[3] [0,3]")
            .tensorFlow((tf, x) -> tf.op("BroadcastTo", x.get(0), tf.op("Shape", x.get(1)))),
        unary("get slices", x -> x.get("1:, ..., ::-2"))
            .shapes(CUBES)
            .tensorFlow(
                "StridedSlice",
                new int[] {1, 0, 0},
                new int[] {0, 0, 0},
                new int[] {1, 1, -2},
                attr("begin_mask", 6),
                attr("end_mask", 7)),
        unary("get positions", x -> x.get("-1, None, -20:20, 2"))
            .shapes("[2,3,4]", "[9,1,10]")
            .numpy("a[-1, None, -20:20, 2]"),
        unary("get a new axis", x -> x.get("None")).tensorFlow("ExpandDims", 0),
        unary("pad", x -> x.pad(new long[][] {{1, 2}, {0, 0}, {3, 0}}, 1))
            .shapes(CUBES)
            .tensorFlow((tf, x) ->
                tf.op(
                    "PadV2", x.get(0), new int[][] {{1, 2}, {0, 0}, {3, 0}}, tf.like(x.get(0), 1))),
        Row.of("concat", x -> concat(x, 0))
            .shapes("[3]", "[2,3] [0,3] [1,3]", "[17] [7]", "[1,0] [2,0]")
            .tensorFlow((tf, x) -> x.size() == 1 ? x.get(0) : tf.op("ConcatV2", x, 0)),
        Row.of("concat on the last axis", x -> concat(x, -1))
            .shapes("[2,3] [2,9] [2,0]", "[0,1] [0,2]")
            .tensorFlow((tf, x) -> tf.op("ConcatV2", x, -1)),
        Row.of("stack", x -> stack(x, -1))
            .shapes("[] []", "[2,3] [2,3] [2,3]", "[0] [0]")
            .tensorFlow((tf, x) -> tf.op("Pack", x, attr("axis", -1))),
        binary("take", (x, indices) -> x.take(indices, 0))
            .shapes("[3] []", "[3] [9]", "[3,17] [2,2]", "[3,2] [0]", "[3,0] [2]")
            .input(1, INT64, -3, 2)
            .tensorFlow((tf, x) ->
                tf.op("GatherV2", x.get(0), tf.op("FloorMod", x.get(1), tf.like(x.get(1), 3)), 0)),
        binary("take on an inner axis", (x, indices) -> x.take(indices, 1))
            .shapes("[2,3] [5]", "[2,3,4] [2,2]", "[0,3] [2]")
            .input(1, INT32, 0, 2)
            .tensorFlow("GatherV2", 1));
  }
}
