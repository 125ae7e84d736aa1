package dev.balboa.tensorflow.loaders;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.window.SlidingWindow;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.tensor.Size;
import dev.balboa.tensorflow.nodes.NodeView;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Reads the attributes that say how a node's window moves.
 *
 * @param node the node
 * @param layout its order of axes
 * @param rank the rank of its images
 */
record Windowing(NodeView node, AxisOrder layout, int rank) {
  static Windowing of(NodeView node) {
    boolean volumes = node.op().contains("3D") || node.op().contains("Volume");
    return new Windowing(node, AxisOrder.of(node), volumes ? 5 : 4);
  }

  /** Returns a positive number for each spatial axis. Those of the batch and channels must be 1. */
  List<Integer> spatial(String attribute) {
    List<Integer> all = perAxis(attribute, node.integers(attribute));
    if (all.getLast() != 1) {
      throw node.unsupported(attribute);
    }
    return all.subList(1, rank - 1);
  }

  /** Returns a positive number for each axis, with the channels last. The batch's must be 1. */
  List<Integer> perAxis(String attribute, long[] values) {
    if (values.length != rank || values[0] != 1) {
      throw node.unsupported(attribute);
    }
    List<Integer> all = new ArrayList<>();
    for (long value : values) {
      all.add(atLeast(1, attribute, value));
    }
    return layout.toLast(all);
  }

  /** Returns the slides of the node's strides and padding, and of an attribute of dilations. */
  List<SlidingWindow> slides(String dilations) {
    List<Integer> gaps = node.has(dilations) ? spatial(dilations) : Collections.nCopies(rank, 1);
    return slides(spatial("strides"), gaps);
  }

  /** Returns slides with the node's padding. */
  List<SlidingWindow> slides(List<Integer> strides, List<Integer> dilations) {
    String padding = node.choice("padding", "", "SAME", "VALID", "EXPLICIT");
    List<Integer> before = widths(padding, 0);
    List<Integer> after = widths(padding, 1);
    List<SlidingWindow> slides = new ArrayList<>();
    for (int i = 0; i < rank - 2; i++) {
      boolean same = padding.equals("SAME");
      slides.add(
          new SlidingWindow(strides.get(i), dilations.get(i), same, before.get(i), after.get(i)));
    }
    return slides;
  }

  /** Returns the explicit padding at one end of each spatial axis. */
  private List<Integer> widths(String padding, int end) {
    if (!padding.equals("EXPLICIT")) {
      return Collections.nCopies(rank, 0);
    }
    String attribute = "explicit_paddings";
    long[] pairs = node.integers(attribute);
    if (pairs.length != 2 * rank) {
      throw node.unsupported(attribute);
    }
    List<Integer> widths = new ArrayList<>();
    for (int axis = 0; axis < rank; axis++) {
      widths.add(atLeast(0, attribute, pairs[2 * axis + end]));
    }
    widths = layout.toLast(widths);
    if (widths.getFirst() != 0 || widths.getLast() != 0) {
      throw node.unsupported(attribute);
    }
    return widths.subList(1, rank - 1);
  }

  private int atLeast(int least, String attribute, long value) {
    if (value < least || value > Integer.MAX_VALUE) {
      throw node.unsupported(attribute);
    }
    return (int) value;
  }

  /** Checks an image's rank, and moves its channels to the end. */
  Tensor image(Tensor x) {
    return layout.toLast(Layers.shaped("input", x, Shape.unknown(rank)));
  }

  /**
   * Applies an op with windows. Where a window is only just too large for the image, TensorFlow
   * gives an empty result, though Balboa's ops refuse.
   */
  static Tensor orEmpty(
      Tensor image, Shape window, List<SlidingWindow> slides, UnaryOperator<Tensor> op) {
    for (int axis = 0; axis < slides.size(); axis++) {
      SlidingWindow slide = slides.get(axis);
      long size = image.shape().size(axis + 1);
      long missing = slide.span(window.size(axis)) - size - slide.before() - slide.after();
      if (!slide.same() && size >= 0 && missing > 0 && missing < 2L * slide.stride()) {
        long[][] widths = new long[image.rank()][2];
        widths[axis + 1][1] = missing;
        Tensor one = orEmpty(image.pad(widths), window, slides, op);
        return DynamicSlice.along(one, axis + 1, Size.of(0), Size.of(0));
      }
    }
    return op.apply(image);
  }
}
