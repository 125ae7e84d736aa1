package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.where;
import static dev.balboa.tensorflow.loaders.Inputs.taking;

import dev.balboa.Tensor;
import dev.balboa.internal.ops.Narrow;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.tensorflow.nodes.NodeView;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;

/** The ops that read or replace a slice. */
final class SliceLoaders {
  private SliceLoaders() {}

  static Operation load(NodeView node) {
    if (node.op().equals("Slice")) {
      return taking(node, 3, in -> slice(in.get(0), in.get(1), in.get(2)));
    }
    StridedSlice.Masks masks = StridedSlice.Masks.of(node);
    return switch (node.op()) {
      case "StridedSlice" ->
          taking(node, 4, in -> new StridedSlice(masks, in.get(0), in.subList(1, 4)).get());
      case "TensorStridedSliceUpdate" ->
          taking(
              node, 5, in -> new StridedSlice(masks, in.get(0), in.subList(1, 4)).set(in.get(4)));
      case "StridedSliceGrad" ->
          taking(
              node,
              5,
              in -> {
                Tensor zeros =
                    Scalars.ofBits(in.get(4).dtype(), 0).broadcastTo(Inputs.vector(in.get(0)));
                return new StridedSlice(masks, zeros, in.subList(1, 4)).set(in.get(4));
              });
      default -> throw Registry.notInFamily(node);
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
    return Narrow.apply(x, Sizes.vector(starts), Sizes.vector(sizes));
  }
}
