package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.concat;
import static dev.balboa.tensorflow.loaders.Arity.taking;
import static dev.balboa.tensorflow.nodes.Operation.binary;

import dev.balboa.Balboa;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.Pad;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The ops that pad. Their widths are a pair for each axis, before and after. */
final class PadLoaders {
  private PadLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "Pad" -> _ -> binary((x, widths) -> withZeros(x, widths(x, widths)));
      case "PadV2" ->
          node ->
              taking(
                  node,
                  3,
                  in ->
                      pad(
                          in.get(0),
                          widths(in.get(0), in.get(1)),
                          Balboa.stopGradient(Inputs.single(in.get(2)))));
      case "MirrorPad" -> node -> eachAxis(node, PadLoaders::mirror);
      case "MirrorPadGrad" -> node -> eachAxis(node, PadLoaders::foldBack);
      default -> null;
    };
  }

  static Tensor withZeros(Tensor x, List<Size> widths) {
    return pad(x, widths, Scalars.zero(x.dtype()));
  }

  private static List<Size> widths(Tensor x, Tensor pairs) {
    return Inputs.sizes("the widths", Inputs.ranked(pairs, 2, 2), 2 * x.rank());
  }

  private static Tensor pad(Tensor x, List<Size> widths, Tensor value) {
    if (widths.stream().anyMatch(width -> width.isKnown() && width.value() < 0)) {
      throw new InvalidShapeException("a width to pad by is negative.");
    }
    if (widths.stream().allMatch(Size.of(0)::equals)) {
      return x;
    }
    List<Size> starts = new ArrayList<>();
    List<Size> sizes = new ArrayList<>();
    for (int axis = 0; axis < x.rank(); axis++) {
      starts.add(widths.get(2 * axis));
      sizes.add(Size.of(x, axis).plus(widths.get(2 * axis)).plus(widths.get(2 * axis + 1)));
    }
    return Pad.into(x, Sizes.vector(starts), Sizes.vector(sizes), value);
  }

  /**
   * The mirror images along one axis.
   *
   * @param edge how many elements at each end have no image: 1 to reflect, or 0
   */
  private record Mirror(int axis, Size before, Size after, Size edge) {}

  private static Operation eachAxis(NodeView node, BiFunction<Tensor, Mirror, Tensor> step) {
    Size edge = Size.of(node.choice("mode", "", "REFLECT", "SYMMETRIC").equals("REFLECT") ? 1 : 0);
    return binary((x, pairs) -> {
      List<Size> widths = widths(x, pairs);
      Tensor result = x;
      for (int axis = 0; axis < x.rank(); axis++) {
        Mirror mirror = new Mirror(axis, widths.get(2 * axis), widths.get(2 * axis + 1), edge);
        if (!mirror.before.equals(Size.of(0)) || !mirror.after.equals(Size.of(0))) {
          result = step.apply(result, mirror);
        }
      }
      return result;
    });
  }

  private static Tensor mirror(Tensor x, Mirror m) {
    Tensor front = DynamicSlice.along(x, m.axis, m.edge, m.before).flip(m.axis);
    Tensor back = DynamicSlice.along(x.flip(m.axis), m.axis, m.edge, m.after);
    return concat(List.of(front, x, back), m.axis);
  }

  /** Adds each image to the elements that it mirrors. */
  private static Tensor foldBack(Tensor padded, Mirror m) {
    Size length = Size.of(padded, m.axis).minus(m.before).minus(m.after);
    Tensor front = DynamicSlice.along(padded, m.axis, Size.of(0), m.before).flip(m.axis);
    Tensor back = DynamicSlice.along(padded, m.axis, m.before.plus(length), m.after);
    return DynamicSlice.along(padded, m.axis, m.before, length)
        .add(placed(front, m, length))
        .add(placed(back, m, length).flip(m.axis));
  }

  private static Tensor placed(Tensor image, Mirror m, Size length) {
    List<Size> widths = new ArrayList<>(Collections.nCopies(2 * image.rank(), Size.of(0)));
    widths.set(2 * m.axis, m.edge);
    widths.set(2 * m.axis + 1, length.minus(m.edge).minus(Size.of(image, m.axis)));
    return withZeros(image, widths);
  }
}
