package dev.balboa.internal.window;

import dev.balboa.internal.export.GraphWriter;
import java.util.List;
import java.util.stream.IntStream;

/** The attributes that TensorFlow's convolution and pooling nodes share. */
final class WindowNodes {
  private WindowNodes() {}

  static GraphWriter.Builder sliding(GraphWriter.Builder node, List<Slide> slides) {
    return node.attr("strides", perAxis(slides.stream().mapToInt(Slide::stride)))
        .attr("padding", slides.getFirst().same() ? "SAME" : "VALID");
  }

  /** Puts the 1 of the batch and of the channels around the spatial values. */
  static long[] perAxis(IntStream spatial) {
    return IntStream.concat(IntStream.concat(IntStream.of(1), spatial), IntStream.of(1))
        .asLongStream()
        .toArray();
  }
}
