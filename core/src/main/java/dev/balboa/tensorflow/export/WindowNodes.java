package dev.balboa.tensorflow.export;

import dev.balboa.internal.cpu.window.SlidingWindow;
import java.util.List;
import java.util.stream.LongStream;

/** What the exports of convolution and pooling share. */
final class WindowNodes {
  private WindowNodes() {}

  /** Sets the attributes of windows without explicit padding. */
  static GraphWriter.Builder sliding(GraphWriter.Builder node, List<SlidingWindow> slides) {
    return node.attr("strides", perAxis(1, slides.stream().mapToLong(SlidingWindow::stride)))
        .attr("padding", slides.getLast().same() ? "SAME" : "VALID");
  }

  /** Puts a value for the batch and for the channels around the spatial values. */
  static long[] perAxis(long outer, LongStream spatial) {
    return LongStream.concat(LongStream.concat(LongStream.of(outer), spatial), LongStream.of(outer))
        .toArray();
  }
}
