package dev.balboa.onnx.ops;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.onesLike;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.sub;
import static dev.balboa.Balboa.where;
import static dev.balboa.Balboa.zeros;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT64;
import static dev.balboa.onnx.ops.Operator.single;

import dev.balboa.Index;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Samples images at given positions. */
final class GridOps {
  /** The parameter of Keys' cubic kernel. */
  private static final double A = -0.75;

  /** A cell for each position, and its weight. */
  private record Tap(Tensor cell, Tensor weight) {}

  private GridOps() {}

  static @Nullable Operator find(String op) {
    return switch (op) {
      case "GridSample" -> single(GridOps::sampled);
      case "AffineGrid" -> single(GridOps::affine);
      case "RoiAlign" -> single(GridOps::regions);
      default -> null;
    };
  }

  /** The grid has its coordinates in the opposite order to the image's axes. */
  private static Tensor sampled(Call call) {
    Tensor image = call.layouts().toLast(Inputs.ranked(call.x(), 3, 5));
    List<Tensor> coordinates =
        Shapes.wide(Inputs.ranked(call.input(1), image.rank(), image.rank()))
            .unstack(-1)
            .reversed();
    List<Tap> taps =
        List.of(
            new Tap(
                Iota.along(coordinates.getFirst(), 0),
                Scalars.of("GridSample", coordinates.getFirst().dtype(), 1)));
    for (int axis = 0; axis < image.rank() - 2; axis++) {
      Tensor size = Size.of(image, axis + 1).tensor();
      List<Tap> along =
          taps(call, coordinates.get(axis), size).stream()
              .map(tap -> bounded(call, tap, size))
              .toList();
      taps =
          taps.stream()
              .flatMap(a ->
                  along.stream()
                      .map(b ->
                          new Tap(a.cell().mul(size).add(b.cell()), a.weight().mul(b.weight()))))
              .toList();
    }
    Tensor rows = Reshape.joinFirst(image, image.rank() - 1);
    Tensor sum =
        taps.stream()
            .map(tap -> rows.take(tap.cell(), 0).mul(tap.weight().expandDims(-1)))
            .reduce(Tensor::add)
            .orElseThrow();
    return call.layouts().fromLast(sum.cast(image.dtype()));
  }

  private static List<Tap> taps(Call call, Tensor coordinate, Tensor size) {
    Tensor length = size.cast(coordinate.dtype());
    Tensor at =
        call.flag("align_corners")
            ? coordinate.add(1).div(2).mul(length.sub(1))
            : coordinate.add(1).mul(length).sub(1).div(2);
    Tensor cell = at.floor().cast(INT64);
    Tensor t = at.sub(at.floor());
    return switch (call.text("mode", "linear")) {
      case "nearest" -> List.of(new Tap(at.round().cast(INT64), onesLike(at)));
      case "linear", "bilinear" -> List.of(new Tap(cell, sub(1, t)), new Tap(cell.add(1), t));
      case "cubic", "bicubic" ->
          List.of(
              new Tap(cell.sub(1), far(t.add(1))),
              new Tap(cell, near(t)),
              new Tap(cell.add(1), near(sub(1, t))),
              new Tap(cell.add(2), far(sub(2, t))));
      default -> throw call.unsupported("mode");
    };
  }

  private static Tensor near(Tensor distance) {
    return distance.mul(A + 2).sub(A + 3).mul(distance.square()).add(1);
  }

  private static Tensor far(Tensor distance) {
    return distance.sub(5).mul(distance).add(8).mul(distance).sub(4).mul(A);
  }

  private static Tap bounded(Call call, Tap tap, Tensor size) {
    Tensor clamped = tap.cell().maximum(0).minimum(size.sub(1));
    return switch (call.text("padding_mode", "zeros")) {
      case "zeros" -> new Tap(clamped, where(clamped.eq(tap.cell()), tap.weight(), 0));
      case "border" -> new Tap(clamped, tap.weight());
      case "reflection" -> {
        boolean repeatsEdge = !call.flag("align_corners");
        Tensor period = size.mul(2).sub(repeatsEdge ? 0 : 2).maximum(1);
        Tensor phase = tap.cell().remainder(period);
        yield new Tap(
            where(phase.lt(size), phase, period.sub(phase).sub(repeatsEdge ? 1 : 0)), tap.weight());
      }
      default -> throw call.unsupported("padding_mode");
    };
  }

  private static Tensor affine(Call call) {
    Tensor theta = Inputs.ranked(call.x(), 3, 3);
    List<Size> all = Inputs.sizes(call.input(1));
    List<Size> sizes = all.subList(2, all.size());
    Tensor grid = theta.get("..., -1");
    for (int axis = 0; axis < sizes.size(); axis++) {
      Tensor cells = Iota.of(sizes.get(axis)).cast(theta.dtype()).mul(2);
      Tensor length = sizes.get(axis).tensor().cast(theta.dtype());
      Tensor line =
          (call.flag("align_corners")
                  ? cells.div(length.sub(1).maximum(1))
                  : cells.add(1).div(length))
              .sub(1);
      Tensor column = Shapes.slice(theta, 2, Index.at(sizes.size() - 1L - axis));
      grid =
          grid.expandDims(-2)
              .add(Shapes.withRank(column, axis + 3).moveAxis(-2, 0).mul(line.expandDims(1)));
    }
    return grid;
  }

  /**
   * An average of bilinear samples is a product with a matrix on each side. It needs the regions'
   * values.
   */
  private static Tensor regions(Call call) {
    if (!call.text("mode", "avg").equals("avg")) {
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
              Tensor rows = bins(call, box[1], box[3], height, x.size(2));
              return rows.matmul(x.get(owners[(int) region]))
                  .matmul(bins(call, box[0], box[2], width, x.size(3)).transpose());
            });
  }

  /** Returns each cell's weight in each bin along one axis. */
  private static Tensor bins(Call call, double low, double high, int count, long size) {
    boolean shifts =
        call.isSince(16)
            && call.text("coordinate_transformation_mode", "half_pixel").equals("half_pixel");
    double scale = call.real("spatial_scale", 1);
    double bin = (shifts ? (high - low) * scale : Math.max((high - low) * scale, 1)) / count;
    long samples =
        call.flag("sampling_ratio")
            ? call.axis("sampling_ratio")
            : Math.max((long) Math.ceil(bin), 1);
    Tensor at =
        arange(FLOAT64, 0, Math.multiplyExact(samples, count), 1)
            .add(0.5)
            .mul(bin / samples)
            .add(low * scale - (shifts ? 0.5 : 0))
            .reshape(count, samples, 1);
    Tensor weights = sub(1, at.clip(0, size - 1).sub(arange(FLOAT64, 0, size, 1)).abs()).maximum(0);
    return where(at.ge(-1).logicalAnd(at.le(size)), weights, 0).mean(1).cast(call.x().dtype());
  }
}
