package dev.balboa.onnx.ops;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.onnx.ops.Operator.single;

import dev.balboa.Index;
import dev.balboa.InvalidShapeException;
import dev.balboa.PadMode;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The operators that cut, join and pad. */
final class SliceOps {
  private SliceOps() {}

  static @Nullable Operator find(String op) {
    return switch (op) {
      case "Slice" -> single(SliceOps::sliced);
      case "Concat" -> single(SliceOps::joined);
      case "Split" -> SliceOps::split;
      case "Pad" -> single(SliceOps::padded);
      case "CenterCropPad" -> single(SliceOps::centred);
      default -> null;
    };
  }

  private static Tensor sliced(Call call) {
    List<Size> starts = Inputs.sizes(call.integers("starts", 1));
    List<Size> ends = Inputs.sizes("the ends", call.integers("ends", 2), starts.size());
    int[] axes = call.axesOrAll(3);
    ChannelsLast layouts = call.layouts();
    boolean isImage = layouts.isImage(call.x());
    Tensor result = isImage ? layouts.toLast(call.x()) : call.x();
    for (int i = 0; i < starts.size(); i++) {
      int axis = isImage ? ChannelsLast.place(axes[i], result.rank()) : axes[i];
      long step = call.has(4) ? Inputs.longs(call.input(4))[i] : 1;
      result =
          slice(result, axis, starts.get(i), ends.get(i), Math.clamp(step, -(1L << 62), 1L << 62));
    }
    return isImage ? layouts.fromLast(result) : result;
  }

  private static Tensor slice(Tensor x, int axis, Size start, Size end, long step) {
    Size size = Size.of(x, axis);
    if (start.isKnown() && end.isKnown() && (step > 0 || start.value() >= -1 || size.isKnown())) {
      // Going backwards from before the start, Python takes nothing and ONNX the first element.
      long first =
          step < 0 && size.value() > 0 ? Math.max(start.value(), -size.value()) : start.value();
      return Shapes.slice(
          x,
          axis,
          Index.slice(
              Math.clamp(first, -(1L << 62), 1L << 62),
              Math.clamp(end.value(), -(1L << 62), 1L << 62),
              step));
    }
    Tensor last = step > 0 ? size.tensor() : size.tensor().sub(1);
    Tensor from = wrapped(start, size).maximum(0).minimum(last);
    Tensor to = wrapped(end, size).maximum(step > 0 ? 0 : -1).minimum(last);
    Tensor run =
        step > 0
            ? DynamicSlice.along(x, axis, Size.of(from), Size.of(to.sub(from).maximum(0)))
            : DynamicSlice.along(x, axis, Size.of(to.add(1)), Size.of(from.sub(to).maximum(0)));
    return step == 1 ? run : Shapes.slice(run, axis, Index.all().step(step));
  }

  private static Tensor wrapped(Size position, Size size) {
    return where(position.tensor().lt(0), position.plus(size).tensor(), position.tensor());
  }

  private static Tensor joined(Call call) {
    ChannelsLast layouts = call.layouts();
    return call.axis("axis") == 1 && call.inputs().stream().anyMatch(layouts::isImage)
        ? layouts.fromLast(concat(call.inputs().stream().map(layouts::toLast).toList(), -1))
        : concat(call.inputs(), call.axis("axis"));
  }

  /** Without lengths, the parts are equal but for a shorter last one. */
  private static List<Tensor> split(Call call) {
    int axis = call.axisOr(0);
    int count = call.node().outputs().size();
    Size size = Size.of(call.x(), axis);
    List<Size> lengths = Inputs.sizes(call.integers("split", 1));
    if (lengths.isEmpty()) {
      Size each = size.plus(Size.of(count - 1)).dividedBy(count);
      lengths.addAll(Collections.nCopies(count - 1, each));
      lengths.add(size.minus(each.times(Size.of(count - 1))));
    }
    List<Tensor> parts = new ArrayList<>();
    Size start = Size.of(0);
    for (Size length : lengths) {
      parts.add(run(call, axis, start, length));
      start = start.plus(length);
    }
    if (start.isKnown() && size.isKnown() && !start.equals(size)) {
      throw new InvalidShapeException(
          "its parts come to %s, not %s.".formatted(start.value(), size.value()));
    }
    return parts;
  }

