package dev.balboa.onnx.ops;

import dev.balboa.Tensor;
import dev.balboa.internal.cpu.window.SlidingWindow;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Reads how a node's windows move.
 *
 * @param call the node
 * @param rank the number of spatial axes
 */
record Sliding(Call call, int rank) {
  /** Returns an attribute's entry for an axis. It has so many for each. */
  int entry(String attribute, int index, int perAxis, int least) {
    if (!call.has(attribute)) {
      return least;
    }
    long[] entries = call.integers(attribute);
    if (entries.length != perAxis * rank
        || entries[index] < least
        || entries[index] > Integer.MAX_VALUE / 2) {
      throw call.unsupported(attribute);
    }
    return (int) entries[index];
  }

  List<Integer> kernel() {
    var _ = call.integers("kernel_shape");
    return IntStream.range(0, rank).mapToObj(axis -> entry("kernel_shape", axis, 1, 1)).toList();
  }

  String autoPad() {
    String mode = call.text("auto_pad", "NOTSET");
    if (!List.of("NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER").contains(mode)) {
      throw call.unsupported("auto_pad");
    }
    return mode;
  }

  /** Returns the movement along an axis with the padding that is spelt out. */
  SlidingWindow stated(int axis) {
    return new SlidingWindow(
        entry("strides", axis, 1, 1),
        entry("dilations", axis, 1, 1),
        false,
        entry("pads", axis, 2, 0),
        entry("pads", rank + axis, 2, 0));
  }

  /** Returns the movement over an image whose channels are last, with all padding spelt out. */
  SlidingWindow explicit(Tensor image, int axis, long window) {
    SlidingWindow slide = stated(axis);
    if (!autoPad().startsWith("SAME")) {
      return slide;
    }
    long reach =
        slide.stride() == 1
            ? 1
            : Math.floorMod(image.size(axis + 1) - 1, (long) slide.stride()) + 1;
    int total = Math.toIntExact(Math.max(slide.span(window) - reach, 0));
    int before = autoPad().equals("SAME_UPPER") ? total / 2 : total - total / 2;
    return new SlidingWindow(slide.stride(), slide.dilation(), false, before, total - before);
  }
}
