package dev.balboa.onnx.ops;

import static dev.balboa.Balboa.full;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT64;
import static dev.balboa.onnx.ops.Operator.single;

import dev.balboa.DType;
import dev.balboa.Index;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The operators that read or change a shape, or make a tensor from sizes. */
final class ShapeOps {
  private ShapeOps() {}

  static @Nullable Operator find(String op) {
    return switch (op) {
      case "Identity" -> single(Call::x);
      case "Constant" -> single(ShapeOps::constant);
      case "Shape" -> single(ShapeOps::shape);
      case "Size" -> single(call -> Sizes.product(Sizes.of(call.x())).tensor());
      case "Reshape" -> single(ShapeOps::reshaped);
      case "Flatten" -> single(ShapeOps::flattened);
      case "Squeeze" -> single(call -> call.x().squeeze(Inputs.axes(call.integers("axes", 1))));
      case "Unsqueeze" -> single(ShapeOps::unsqueezed);
      case "Transpose" -> single(ShapeOps::transposed);
      case "Expand" -> single(ShapeOps::expanded);
      case "Tile" -> single(ShapeOps::tiled);
      case "DepthToSpace" -> single(ShapeOps::depthToSpace);
      case "SpaceToDepth" -> single(ShapeOps::spaceToDepth);
      case "ConstantOfShape" ->
          single(call ->
              full(
                  Inputs.vector(call.x()),
                  call.has("value") ? Inputs.single(call.get("value", Tensor.class)) : tensor(0f)));
      case "EyeLike" ->
          single(call ->
              diagonals(Inputs.ranked(call.x(), 2, 2))
                  .eq(call.integer("k", 0))
                  .cast(call.type("dtype", call.x().dtype())));
      case "Trilu" -> single(ShapeOps::triangle);
      case "Range" ->
          single(call ->
              range(
                  Inputs.single(call.x()),
                  Inputs.single(call.input(1)),
                  Inputs.single(call.input(2))));
      default -> null;
    };
  }

  private static Tensor constant(Call call) {
    return switch (call.node().attributes().values().stream().findAny().orElse("")) {
      case Tensor value -> value;
      case Long value -> tensor(value.longValue());
      case Float value -> tensor(value.floatValue());
      case long[] values -> Sizes.vector(values);
      case double[] values -> tensor(values).cast(FLOAT32);
      default -> throw new IllegalArgumentException("it holds no numbers.");
    };
  }

  private static Tensor shape(Call call) {
    Tensor x = call.x();
    Tensor sizes = x.shape().isFullyDefined() ? Sizes.vector(x.shape().toArray()) : x.shapeTensor();
    return call.has("start") || call.has("end")
        ? sizes.get(Index.slice(call.integer("start", 0), call.integer("end", x.rank())))
        : sizes;
  }

  /** A size of 0 stands for the input's own, unless zeros are allowed. */
  private static Tensor reshaped(Call call) {
    Tensor x = call.x();
    List<Size> sizes = Inputs.sizes(call.input(1));
    for (int axis = 0; axis < Math.min(sizes.size(), x.rank()) && !call.flag("allowzero"); axis++) {
      Size size = sizes.get(axis);
      if (!size.isKnown()) {
        sizes.set(
            axis, Size.of(where(size.tensor().eq(0), Size.of(x, axis).tensor(), size.tensor())));
      } else if (size.value() == 0) {
        sizes.set(axis, Size.of(x, axis));
      }
    }
    return Reshape.to(x, sizes);
  }

  private static Tensor flattened(Call call) {
    List<Size> sizes = Sizes.of(call.x());
    int axis = call.integer("axis", 1) == sizes.size() ? sizes.size() : call.axisOr(1);
    return Reshape.to(
        call.x(),
        List.of(
            Sizes.product(sizes.subList(0, axis)),
            Sizes.product(sizes.subList(axis, sizes.size()))));
  }

  private static Tensor unsqueezed(Call call) {
    int[] axes = Inputs.axes(call.integers("axes", 1));
    Tensor result = call.x();
    int rank = result.rank() + axes.length;
    for (int axis :
        IntStream.of(axes)
            .map(each -> Axes.resolve("Unsqueeze", call.x(), each, rank))
            .sorted()
            .toArray()) {
      result = result.expandDims(axis);
    }
    return result;
  }

