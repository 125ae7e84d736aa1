package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;

import dev.balboa.Index;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.functions.AdvancedIndexing;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.ops.indexing.Scatter;
import dev.balboa.internal.ops.indexing.SliceUpdate;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.index.Range;
import dev.balboa.tensorflow.nodes.NodeView;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * TensorFlow's encoding of a subscript, applied to one tensor. Bounds that are known only at run
 * time first cut a block, which ordinary indices then select from.
 */
final class StridedSlice {
  /** One bit for each entry of the subscript, in each of the node's five masks. */
  record Masks(long begin, long end, long ellipsis, long newAxis, long shrink) {
    static Masks of(NodeView node) {
      long ellipsis = node.integer("ellipsis_mask", 0);
      if (Long.bitCount(ellipsis) > 1) {
        throw node.unsupported("ellipsis_mask");
      }
      return new Masks(
          node.integer("begin_mask", 0),
          node.integer("end_mask", 0),
          ellipsis,
          node.integer("new_axis_mask", 0),
          node.integer("shrink_axis_mask", 0));
    }
  }

  private final Tensor whole;
  private final List<Index> indices = new ArrayList<>();

  /** The block's starts and sizes, or both empty while it is the whole tensor. */
  private final List<Size> starts = new ArrayList<>();

  private final List<Size> sizes = new ArrayList<>();

  /** Decodes the three vectors of starts, stops and steps. */
  StridedSlice(Masks masks, Tensor whole, List<Tensor> vectors) {
    this.whole = whole;
    long[] steps = Inputs.longs(vectors.get(2));
    List<Size> begins = Inputs.sizes("the starts", vectors.get(0), steps.length);
    List<Size> ends = Inputs.sizes("the stops", vectors.get(1), steps.length);
    int spare = spareAxes(masks, steps.length);
    int axis = 0;
    for (int i = 0; i < steps.length; i++) {
      if (has(masks.ellipsis, i)) {
        indices.add(Index.ellipsis());
        axis += spare;
      } else if (has(masks.newAxis, i)) {
        indices.add(Index.newAxis());
      } else if (has(masks.shrink, i)) {
        indices.add(position(axis++, begins.get(i), steps[i]));
      } else {
        indices.add(
            range(
                axis++,
                has(masks.begin, i) ? null : begins.get(i),
                has(masks.end, i) ? null : ends.get(i),
                steps[i]));
      }
    }
  }

  Tensor get() {
    return new AdvancedIndexing("StridedSlice", block(), indices).get();
  }

  /** Returns the whole tensor with values, which are broadcast, in the slice's place. */
  Tensor set(Tensor values) {
    Tensor changed =
        new AdvancedIndexing("StridedSlice", block(), indices).update(Scatter.Mode.SET, values);
    return starts.isEmpty()
        ? changed
        : new SliceUpdate(new DynamicSlice())
            .call(whole, changed, Sizes.vector(starts), Sizes.vector(sizes));
  }

  private Tensor block() {
    return starts.isEmpty()
        ? whole
        : DynamicSlice.apply(whole, Sizes.vector(starts), Sizes.vector(sizes));
  }

  private int spareAxes(Masks masks, int entries) {
    int used = 0;
    for (int i = 0; i < entries; i++) {
      used += has(masks.ellipsis | masks.newAxis, i) ? 0 : 1;
    }
    return Inputs.ranked(whole, used).rank() - used;
  }

  private static boolean has(long mask, int entry) {
    return entry < Long.SIZE && (mask >>> entry & 1) != 0;
  }

  private Index position(int axis, Size position, long step) {
    if (step <= 0) {
      throw new IllegalArgumentException("a single position cannot have the step " + step + ".");
    }
    if (position.isKnown()) {
      return Index.at(position.value());
    }
    cut(axis, Size.of(fromFront(axis, position)), Size.of(1));
    return Index.at(0);
  }

  private Index range(int axis, @Nullable Size start, @Nullable Size stop, long step) {
    if ((start == null || start.isKnown()) && (stop == null || stop.isKnown())) {
      return new Range(
          start == null ? null : start.value(), stop == null ? null : stop.value(), step);
    }
    Tensor length = Size.of(whole, axis).tensor();
    Tensor low = boundary(axis, step > 0 ? start : stop, step, tensor(0L));
    Tensor high = boundary(axis, step > 0 ? stop : start, step, length);
    cut(axis, Size.of(low), Size.of(high.sub(low).maximum(0)));
    return Index.all().step(step);
  }

  /** Returns how many elements lie before a bound. Going backwards, its own is one of them. */
  private Tensor boundary(int axis, @Nullable Size bound, long step, Tensor open) {
    if (bound == null) {
      return open;
    }
    long own = step > 0 ? 0 : 1;
    return fromFront(axis, bound)
        .minimum(Size.of(whole, axis).tensor().sub(own))
        .add(own)
        .maximum(0);
  }

  private Tensor fromFront(int axis, Size position) {
    Tensor given = position.tensor();
    return where(given.lt(0), given.add(Size.of(whole, axis).tensor()), given);
  }

  private void cut(int axis, Size start, Size length) {
    if (starts.isEmpty()) {
      starts.addAll(Collections.nCopies(whole.rank(), Size.of(0)));
      sizes.addAll(Sizes.of(whole));
    }
    starts.set(axis, start);
    sizes.set(axis, length);
  }
}
