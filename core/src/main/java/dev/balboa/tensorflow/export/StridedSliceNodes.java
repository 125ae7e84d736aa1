package dev.balboa.tensorflow.export;

import dev.balboa.DType;
import dev.balboa.Index;
import dev.balboa.internal.tensor.index.At;
import dev.balboa.internal.tensor.index.Range;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes a subscript as the bounds and masks that TensorFlow's strided slices take. */
final class StridedSliceNodes {
  /** Its kernels stop at this rank. */
  static final int MOST_AXES = 8;

  /** Past every axis that an export may have. */
  private static final long FARTHEST = Integer.MAX_VALUE;

  private final long[] begins;
  private final long[] ends;
  private final long[] steps;
  private int openBegins;
  private int openEnds;
  private int newAxes;
  private int droppedAxes;

  StridedSliceNodes(List<Index> indices) {
    begins = new long[indices.size()];
    ends = new long[indices.size()];
    steps = new long[indices.size()];
    for (int i = 0; i < indices.size(); i++) {
      switch (indices.get(i)) {
        case Range range -> set(i, range);
        case At(long position) -> {
          set(i, new Range(position, position + 1, 1));
          droppedAxes |= 1 << i;
        }
        default -> {
          steps[i] = 1;
          newAxes |= 1 << i;
        }
      }
    }
  }

  /** Writes an op that takes a tensor, the bounds, and perhaps values. */
  Port write(GraphWriter graph, String op, Port whole, Port... values) {
    graph.require().rankAtMost(MOST_AXES, begins.length);
    List<Port> ports =
        new ArrayList<>(
            List.of(whole, graph.int32s(begins), graph.int32s(ends), graph.int32s(steps)));
    ports.addAll(List.of(values));
    return graph
        .typed(op, ports.toArray(Port[]::new))
        .attr("Index", DType.INT32)
        .attr("begin_mask", openBegins)
        .attr("end_mask", openEnds)
        .attr("new_axis_mask", newAxes)
        .attr("shrink_axis_mask", droppedAxes)
        .output(whole.dtype());
  }

  private void set(int i, Range range) {
    begins[i] = tame(range.start());
    ends[i] = tame(range.stop());
    steps[i] = tame(range.step());
    openBegins |= range.start() == null ? 1 << i : 0;
    openEnds |= range.stop() == null ? 1 << i : 0;
  }

  private static long tame(@Nullable Long bound) {
    return bound == null ? 0 : Math.clamp(bound, -FARTHEST, FARTHEST);
  }
}
