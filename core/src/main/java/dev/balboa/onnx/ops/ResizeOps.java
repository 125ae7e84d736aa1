package dev.balboa.onnx.ops;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.onnx.ops.Operator.single;

import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.tensor.Size;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Resizes a tensor, one axis after another. A trace must know the size of each axis that changes.
 */
final class ResizeOps {
  /** With so many, whole vectors are gathered if the channels go last. */
  private static final int MANY_CHANNELS = 8;

  private ResizeOps() {}

  static @Nullable Operator find(String op) {
    return op.equals("Resize") || op.equals("Upsample") ? single(ResizeOps::resized) : null;
  }

  private static Tensor resized(Call call) {
    Tensor x = call.x();
    boolean isImage =
        call.layouts().isImage(x) || (x.rank() == 4 && x.shape().size(1) >= MANY_CHANNELS);
    boolean picks = call.text("mode", "nearest").equals("nearest");
    Tensor result = isImage ? call.layouts().toLast(x) : x;
    result = picks ? result : result.cast(x.dtype() == FLOAT64 ? FLOAT64 : FLOAT32);
    Tensor inside = null;
    for (ResizeAxis each : axes(call)) {
      int place = isImage ? ChannelsLast.place(each.axis(), x.rank()) : each.axis();
      result = each.apply(result, place);
      if (each.crops()) {
        Tensor cells = Shapes.along(each.inside(), place, x.rank());
        inside = inside == null ? cells : inside.logicalAnd(cells);
      }
    }
    result = inside == null ? result : where(inside, result, call.real("extrapolation_value", 0));
    if (!picks && x.dtype().isInteger()) {
      result =
          result.clip(x.dtype().iinfo().min().doubleValue(), x.dtype().iinfo().max().doubleValue());
    }
    return isImage ? call.layouts().fromLast(result.cast(x.dtype())) : result.cast(x.dtype());
  }

  private static List<ResizeAxis> axes(Call call) {
    int[] axes = call.axesOrAll(Integer.MAX_VALUE);
    boolean hasSizes = call.has(3) && call.input(3).shape().numElements() != 0;
    List<Size> sizes = hasSizes ? Inputs.sizes("the sizes", call.input(3), axes.length) : List.of();
    float[] scales = hasSizes ? ratios(call, axes, sizes) : scales(call);
    boolean crops = call.text("coordinate_transformation_mode", "").equals("tf_crop_and_resize");
    float[] region = crops ? call.input(1).cast(FLOAT32).toFloatArray() : new float[0];
    List<ResizeAxis> changed = new ArrayList<>();
    for (int i = 0; i < axes.length; i++) {
      float start = crops ? region[i] : 0;
      float end = crops ? region[axes.length + i] : 1;
      if (scales[i] != 1 || start != 0 || end != 1) {
        long from = call.x().size(axes[i]);
        long to =
            !hasSizes
                ? (long) (scales[i] * from * (end - start))
                : stretches(call) ? sizes.get(i).value() : Math.round(scales[i] * from);
        if (to < 0 || !(scales[i] > 0) || (from == 0 && to > 0)) {
          throw new InvalidShapeException("it cannot resize %s to %s.".formatted(from, to));
        }
        changed.add(
            new ResizeAxis(call, axes[i], from, Math.toIntExact(to), scales[i], start, end));
      }
    }
    return changed;
  }

  private static float[] scales(Call call) {
    Tensor scales =
        call.has("scales")
            ? tensor(call.get("scales", double[].class))
            : call.input(call.isSince(11) ? 2 : 1);
    return scales.cast(FLOAT32).toFloatArray();
  }

  private static boolean stretches(Call call) {
    return call.text("keep_aspect_ratio_policy", "stretch").equals("stretch");
  }

  private static float[] ratios(Call call, int[] axes, List<Size> sizes) {
    double[] ratios = new double[axes.length];
    Arrays.setAll(ratios, i -> ratio(call.x(), axes[i], sizes.get(i)));
    switch (call.text("keep_aspect_ratio_policy", "stretch")) {
      case "stretch" -> {}
      case "not_larger" -> Arrays.fill(ratios, Arrays.stream(ratios).min().orElse(1));
      case "not_smaller" -> Arrays.fill(ratios, Arrays.stream(ratios).max().orElse(1));
      default -> throw call.unsupported("keep_aspect_ratio_policy");
    }
    return tensor(ratios).cast(FLOAT32).toFloatArray();
  }

  private static double ratio(Tensor x, int axis, Size size) {
    long to = Inputs.number(size.tensor());
    return to == x.size(axis) ? 1 : (double) to / x.size(axis);
  }
}
