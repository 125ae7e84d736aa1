package dev.balboa.table;

import static dev.balboa.nn.ConvOptions.padded;
import static dev.balboa.nn.Padding.SAME;
import static dev.balboa.nn.Padding.VALID;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.nn.ConvOptions;
import dev.balboa.nn.Nn;
import java.util.Arrays;
import java.util.List;

/** Convolution in each rank, with dilation, groups and explicit padding, and its transpose. */
final class ConvolutionRows {
  /** One of the functions of {@link Nn}. */
  private interface Layer {
    Tensor apply(Tensor x, Tensor filter, ConvOptions options);
  }

  private static final ConvOptions KEEPING = ConvOptions.of(SAME);

  private ConvolutionRows() {}

  static List<Row> rows() {
    return List.of(
        row("conv1d", Nn::conv1d, KEEPING.strides(2), "[2,6,3]", "[3,3,2]")
            .numpy(torch(1, "F.conv1d(F.pad(%s, (0, 1)), %s, stride=2)")),
        row("conv1d causal", Nn::conv1d, padded(of(4), of(0)).dilations(2), "[2,6,3]", "[3,3,2]")
            .numpy(torch(1, "F.conv1d(F.pad(%s, (4, 0)), %s, dilation=2)")),
        row("conv1d depthwise", Nn::conv1d, KEEPING.strides(2).groups(3), "[2,7,3]", "[3,1,6]")
            .numpy(torch(1, "F.conv1d(F.pad(%s, (1, 1)), %s, stride=2, groups=3)")),
        row(
                "conv2d dilated",
                Nn::conv2d,
                KEEPING.strides(2, 1).dilations(2, 3),
                "[2,6,5,2]",
                "[3,2,2,3]")
            .numpy(torch(2, "F.conv2d(F.pad(%s, (1, 2, 1, 2)), %s, None, (2, 1), 0, (2, 3))")),
        row(
                "conv2d grouped",
                Nn::conv2d,
                padded(of(3, 0), of(0, 1)).groups(2),
                "[2,3,3,4]",
                "[2,2,2,6]")
            .numpy(torch(2, "F.conv2d(F.pad(%s, (0, 1, 3, 0)), %s, groups=2)")),
        row(
                "conv2d depthwise",
                Nn::conv2d,
                padded(2).dilations(2).groups(3),
                "[2,3,4,3]",
                "[3,3,1,3]")
            .numpy(torch(2, "F.conv2d(F.pad(%s, (2, 2, 2, 2)), %s, dilation=2, groups=3)")),
        row("conv3d", Nn::conv3d, KEEPING.strides(1, 2, 1), "[2,3,3,2,2]", "[2,3,1,2,3]")
            .numpy(torch(3, "F.conv3d(F.pad(%s, (0, 0, 1, 1, 0, 1)), %s, stride=(1, 2, 1))")),
        row(
                "conv3d dilated",
                Nn::conv3d,
                padded(1, 0, 0).dilations(2, 1, 2).groups(2),
                "[2,2,3,4,2]",
                "[2,2,2,1,4]")
            .numpy(
                torch(3, "F.conv3d(F.pad(%s, (0, 0, 0, 0, 1, 1)), %s, None, 1, 0, (2, 1, 2), 2)")),
        row(
                "convTranspose1d",
                Nn::convTranspose1d,
                padded(1).strides(3).dilations(2).outputSizes(13),
                "[2,4,2]",
                "[3,3,2]")
            .numpy(torch(1, "F.conv_transpose1d(%s, %s, None, 3, 1, 1, 1, 2)")),
        row("convTranspose2d", Nn::convTranspose2d, KEEPING.strides(2), "[2,2,3,3]", "[3,4,2,3]")
            .numpy(torch(2, "F.conv_transpose2d(%s, %s, stride=2)[..., :-1, 1:-1]")),
        row(
                "convTranspose2d depthwise",
                finiteFilter(Nn::convTranspose2d),
                padded(1).strides(2).groups(2),
                "[2,2,3,2]",
                "[3,3,1,2]")
            .numpy(
                torch(2, "F.conv_transpose2d(%s, %s.nan_to_num(0, 0, 0), None, 2, 1, groups=2)")),
        row(
                "convTranspose3d",
                finiteFilter(Nn::convTranspose3d),
                ConvOptions.of(VALID).strides(2, 1, 1).groups(2),
                "[2,2,1,2,4]",
                "[3,2,2,2,4]")
            .numpy(
                torch(
                    3,
                    "F.conv_transpose3d(%s, %s.nan_to_num(0, 0, 0), stride=(2, 1, 1), groups=2)")));
  }

  /** The table traces every first size as unknown, so the filter's is put back. */
  private static Row row(String name, Layer layer, ConvOptions options, String x, String filter) {
    long[] sizes =
        Arrays.stream(filter.replaceAll("[\\[\\]]", "").split(",", -1))
            .mapToLong(Long::parseLong)
            .toArray();
    return Row.binary(name, (a, b) -> layer.apply(a, b.reshape(sizes), options))
        .shapes(x + " " + filter, x.replaceFirst("\\d", "0") + " " + filter)
        .floats();
  }

  /**
   * TensorFlow's depthwise and 3-D input gradients multiply weights by zeros of their own, so there
   * a weight that is not finite makes more cells NaN than it does here.
   */
  private static Layer finiteFilter(Layer layer) {
    return (x, w, options) -> layer.apply(x, Balboa.where(w.isFinite(), w, 0), options);
  }

  /** PyTorch has channels first, and filters whose last two axes come first, reversed. */
  private static String torch(int axes, String call) {
    String filter = "t(b).movedim((%s, %s), (0, 1))".formatted(axes + 1, axes);
    return call.formatted("t(a).movedim(-1, 1)", filter) + ".movedim(1, -1)";
  }

  private static int[] of(int... widths) {
    return widths;
  }
}