  private static Tensor transposed(Call call) {
    if (!call.has("perm")) {
      return call.x().transpose();
    }
    int[] order = LongStream.of(call.integers("perm")).mapToInt(Inputs::narrowed).toArray();
    int rank = call.x().rank();
    // These two surround the layers of models that come from a format whose channels are last.
    if (rank > 2
        && Arrays.equals(
            order, IntStream.range(0, rank).map(i -> ChannelsLast.place(i, rank)).toArray())) {
      return call.layouts().fromLast(call.x());
    }
    boolean movesLast =
        rank > 2
            && Arrays.equals(
                order,
                IntStream.range(0, rank)
                    .map(i -> i == 0 ? 0 : i == rank - 1 ? 1 : i + 1)
                    .toArray());
    return movesLast ? call.layouts().toLast(call.x()) : call.x().permuteDims(order);
  }

  /** The given sizes broadcast too. */
  private static Tensor expanded(Call call) {
    List<Size> sizes = Inputs.sizes(call.input(1));
    Tensor x = Shapes.withRank(call.x(), sizes.size());
    sizes.addAll(0, Collections.nCopies(x.rank() - sizes.size(), Size.of(1)));
    for (int axis = 0; axis < x.rank(); axis++) {
      Size size = sizes.get(axis);
      if (size.equals(Size.of(1))) {
        sizes.set(axis, Size.of(x, axis));
      } else if (!size.isKnown() && x.shape().size(axis) != 1) {
        sizes.set(
            axis, Size.of(where(size.tensor().eq(1), Size.of(x, axis).tensor(), size.tensor())));
      }
    }
    return x.broadcastTo(Sizes.vector(sizes));
  }

  private static Tensor tiled(Call call) {
    Tensor result = call.x();
    List<Size> times = Inputs.sizes("the repeats", call.input(1), result.rank());
    for (int axis = 0; axis < times.size(); axis++) {
      if (!times.get(axis).equals(Size.of(1))) {
        List<Size> sizes = Sizes.of(result);
        sizes.add(axis, times.get(axis));
        result = result.expandDims(axis).broadcastTo(Sizes.vector(sizes)).flatten(axis, axis + 1);
      }
    }
    return result;
  }

  private static Tensor depthToSpace(Call call) {
    int block = call.axis("blocksize");
    Tensor x = Inputs.ranked(call.x(), 4, 4);
    Tensor cells =
        switch (call.text("mode", "DCR")) {
          case "DCR" ->
              Shapes.runs(Shapes.runs(x, 1, block), 2, block).permuteDims(0, 3, 4, 1, 5, 2);
          case "CRD" -> x.unflatten(1, -1, block, block).permuteDims(0, 1, 4, 2, 5, 3);
          default -> throw call.unsupported("mode");
        };
    return cells.flatten(4, 5).flatten(2, 3);
  }

  private static Tensor spaceToDepth(Call call) {
    int block = call.axis("blocksize");
    return Inputs.ranked(call.x(), 4, 4)
        .unflatten(3, -1, block)
        .unflatten(2, -1, block)
        .permuteDims(0, 3, 5, 1, 2, 4)
        .flatten(1, 3);
  }

  /** Returns each column less each row, for the last two axes. */
  private static Tensor diagonals(Tensor x) {
    return Iota.of(Size.of(x, x.rank() - 1)).sub(Iota.of(Size.of(x, x.rank() - 2)).expandDims(1));
  }

  private static Tensor triangle(Call call) {
    Tensor diagonals = diagonals(Inputs.ranked(call.x(), 2));
    Tensor k = call.has(1) ? Inputs.single(call.input(1)) : tensor(0L);
    return where(
        call.integer("upper", 1) != 0 ? diagonals.ge(k) : diagonals.le(k),
        call.x(),
        Scalars.zero(call.x().dtype()));
  }

  private static Tensor range(Tensor start, Tensor limit, Tensor delta) {
    DType wide = start.dtype().isFloating() ? FLOAT64 : INT64;
    Tensor step =
        RuntimeCheck.that("Range", delta.ne(0), "the step must not be 0", delta.cast(wide));
    Tensor span = limit.cast(wide).sub(start.cast(wide));
    Tensor count =
        wide == FLOAT64 ? span.div(step).ceil().cast(INT64) : span.neg().floorDivide(step).neg();
    return Iota.of(Size.of(count)).cast(wide).mul(step).add(start.cast(wide)).cast(start.dtype());
  }
}
