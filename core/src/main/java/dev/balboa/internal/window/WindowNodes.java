package dev.balboa.internal.window;

import static dev.balboa.DType.INT64;

import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** What the exports of convolution and pooling share. */
final class WindowNodes {
  private WindowNodes() {}

  /** Sets the attributes of windows without dilation or explicit padding. */
  static GraphWriter.Builder sliding(GraphWriter.Builder node, List<Slide> slides) {
    return node.attr("strides", perAxis(1, slides.stream().mapToLong(Slide::stride)))
        .attr("padding", slides.getLast().same() ? "SAME" : "VALID");
  }

  /** Puts a value for the batch and for the channels around the spatial values. */
  static long[] perAxis(long outer, LongStream spatial) {
    return LongStream.concat(LongStream.concat(LongStream.of(outer), spatial), LongStream.of(outer))
        .toArray();
  }

  /** Writes one entry of a vector. */
  static Port entry(GraphWriter graph, Port vector, int position) {
    return graph.gather(vector, graph.integer(position), 0);
  }

  /** Writes the stack of int64 values along a new axis. */
  static Port pack(GraphWriter graph, int axis, Port... parts) {
    return graph.typed("Pack", parts).attr("N", parts.length).attr("axis", axis).output(INT64);
  }

  /** Writes the insertion of an axis of size 1. */
  static Port expand(GraphWriter graph, Port x, int axis) {
    return graph.op("ExpandDims", x, graph.int32(axis));
  }

  /** Writes the removal of an axis of size 1. */
  static Port squeeze(GraphWriter graph, Port x, int axis) {
    return graph.typed("Squeeze", x).attr("squeeze_dims", new long[] {axis}).output(x.dtype());
  }

  /** Writes the parts joined along an axis. */
  static Port concat(GraphWriter graph, int axis, Port... parts) {
    Port[] inputs = Arrays.copyOf(parts, parts.length + 1);
    inputs[parts.length] = graph.int32(axis);
    return graph.typed("ConcatV2", inputs).attr("N", parts.length).output(parts[0].dtype());
  }
}
