package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.where;
import static dev.balboa.tensorflow.loaders.Arity.taking;

import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The ops that read or replace a slice. */
final class SliceLoaders {
  private SliceLoaders() {}

  static @Nullable NodeLoader find(String op) {
    return switch (op) {
      case "Slice" -> node -> taking(node, 3, in -> slice(in.get(0), in.get(1), in.get(2)));
      case "StridedSlice" ->
          node -> {
            StridedSlice.Masks masks = StridedSlice.Masks.of(node);
            return taking(
                node, 4, in -> new StridedSlice(masks, in.get(0), in.subList(1, 4)).get());
          };
      case "TensorStridedSliceUpdate" ->
          node -> {
            StridedSlice.Masks masks = StridedSlice.Masks.of(node);
            return taking(
                node, 5, in -> new StridedSlice(masks, in.get(0), in.subList(1, 4)).set(in.get(4)));
          };
      case "StridedSliceGrad" ->
          node -> {
            StridedSlice.Masks masks = StridedSlice.Masks.of(node);
            return taking(
                node,
                5,
                in -> {
                  Tensor zeros =
                      Scalars.ofBits(in.get(4).dtype(), 0).broadcastTo(Inputs.vector(in.get(0)));
                  return new StridedSlice(masks, zeros, in.subList(1, 4)).set(in.get(4));
                });
          };
      default -> null;
    };
  }

  /** A size of -1 takes the rest of its axis. */
  private static Tensor slice(Tensor x, Tensor begin, Tensor size) {
    List<Size> starts = Inputs.sizes("the starts", begin, x.rank());
    List<Size> sizes = Inputs.sizes("the sizes", size, x.rank());
    for (int axis = 0; axis < x.rank(); axis++) {
      Size given = sizes.get(axis);
      if (!given.isKnown() || given.value() == -1) {
        Size rest = Size.of(x, axis).minus(starts.get(axis));
        sizes.set(
            axis,
            given.isKnown()
                ? rest
                : Size.of(where(given.tensor().eq(-1), rest.tensor(), given.tensor())));
      }
    }
    return DynamicSlice.apply(x, Sizes.vector(starts), Sizes.vector(sizes));
  }
}
