package dev.balboa.onnx.ops;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.INT64;
import static dev.balboa.onnx.ops.Operator.single;

import dev.balboa.Index;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.ops.indexing.ResolveIndices;
import dev.balboa.internal.ops.indexing.Scatter;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The operators that read or replace elements by their indices. */
final class GatherOps {
  private GatherOps() {}

  static @Nullable Operator find(String op) {
    return switch (op) {
      case "Gather" -> single(GatherOps::gathered);
      case "GatherElements" -> single(GatherOps::elements);
      case "GatherND" -> single(GatherOps::rows);
      case "Scatter", "ScatterElements" -> single(GatherOps::scatteredElements);
      case "ScatterND" -> single(GatherOps::scatteredRows);
      case "TensorScatter" -> single(GatherOps::cached);
      case "OneHot" -> single(GatherOps::oneHot);
      case "ReverseSequence" -> single(GatherOps::reversed);
      default -> null;
    };
  }

  /** A single index gives a view, through which a trace still knows an entry of a shape. */
  private static Tensor gathered(Call call) {
    Tensor indices = call.input(1);
    return indices instanceof Dense && indices.rank() == 0 && indices.dtype().isInteger()
        ? Shapes.slice(call.x(), call.axisOr(0), Index.at(indices.getLong()))
        : call.x().take(indices, call.axisOr(0));
  }

  /** Along the other axes the indices may be fewer than the elements. */
  private static Tensor elements(Call call) {
    int axis = call.axisOr(0);
    Tensor indices = Inputs.ranked(call.input(1), call.x().rank(), call.x().rank());
    List<Size> sizes = Sizes.of(indices);
    sizes.set(axis, Size.of(call.x(), axis));
    return DynamicSlice.apply(call.x(), Sizes.vector(new long[sizes.size()]), Sizes.vector(sizes))
        .takeAlongAxis(indices, axis);
  }

  /** Returns row-major positions among a tensor's first few axes, from an index for each. */
  private static Tensor positions(Call call, List<Tensor> indices) {
    Tensor positions = tensor(0L);
    for (int axis = 0; axis < indices.size(); axis++) {
      positions =
          positions
              .mul(Size.of(call.x(), axis).tensor())
              .add(ResolveIndices.along(call.node().op(), indices.get(axis), call.x(), axis));
    }
    return positions;
  }

  private static Tensor rows(Call call) {
    List<Tensor> indices = new ArrayList<>(call.input(1).unstack(-1));
    Tensor first = indices.getFirst();
    indices.addAll(
        0,
        IntStream.range(0, call.integer("batch_dims", 0))
            .mapToObj(axis -> Iota.along(first, axis))
            .toList());
    return Reshape.joinFirst(call.x(), indices.size()).take(positions(call, indices), 0);
  }

  private static Tensor scatteredElements(Call call) {
    Tensor given = Inputs.ranked(call.input(1), call.x().rank(), call.x().rank());
    int along = call.axisOr(0);
    return scattered(
        call,
        IntStream.range(0, given.rank())
            .mapToObj(axis -> axis == along ? given : Iota.along(given, axis))
            .toList(),
        call.input(2));
  }

  private static Tensor scatteredRows(Call call) {
    return scattered(call, call.input(1).unstack(-1), call.input(2));
  }

  private static Tensor scattered(Call call, List<Tensor> indices, Tensor updates) {
    Scatter.Mode mode =
        switch (call.text("reduction", "none")) {
          case "none" -> Scatter.Mode.SET;
          case "add" -> Scatter.Mode.ADD;
          case "mul" -> Scatter.Mode.MUL;
          case "min" -> Scatter.Mode.MIN;
          case "max" -> Scatter.Mode.MAX;
          default -> throw call.unsupported("reduction");
        };
    Tensor positions = positions(call, indices);
    Tensor rows = Reshape.joinFirst(call.x(), indices.size());
    return Shapes.like(
        new Scatter(call.node().op(), mode)
            .call(
                rows,
                positions.flatten(),
                Reshape.joinFirst(updates.cast(rows.dtype()), positions.rank())),
        call.x());
  }

  /** Writes each member of a batch into a cache, from its own position on. */
  private static Tensor cached(Call call) {
    int along = call.axisOr(-2);
    Tensor updates = call.input(1);
    List<Tensor> indices = new ArrayList<>();
    IntStream.rangeClosed(0, along)
        .forEach(
            axis -> indices.add(Shapes.along(Iota.of(Size.of(updates, axis)), axis, along + 1)));
    Tensor places =
        call.has(2)
            ? indices.get(along).add(Shapes.along(call.input(2), 0, along + 1))
            : indices.get(along);
    indices.set(
        along,
        call.text("mode", "linear").equals("circular")
            ? places.remainder(Size.of(call.x(), along).tensor())
            : places);
    return scattered(call, indices, updates);
  }

  /** An index that is out of range turns nothing on. */
  private static Tensor oneHot(Call call) {
    Tensor depth = Inputs.single(call.input(1)).cast(INT64);
    Tensor given = call.x().cast(INT64);
    Tensor indices = call.isSince(11) ? where(given.lt(0), given.add(depth), given) : given;
    Tensor isOn = indices.expandDims(-1).eq(Iota.of(Size.of(depth)));
    return where(isOn, call.input(2).get(1), call.input(2).get(0))
        .moveAxis(-1, call.integer("axis", -1));
  }

  private static Tensor reversed(Call call) {
    Tensor x = call.x();
    int time = call.integer("time_axis", 0);
    Tensor lengths = Shapes.along(call.input(1), call.integer("batch_axis", 1), x.rank());
    Tensor steps = Shapes.withRank(Iota.along(x, time), x.rank());
    return x.takeAlongAxis(where(steps.lt(lengths), lengths.sub(1).sub(steps), steps), time);
  }
}
