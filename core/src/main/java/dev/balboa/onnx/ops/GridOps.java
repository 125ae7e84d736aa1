package dev.balboa.onnx.ops;

import static dev.balboa.Balboa.onesLike;
import static dev.balboa.Balboa.sub;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.INT64;
import static dev.balboa.onnx.ops.Operator.single;

import dev.balboa.Index;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.window.SlidingWindow;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Types;
import java.util.List;
import java.util.function.BiFunction;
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
      case "DeformConv" -> single(GridOps::deformed);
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
    return call.layouts()
        .fromLast(
            interpolated(
                call,
                image,
                Iota.along(coordinates.getFirst(), 0),
                (axis, size) -> taps(call, coordinates.get(axis), size)));
  }

  /**
   * Sums the taps of a batch of images whose channels are last.
   *
   * @param owners the image that each position reads
   * @param tapsAlong gives the taps along a spatial axis of some size
   */
  private static Tensor interpolated(
      Call call, Tensor images, Tensor owners, BiFunction<Integer, Tensor, List<Tap>> tapsAlong) {
    List<Tap> taps =
        List.of(new Tap(owners, Scalars.of(call.node().op(), Types.working(images.dtype()), 1)));
    for (int axis = 0; axis < images.rank() - 2; axis++) {
      Tensor size = Size.of(images, axis + 1).tensor();
      List<Tap> along =
          tapsAlong.apply(axis, size).stream().map(tap -> bounded(call, tap, size)).toList();
      taps =
          taps.stream()
              .flatMap(a ->
                  along.stream()
                      .map(b ->
                          new Tap(a.cell().mul(size).add(b.cell()), a.weight().mul(b.weight()))))
              .toList();
    }
    Tensor rows = Reshape.joinFirst(images, images.rank() - 1);
    return taps.stream()
        .map(tap -> rows.take(tap.cell(), 0).mul(tap.weight().expandDims(-1)))
        .reduce(Tensor::add)
        .orElseThrow()
        .cast(images.dtype());
  }

  /**
   * Samples each window at its displaced cells, which then count as the channels of a pointwise
   * convolution.
   */
  private static Tensor deformed(Call call) {
    Tensor weights = Inputs.ranked(call.input(1), 3, 5);
    Shape window = weights.shape().slice(2, weights.rank());
    long groups = call.integer("offset_group", 1);
    Tensor offsets =
        Shapes.wide(Inputs.ranked(call.input(2), weights.rank(), weights.rank()))
            .unflatten(1, groups, window.numElements(), window.rank());
    List<Tensor> shifts = offsets.unstack(3);
    Tensor images =
        Reshape.joinFirst(
            Inputs.ranked(call.x(), weights.rank(), weights.rank())
                .unflatten(1, groups, -1)
                .moveAxis(2, -1),
            2);
    Tensor owners =
        Iota.along(shifts.getFirst(), 0).mul(groups).add(Iota.along(shifts.getFirst(), 1));
    Tensor samples =
        interpolated(
            call,
            images,
            owners,
            (axis, _) -> linear(displaced(call, window, axis, shifts.get(axis))));
    if (call.has(4)) {
      samples =
          samples.mul(call.input(4).unflatten(1, groups, window.numElements()).expandDims(-1));
    }
    Tensor cells = samples.moveAxis(2, -1).moveAxis(1, -3).flatten(-3, -1);
    Tensor sums = ConvolutionOps.pointwise(call, cells, weights.flatten(1, -1));
    return call.layouts().fromLast(call.has(3) ? sums.add(call.input(3)) : sums);
  }

  /**
   * Returns positions along an axis, given shifts of {@code [batch, group, cell of the window,
   * output...]}.
   */
  private static Tensor displaced(Call call, Shape window, int axis, Tensor shifts) {
    SlidingWindow slide = new Sliding(call, window.rank()).stated(axis);
    Tensor inWindow =
        Iota.along(shifts, 2)
            .floorDivide(window.slice(axis + 1, window.rank()).numElements())
            .remainder(window.size(axis));
    return shifts.add(
        Iota.along(shifts, 3 + axis)
            .mul(slide.stride())
            .add(inWindow.mul(slide.dilation()))
            .sub(slide.before())
            .cast(shifts.dtype()));
  }

  private static List<Tap> linear(Tensor at) {
    Tensor cell = at.floor().cast(INT64);
    Tensor t = at.sub(at.floor());
    return List.of(new Tap(cell, sub(1, t)), new Tap(cell.add(1), t));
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
      case "linear", "bilinear" -> linear(at);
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
}
