package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.BOOL;
import static dev.balboa.tensorflow.loaders.Arity.taking;
import static dev.balboa.tensorflow.loaders.Arity.takingAll;
import static dev.balboa.tensorflow.nodes.Operation.binary;

import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.functions.Arrangements;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The ops that join, split, repeat and reorder tensors. */
final class LayoutLoaders {
  private LayoutLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "ConcatV2" ->
          _ ->
              Operation.single(
                  in -> concat(in.subList(0, in.size() - 1), Inputs.axis(in.getLast())));
      case "Concat" ->
          _ -> Operation.single(in -> concat(in.subList(1, in.size()), Inputs.axis(in.getFirst())));
      case "ParallelConcat" -> _ -> Operation.single(in -> concat(in, 0));
      case "Pack" -> node -> pack(node);
      case "Unpack" -> node -> unpack(node);
      case "Split" -> node -> split(node);
      case "SplitV" -> node -> splitInto(node);
      case "Tile" -> _ -> binary(LayoutLoaders::tile);
      case "ReverseV2" -> _ -> binary((x, axes) -> flip(x, Inputs.axes(axes)));
      case "Reverse" -> _ -> binary(LayoutLoaders::flipMarked);
      case "ReverseSequence" -> node -> reverseSequence(node);
      case "Roll" ->
          node ->
              taking(
                  node, 3, in -> roll(in.get(0), Inputs.longs(in.get(1)), Inputs.axes(in.get(2))));
      default -> null;
    };
  }

  private static Operation pack(NodeView node) {
    int axis = Inputs.narrowed(node.integer("axis", 0));
    return Operation.single(in -> stack(in, axis));
  }

  private static Operation unpack(NodeView node) {
    int axis = Inputs.narrowed(node.integer("axis", 0));
    long count = node.integer("num");
    return takingAll(
        node,
        1,
        in -> {
          Tensor x = in.getFirst();
          long[] sizes = x.shape().toArray();
          sizes[Axes.resolve("Unpack", x, axis)] = count;
          return EnsureShape.to("Unpack", "the tensor", x, new Spec(x.dtype(), Shape.of(sizes)))
              .unstack(axis);
        });
  }

  private static Operation split(NodeView node) {
    int parts = Inputs.narrowed(node.integer("num_split"));
    return takingAll(node, 2, in -> in.get(1).split(parts, Inputs.axis(in.get(0))));
  }

  private static Operation splitInto(NodeView node) {
    int parts = Inputs.narrowed(node.integer("num_split"));
    return takingAll(
        node,
        3,
        in -> {
          Tensor x = in.get(0);
          int axis = Inputs.axis("SplitV", in.get(2), x);
          List<Tensor> pieces = new ArrayList<>();
          Size start = Size.of(0);
          for (Size length :
              Inputs.sizes("the sizes", lengths(in.get(1), Size.of(x, axis)), parts)) {
            pieces.add(DynamicSlice.along(x, axis, start, length));
            start = start.plus(length);
          }
          return pieces;
        });
  }

  /** Gives what is left of an axis to the length that is -1. */
  private static Tensor lengths(Tensor given, Size total) {
    Tensor sizes = Inputs.vector(given);
    Tensor isOpen = sizes.eq(-1);
    Tensor rest = total.tensor().sub(sizes.maximum(0).sum());
    Tensor fits = isOpen.sum().eq(1).logicalOr(rest.eq(0).logicalAnd(isOpen.any().logicalNot()));
    return RuntimeCheck.that(
        "SplitV",
        fits,
        "the sizes must add up to that of the axis, or one must be -1",
        where(isOpen, rest, sizes));
  }

  private static Tensor tile(Tensor x, Tensor multiples) {
    List<Size> times = Inputs.sizes("the multiples", multiples, x.rank());
    Tensor tiled = x;
    for (int axis = x.rank() - 1; axis >= 0; axis--) {
      if (!times.get(axis).equals(Size.of(1))) {
        tiled = Arrangements.stretch(tiled, axis, axis, times.get(axis));
      }
    }
    return tiled;
  }

  private static Tensor flip(Tensor x, int[] axes) {
    return axes.length == 0 ? x : x.flip(axes);
  }

  private static Tensor flipMarked(Tensor x, Tensor marks) {
    boolean[] marked =
        EnsureShape.to("Reverse", "the marks", marks, new Spec(BOOL, Shape.vector(x.rank())))
            .toBooleanArray();
    return flip(x, IntStream.range(0, marked.length).filter(axis -> marked[axis]).toArray());
  }

  private static Operation reverseSequence(NodeView node) {
    String op = node.op();
    int sequenceAxis = Inputs.narrowed(node.integer("seq_dim"));
    int batchAxis = Inputs.narrowed(node.integer("batch_dim", 0));
    if (sequenceAxis == batchAxis || Math.min(sequenceAxis, batchAxis) < 0) {
      throw node.unsupported(batchAxis < 0 ? "batch_dim" : "seq_dim");
    }
    return binary((x, given) -> {
      Inputs.ranked(x, Math.max(sequenceAxis, batchAxis) + 1);
      Spec onePerRow = new Spec(given.dtype(), Shape.vector(x.shape().size(batchAxis)));
      Size limit = Size.of(x, sequenceAxis).plus(Size.of(1));
      Tensor checked =
          FlatAxes.positions(op, EnsureShape.to(op, "the lengths", given, onePerRow), limit);
      Tensor lengths = FlatAxes.leading(checked, x.rank() - batchAxis);
      Tensor steps = Iota.along(x, sequenceAxis);
      Tensor sources = where(steps.lt(lengths), lengths.sub(1).sub(steps), steps);
      while (sources.rank() < x.rank()) {
        sources = sources.expandDims(0);
      }
      return x.takeAlongAxis(sources, sequenceAxis);
    });
  }

  private static Tensor roll(Tensor x, long[] shifts, int[] axes) {
    if (shifts.length != axes.length) {
      throw new InvalidShapeException(
          "there are %s shifts for %s axes.".formatted(shifts.length, axes.length));
    }
    Tensor rolled = x;
    for (int i = 0; i < axes.length; i++) {
      rolled = rolled.roll(shifts[i], axes[i]);
    }
    return rolled;
  }
}
