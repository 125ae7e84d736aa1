package dev.balboa.table;

import static dev.balboa.nn.Padding.SAME;
import static dev.balboa.nn.Padding.VALID;
import static dev.balboa.table.Row.binary;
import static dev.balboa.table.Row.unary;
import static dev.balboa.testing.Tf.attr;

import dev.balboa.nn.ConvOptions;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Padding;
import dev.balboa.nn.PoolOptions;
import java.util.List;

/** Convolution and pooling. */
final class NetworkRows {
  private static final String[] IMAGES = {"[2,4,6,3]", "[1,5,3,9]", "[0,4,4,2]"};

  private NetworkRows() {}

  static List<Row> rows() {
    return List.of(
        convolution(SAME, 1, 1),
        convolution(VALID, 1, 1),
        convolution(SAME, 2, 3),
        convolution(VALID, 2, 1),
        unary("maxPool2d", x -> Nn.maxPool2d(x, 2))
            .shapes(IMAGES)
            .floats()
            .numpy("F.max_pool2d(t(a).movedim(-1, 1), 2).movedim(1, -1)"),
        pool("MaxPool", SAME, 3, 2, 2).oracleIsFiniteOnly(),
        pool("MaxPool", VALID, 2, 3, 1).oracleIsFiniteOnly(),
        pool("AvgPool", SAME, 3, 2, 2),
        pool("AvgPool", VALID, 2, 3, 1));
  }

  private static Row convolution(Padding padding, int down, int across) {
    ConvOptions options = ConvOptions.of(padding).strides(down, across);
    return binary("conv2d " + padding + " by " + down, (x, w) -> Nn.conv2d(x, w, options))
        .shapes(
            "[2,4,5,3] [3,3,3,2]",
            "[1,5,4,1] [2,3,1,9]",
            "[3,3,3,9] [1,1,9,2]",
            "[0,3,3,2] [2,2,2,2]")
        .floats()
        .tensorFlow(
            "Conv2D",
            attr("strides", new long[] {1, down, across, 1}),
            attr("padding", padding.name()));
  }

  private static Row pool(String op, Padding padding, int height, int width, int stride) {
    PoolOptions options = PoolOptions.of(height, width).strides(stride).padding(padding);
    return unary(
            op + " " + padding,
            x -> op.equals("MaxPool") ? Nn.maxPool2d(x, options) : Nn.avgPool2d(x, options))
        .shapes(IMAGES)
        .floats()
        .tensorFlow(
            op,
            attr("ksize", new long[] {1, height, width, 1}),
            attr("strides", new long[] {1, stride, stride, 1}),
            attr("padding", padding.name()));
  }
}
