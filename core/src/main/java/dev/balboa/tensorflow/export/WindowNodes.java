package dev.balboa.tensorflow.export;

import dev.balboa.internal.cpu.window.SlidingWindow;
import java.util.List;
import java.util.stream.LongStream;

/** What the exports of convolution and pooling share. */
final class WindowNodes {
  private WindowNodes() {}

  /** Sets the attributes of windows without dilation or explicit padding. */
  static GraphWriter.Builder sliding(GraphWriter.Builder node, List<SlidingWindow> slides) {
    return node.attr("strides", perAxis(1, slides.stream().mapToLong(SlidingWindow::stride)))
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

  /** Writes the removal of an axis of size 1. */
  static Port squeeze(GraphWriter graph, Port x, int axis) {
    return graph.typed("Squeeze", x).attr("squeeze_dims", new long[] {axis}).output(x.dtype());
  }

  /** Writes an output that fails if no window fitted, where TensorFlow would leave it empty. */
  static Port checkFit(GraphWriter graph, List<SlidingWindow> slides, Port output) {
    long[] spatial = LongStream.rangeClosed(1, slides.size()).toArray();
    return slides.getFirst().same()
        ? output
        : graph.check().notEmpty(output, spatial, "the window is larger than the input");
  }
}
