package dev.balboa.internal.ops.indexing;

import dev.balboa.Index;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.array.Iota;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import java.util.List;

/**
 * Batches a dynamic slice whose start differs between the rows of a {@code vmap}. No view can
 * select those blocks, so the sliced axes are flattened into one, and gathered or scattered along.
 */
final class RowBlocks {
  private final Size count;
  private final Mapped whole;
  private final List<Size> sizes;
  private final Tensor starts;
  private final Shape block;
  private final List<Size> lengths;
  private final int joinedAxes;

  /**
   * Describes the blocks.
   *
   * @param starts an int64 matrix with the starts of each row's block
   * @param lengths the int64 vector of a block's sizes
   */
  RowBlocks(Size count, Mapped whole, Tensor starts, Tensor lengths) {
    this.count = count;
    this.whole = whole;
    this.sizes = Stacks.rowSizes(whole);
    this.starts = starts;
    this.block = Sizes.shape("slice", lengths);
    this.lengths = Stacks.entries(lengths);
    int axes = sizes.size();
    while (axes > 0
        && sizes.get(axes - 1).isKnown()
        && sizes.get(axes - 1).value() == block.size(axes - 1)) {
      axes--;
    }
    this.joinedAxes = axes;
  }

  /** Returns the stack of the blocks. */
  Tensor get() {
    return new Take("slice", 0).call(joined(whole.value()), positions());
  }

  /** Returns the whole, which must be a stack, with a stack of other blocks in their places. */
  Tensor set(Tensor blocks) {
    Tensor changed =
        new Scatter("set", Scatter.Mode.SET)
            .call(joined(whole.value()), joinFront(positions(), 0), joined(blocks));
    return Reshape.to(changed, whole.value().shapeTensor());
  }

  private Tensor joined(Tensor x) {
    return joinFront(x, sizes.size() - joinedAxes);
  }

  /** Joins all axes but the last few into one. */
  private static Tensor joinFront(Tensor x, int kept) {
    List<Size> sizes = Sizes.of(x);
    List<Size> front = sizes.subList(0, sizes.size() - kept);
    Size length = Sizes.product(front);
    front.clear();
    sizes.addFirst(length);
    return Reshape.to(x, sizes);
  }

  /** Returns the blocks' positions along the joined axis, with an axis for each that it joins. */
  private Tensor positions() {
    Tensor positions = Iota.of(count).mul(whole.hasRows() ? 1 : 0);
    for (int axis = joinedAxes; axis < sizes.size(); axis++) {
      positions = positions.add(start(axis)); // It adds 0, but keeps the check in a graph.
    }
    for (int axis = 0; axis < joinedAxes; axis++) {
      Tensor first = Stacks.aligned(Mapped.rows(start(axis)), axis);
      positions =
          positions
              .mul(sizes.get(axis).tensor())
              .add(first)
              .expandDims(-1)
              .add(Iota.of(lengths.get(axis)));
    }
    return positions;
  }

  /** Returns each row's start along an axis, checked so that the block lies inside. */
  private Tensor start(int axis) {
    String target =
        "the start of a block of %s along axis %s of %s"
            .formatted(block, axis, Stacks.rowSpec(whole));
    Size places = sizes.get(axis).minus(lengths.get(axis)).plus(Size.of(1));
    return new ResolveIndices("slice", target, false)
        .apply(Subscript.along(starts, 1, Index.at(axis)), places);
  }
}
