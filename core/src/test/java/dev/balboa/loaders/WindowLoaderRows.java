package dev.balboa.loaders;

import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;
import static dev.balboa.DType.UINT8;
import static dev.balboa.loaders.OpRow.fixed;
import static dev.balboa.loaders.OpRow.floats;
import static dev.balboa.loaders.OpRow.ints;
import static dev.balboa.loaders.OpRow.op;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.nn.Nn;
import dev.balboa.nn.Padding;
import dev.balboa.nn.PoolOptions;
import java.util.List;
import java.util.stream.Stream;

/** The rows of convolution, pooling and the other ops with a sliding window. */
final class WindowLoaderRows {
  private static final Tensor IMAGE = floats(2, 5, 6, 4);
  private static final Tensor VOLUME = floats(2, 3, 4, 5, 2);

  private WindowLoaderRows() {}

  static List<OpRow> all() {
    return Stream.of(convolutions(), pools(), neighbourhoods()).flatMap(List::stream).toList();
  }

  private static List<OpRow> convolutions() {
    Tensor filter = floats(3, 2, 4, 2);
    Tensor upstream = floats(2, 3, 3, 2);
    Tensor perChannel = floats(2, 3, 3, 8);
    Tensor cube = floats(2, 2, 3, 2, 3);
    Tensor volumes = floats(2, 2, 2, 3, 3);
    return List.of(
        same(op("Conv2D", IMAGE, filter)),
        same(op("Conv2D", whole(IMAGE), whole(filter))),
        same(op("Conv2D", IMAGE, floats(3, 2, 2, 6))),
        same(op("Conv2D", IMAGE, floats(3, 2, 3, 2))).refused(),
        op("Conv2D", IMAGE.cast(FLOAT64), filter.cast(FLOAT64))
            .with("strides", around(1, 2))
            .with("dilations", around(2, 3))
            .with("padding", "EXPLICIT")
            .with("explicit_paddings", new int[] {0, 0, 1, 2, 3, 0, 0, 0}),
        same(op("Conv2DBackpropInput", shapeOf(IMAGE), filter, upstream)),
        same(op("Conv2DBackpropInput", fixed(ints(5, 6)), filter, upstream)),
        same(op("Conv2DBackpropFilter", IMAGE, shapeOf(filter), upstream)),
        same(op("DepthwiseConv2dNative", IMAGE, filter)),
        same(op("_FusedDepthwiseConv2dNative", IMAGE, filter, List.of(floats(8))))
            .with("fused_ops", List.of("BiasAdd", "Relu6"))
            .fusing(
                same(op("DepthwiseConv2dNative", IMAGE, filter)), y -> y.add(floats(8)).clip(0, 6)),
        same(op("DepthwiseConv2dNative", IMAGE, floats(3, 2, 2, 2))).refused(),
        same(op("DepthwiseConv2dNativeBackpropInput", shapeOf(IMAGE), filter, perChannel)),
        same(op("DepthwiseConv2dNativeBackpropFilter", IMAGE, shapeOf(filter), perChannel)),
        same3d(op("Conv3D", VOLUME, cube)),
        same3d(op("Conv3DBackpropInput", VOLUME, cube, volumes)),
        same3d(op("Conv3DBackpropInputV2", shapeOf(VOLUME), cube, volumes)),
        same3d(op("Conv3DBackpropFilter", VOLUME, cube, volumes)),
        same3d(op("Conv3DBackpropFilterV2", VOLUME, shapeOf(cube), volumes)));
  }

