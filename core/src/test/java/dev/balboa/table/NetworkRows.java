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
  private static final String[] VOLUMES = {"[2,3,3,5,2]", "[0,3,3,3,1]"};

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
        pool("AvgPool", VALID, 2, 3, 1),
        unary("maxPool1d", x -> Nn.maxPool1d(x, PoolOptions.of(3).strides(2).padding(SAME)))
            .shapes("[2,7,3]", "[0,3,1]")
            .floats()
            .numpy(channelsLast("F.max_pool1d(%s, 3, 2, 1)")),
        unary("avgPool1d", x -> Nn.avgPool1d(x, 2))
            .shapes("[2,7,3]", "[0,3,1]")
            .floats()
            .numpy(channelsLast("F.avg_pool1d(%s, 2)")),
        unary("maxPool3d", x -> Nn.maxPool3d(x, PoolOptions.of(2, 3, 2).strides(1, 1, 2)))
            .shapes(VOLUMES)
            .floats()
            .numpy(channelsLast("F.max_pool3d(%s, (2, 3, 2), (1, 1, 2))")),
        unary("avgPool3d", x -> Nn.avgPool3d(x, PoolOptions.of(3).strides(2).padding(SAME)))
            .shapes(VOLUMES)
            .floats()
            .numpy(channelsLast("F.avg_pool3d(%s, 3, 2, 1, count_include_pad=False)")),
        unary("globalMaxPool", Nn::globalMaxPool).shapes(IMAGES).floats().numpy("a.max((1, 2))"),
        unary("globalAvgPool", Nn::globalAvgPool)
            .shapes("[2,5,3]")
            .gives(Row.FLOAT)
            .numpy("a.mean(1)"));
  }

  private static String channelsLast(String call) {
    return call.formatted("t(a).movedim(-1, 1)") + ".movedim(1, -1)";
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
