package dev.balboa.onnx.ops;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.sub;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT64;
import static dev.balboa.onnx.ops.Operator.single;

import dev.balboa.Index;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import java.util.List;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** Pools regions of interest. It needs the regions' values. */
final class RegionOps {
  /**
   * The cells that each bin reads along one axis, and their weights. Both are {@code [bin, tap]}.
   */
  private record Bins(Tensor cells, Tensor weights) {}

  private RegionOps() {}

  static @Nullable Operator find(String op) {
    return switch (op) {
      case "RoiAlign" -> single(RegionOps::aligned);
      case "MaxRoiPool" -> single(RegionOps::maxima);
      default -> null;
    };
  }

  /**
   * ONNX takes a maximum over the weighted cells of the bilinear samples, and not over their sums.
   */
  private static Tensor aligned(Call call) {
    String mode = call.text("mode", "avg");
    if (!mode.equals("avg") && !mode.equals("max")) {
      throw call.unsupported("mode");
    }
    Tensor x = Inputs.ranked(call.x(), 4, 4);
    int height = call.integer("output_height", 1);
    int width = call.integer("output_width", 1);
    long[] owners = Inputs.longs(call.input(2));
    return owners.length == 0
        ? zeros(x.dtype(), 0, x.size(1), height, width)
        : stack(
            owners.length,
            region -> {
              double[] box = call.input(1).get(region).toDoubleArray();
              Bins rows = bins(call, box[1], box[3], height, x.size(2));
              Bins columns = bins(call, box[0], box[2], width, x.size(3));
              Tensor cells =
                  x.get(owners[(int) region]).take(rows.cells(), 1).take(columns.cells(), 3);
              Tensor terms =
                  cells.mul(rows.weights().expandDims(-1).expandDims(-1).mul(columns.weights()));
              // Each sample has four taps.
              return mode.equals("max") ? terms.max(2, 4) : terms.mean(2, 4).mul(4);
            });
  }

  private static Bins bins(Call call, double low, double high, int count, long size) {
    boolean shifts =
        call.isSince(16)
            && call.text("coordinate_transformation_mode", "half_pixel").equals("half_pixel");
    double scale = call.real("spatial_scale", 1);
    double bin = (shifts ? (high - low) * scale : Math.max((high - low) * scale, 1)) / count;
    long wanted = call.flag("sampling_ratio") ? call.axis("sampling_ratio") : (long) Math.ceil(bin);
    long samples = Math.max(wanted, 1);
    Tensor at =
        arange(FLOAT64, 0, Math.multiplyExact(samples, count), 1)
            .add(0.5)
            .mul(bin / samples)
            .add(low * scale - (shifts ? 0.5 : 0))
            .reshape(count, samples);
    Tensor counts = at.ge(-1).logicalAnd(at.le(size)).cast(FLOAT64).mul(wanted > 0 ? 1 : 0);
    Tensor inside = at.clip(0, size - 1);
    Tensor before = inside.floor();
    Tensor share = inside.sub(before);
    return new Bins(
        concat(List.of(before, before.add(1).minimum(size - 1)), 1).cast(INT64),
        concat(List.of(sub(1, share).mul(counts), share.mul(counts)), 1).cast(call.x().dtype()));
  }

  private static Tensor maxima(Call call) {
    Tensor x = Inputs.ranked(call.x(), 4, 4);
    Tensor boxes = Inputs.ranked(call.input(1), 2, 2);
    long[] counts = call.integers("pooled_shape");
    if (counts.length != 2 || counts[0] < 1 || counts[1] < 1) {
      throw call.unsupported("pooled_shape");
    }
    float scale = (float) call.real("spatial_scale", 1);
    return boxes.size(0) == 0
        ? zeros(x.dtype(), 0, x.size(1), counts[0], counts[1])
        : stack(
            boxes.size(0),
            region -> {
              Tensor box = boxes.get(region);
              long[] corners =
                  DoubleStream.of(box.get("1:").toDoubleArray())
                      .mapToLong(corner -> awayFromZero((float) corner * scale))
                      .toArray();
              Tensor image = x.get((long) box.get(0).item());
              return pooled(
                  pooled(image, 1, corners[1], corners[3], counts[0]),
                  2,
                  corners[0],
                  corners[2],
                  counts[1]);
            });
  }

  private static long awayFromZero(float x) {
    return Math.round(Math.abs((double) x)) * (long) Math.signum(x);
  }

  /**
   * A bin that lies outside the image gives 0. Its bounds are rounded in float32, as runtimes do.
   */
  private static Tensor pooled(Tensor image, int axis, long first, long last, long count) {
    float bin = (float) Math.max(last - first + 1, 1) / (float) count;
    Tensor lines = image.moveAxis(axis, 0);
    return stack(
            count,
            i -> {
              long start = Math.clamp(first + (long) Math.floor((float) i * bin), 0, lines.size(0));
              long end =
                  Math.clamp(first + (long) Math.ceil((float) (i + 1) * bin), 0, lines.size(0));
              return end > start
                  ? lines.get(Index.slice(start, end)).max(0)
                  : zeros(image.dtype(), lines.size(1), lines.size(2));
            })
        .moveAxis(0, axis);
  }
}