  private static List<OpRow> pools() {
    Tensor upstream = floats(2, 3, 3, 4);
    Tensor pooled = Nn.maxPool2d(IMAGE, PoolOptions.of(3, 2).strides(2).padding(Padding.SAME));
    Tensor volumes = floats(2, 2, 2, 3, 2);
    Tensor pooled3d = Nn.maxPool3d(VOLUME, PoolOptions.of(2).padding(Padding.SAME));
    OpRow.Fixed window = fixed(ints(1, 3, 2, 1));
    OpRow.Fixed strides = fixed(ints(1, 2, 2, 1));
    Tensor positions = Balboa.rng(1).integers(0, 120, upstream.shape());
    return List.of(
        pool(op("MaxPool", IMAGE)),
        pool(op("MaxPool", whole(IMAGE).cast(INT64))),
        pool(op("MaxPool", IMAGE))
            .with("padding", "EXPLICIT")
            .with("explicit_paddings", new int[] {0, 0, 2, 1, 0, 1, 0, 0}),
        same(op("MaxPool", IMAGE))
            .with("ksize", new int[] {1, 1, 1, 2})
            .with("strides", new int[] {1, 1, 1, 2}),
        op("MaxPoolV2", IMAGE, window, strides).with("padding", "VALID"),
        pool(op("MaxPoolGrad", IMAGE, pooled, upstream)),
        pool(op("MaxPoolGrad", whole(IMAGE), whole(pooled), whole(upstream))),
        op("MaxPoolGradV2", IMAGE, pooled, upstream, window, strides).with("padding", "SAME"),
        pool(op("MaxPoolGradGrad", IMAGE, pooled, IMAGE.cos())),
        op("MaxPoolGradGradV2", IMAGE, pooled, IMAGE.cos(), window, strides)
            .with("padding", "SAME"),
        pool(op("MaxPoolWithArgmax", IMAGE)),
        pool(op("MaxPoolWithArgmax", IMAGE.relu().cast(UINT8)))
            .with("include_batch_in_index", true),
        pool(op("MaxPoolGradWithArgmax", IMAGE, upstream, positions)),
        pool(op("AvgPool", IMAGE)),
        pool(op("AvgPoolGrad", shapeOf(IMAGE), upstream)),
        pool3d(op("MaxPool3D", VOLUME)),
        pool3d(op("MaxPool3DGrad", VOLUME, pooled3d, volumes)),
        pool3d(op("MaxPool3DGradGrad", VOLUME, pooled3d, VOLUME.cos())),
        pool3d(op("AvgPool3D", VOLUME)),
        pool3d(op("AvgPool3DGrad", shapeOf(VOLUME), volumes)));
  }

  private static List<OpRow> neighbourhoods() {
    Tensor filter = floats(3, 2, 4);
    Tensor upstream = floats(2, 3, 3, 4);
    return List.of(
        dilated(op("Dilation2D", IMAGE, filter)),
        dilated(op("Dilation2D", whole(IMAGE), whole(filter))),
        dilated(op("Dilation2DBackpropInput", IMAGE, filter, upstream)),
        dilated(op("Dilation2DBackpropFilter", IMAGE, filter, upstream)),
        dilated(op("ExtractImagePatches", whole(IMAGE))).with("ksizes", around(2, 3)),
        same3d(op("ExtractVolumePatches", VOLUME)).with("ksizes", new int[] {1, 2, 3, 2, 1}));
  }

  private static OpRow same(OpRow row) {
    return row.with("strides", around(2, 2)).with("padding", "SAME");
  }

  private static OpRow same3d(OpRow row) {
    return row.with("strides", new int[] {1, 2, 2, 2, 1}).with("padding", "SAME");
  }

  private static OpRow pool(OpRow row) {
    return same(row).with("ksize", around(3, 2));
  }

  private static OpRow pool3d(OpRow row) {
    return same3d(row).with("ksize", new int[] {1, 2, 2, 2, 1});
  }

  private static OpRow dilated(OpRow row) {
    return same(row).with("rates", around(1, 2));
  }

  private static int[] around(int height, int width) {
    return new int[] {1, height, width, 1};
  }

  private static OpRow.Fixed shapeOf(Tensor x) {
    return fixed(x.shape().toTensor(INT32));
  }

  private static Tensor whole(Tensor x) {
    return x.mul(3).cast(INT32);
  }
}
