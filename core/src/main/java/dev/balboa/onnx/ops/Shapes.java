package dev.balboa.onnx.ops;

import dev.balboa.Index;
import dev.balboa.Tensor;
import dev.balboa.internal.jit.SharedConstants;
import dev.balboa.internal.ops.array.Pad;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.transform.trace.Recorder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Changes of shape that several operators need. Sizes may be known only at run time. */
final class Shapes {
  private Shapes() {}

  /** Puts axes of size 1 in front, until there are so many. */
  static Tensor withRank(Tensor x, int rank) {
    return x.rank() >= rank ? x : withRank(x.expandDims(0), rank);
  }

  /** Shapes a vector so that it broadcasts along one axis of a tensor of some rank. */
  static Tensor along(Tensor vector, int axis, int rank) {
    List<Size> sizes = new ArrayList<>(Collections.nCopies(rank - axis, Size.of(1)));
    sizes.set(0, Sizes.product(Sizes.of(vector)));
    return Reshape.to(vector, sizes);
  }

  /** Joins an axis and all after it into one. */
  static Tensor joinFrom(Tensor x, int axis) {
    if (axis == x.rank() - 1) {
      return x;
    }
    List<Size> sizes = new ArrayList<>(Sizes.of(x).subList(0, axis));
    sizes.add(Sizes.product(Sizes.of(x).subList(axis, x.rank())));
    return Reshape.to(x, sizes);
  }

  static Tensor like(Tensor x, Tensor model) {
    return x.shape().isFullyDefined() && x.shape().equals(model.shape())
        ? x
        : Reshape.to(x, Sizes.of(model));
  }

  /** Splits an axis into so many equal runs. */
  static Tensor runs(Tensor x, int axis, long count) {
    if (count < 1) {
      throw new IllegalArgumentException("it cannot split an axis into %s parts.".formatted(count));
    }
    List<Size> sizes = Sizes.of(x);
    sizes.set(axis, sizes.get(axis).dividedBy(count));
    sizes.add(axis, Size.of(count));
    return Reshape.to(x, sizes);
  }

  static Tensor slice(Tensor x, int axis, Index index) {
    Index[] indices = new Index[axis + 1];
    Arrays.fill(indices, Index.all());
    indices[axis] = index;
    return x.get(indices);
  }

  /**
   * Pads with a scalar, or crops where a width is negative. The widths before all axes come first.
   */
  static Tensor padded(Tensor x, List<Size> widths, Tensor value) {
    List<Size> starts = new ArrayList<>();
    List<Size> sizes = Sizes.of(x);
    Tensor kept = x;
    for (int axis = 0; axis < x.rank(); axis++) {
      Size before = widths.get(axis);
      Size after = widths.get(x.rank() + axis);
      Size cut = positive(Size.of(0).minus(before));
      Size lost = cut.plus(positive(Size.of(0).minus(after)));
      if (!lost.equals(Size.of(0))) {
        kept = DynamicSlice.along(kept, axis, cut, sizes.get(axis).minus(lost));
      }
      starts.add(positive(before));
      sizes.set(axis, sizes.get(axis).plus(before).plus(after));
    }
    return widths.stream().allMatch(width -> width.isKnown() && width.value() <= 0)
        ? kept
        : Pad.into(kept, Sizes.vector(starts), Sizes.vector(sizes), value);
  }

  static Size positive(Size size) {
    return size.isKnown() ? Size.of(Math.max(size.value(), 0)) : Size.of(size.tensor().maximum(0));
  }

  static Tensor wide(Tensor x) {
    return x.cast(Types.working(x.dtype()));
  }

  /** Copies a view of a weight while a run is being compiled, so that no later run has to. */
  static Tensor laidOut(Tensor weight) {
    return weight instanceof Dense && Recorder.isOpen() && !Recorder.isTracingGraph()
        ? SharedConstants.share((Dense) weight.copy().keep())
        : weight;
  }
}