  private static Tensor run(Call call, int axis, Size start, Size length) {
    ChannelsLast layouts = call.layouts();
    return layouts.isImage(call.x())
        ? layouts.fromLast(
            DynamicSlice.along(
                layouts.toLast(call.x()), ChannelsLast.place(axis, call.x().rank()), start, length))
        : DynamicSlice.along(call.x(), axis, start, length);
  }

  private static Tensor padded(Call call) {
    int rank = call.x().rank();
    int[] axes = call.axesOrAll(3);
    List<Size> widths =
        spread(Inputs.sizes("the pads", call.integers("pads", 1), 2 * axes.length), axes, rank);
    if (!call.layouts().isImage(call.x())) {
      return padded(call, call.x(), widths);
    }
    Collections.rotate(widths.subList(1, rank), -1);
    Collections.rotate(widths.subList(rank + 1, 2 * rank), -1);
    return call.layouts().fromLast(padded(call, call.layouts().toLast(call.x()), widths));
  }

  private static Tensor padded(Call call, Tensor x, List<Size> widths) {
    return switch (call.text("mode", "constant")) {
      case "constant" ->
          Shapes.padded(
              x,
              widths,
              call.has(2)
                  ? Inputs.single(call.input(2))
                  : tensor(call.real("value", 0)).cast(x.dtype()));
      case "edge" -> withElements(x, widths, PadMode.EDGE);
      case "reflect" -> withElements(x, widths, PadMode.REFLECT);
      case "wrap" -> withElements(x, widths, PadMode.WRAP);
      default -> throw call.unsupported("mode");
    };
  }

  /** Turns the widths of some axes into those of all. */
  private static List<Size> spread(List<Size> widths, int[] axes, int rank) {
    List<Size> all = new ArrayList<>(Collections.nCopies(2 * rank, Size.of(0)));
    for (int i = 0; i < axes.length; i++) {
      all.set(axes[i], widths.get(i));
      all.set(rank + axes[i], widths.get(axes.length + i));
    }
    return all;
  }

  private static Tensor withElements(Tensor x, List<Size> widths, PadMode mode) {
    long[] known = Inputs.longs(Sizes.vector(widths));
    Tensor cropped =
        Shapes.padded(
            x,
            LongStream.of(known).mapToObj(width -> Size.of(Math.min(width, 0))).toList(),
            Scalars.zero(x.dtype()));
    long[][] pairs = new long[x.rank()][];
    Arrays.setAll(
        pairs, axis -> new long[] {Math.max(known[axis], 0), Math.max(known[x.rank() + axis], 0)});
    return cropped.pad(pairs, mode);
  }

  /** An odd cell is added or cut at the end. */
  private static Tensor centred(Call call) {
    Tensor x = call.x();
    int[] axes = call.axesOrAll(2);
    List<Size> sizes = Inputs.sizes("the sizes", call.input(1), axes.length);
    List<Size> widths = new ArrayList<>(Collections.nCopies(2 * axes.length, Size.of(0)));
    for (int i = 0; i < axes.length; i++) {
      Size growth = sizes.get(i).minus(Size.of(x, axes[i]));
      widths.set(
          i,
          Shapes.positive(growth)
              .dividedBy(2)
              .minus(Shapes.positive(Size.of(0).minus(growth)).dividedBy(2)));
      widths.set(axes.length + i, growth.minus(widths.get(i)));
    }
    return Shapes.padded(x, spread(widths, axes, x.rank()), Scalars.zero(x.dtype()));
  }
}
