package dev.balboa.tensorflow.loaders;

import dev.balboa.Tensor;
import dev.balboa.tensorflow.nodes.NodeView;
import java.util.ArrayList;
import java.util.List;

/**
 * A node's order of axes. Balboa's own ops have the channels last.
 *
 * @param channelsFirst whether the channels come right after the batch
 */
record AxisOrder(boolean channelsFirst) {
  static AxisOrder of(NodeView node) {
    String format = node.choice("data_format", "NHWC", "NHWC", "NCHW", "NDHWC", "NCDHW");
    return new AxisOrder(format.startsWith("NC"));
  }

  /** Moves an input's channels to the end. */
  Tensor toLast(Tensor x) {
    return channelsFirst ? x.moveAxis(1, -1) : x;
  }

  /** Moves a result's channels back. */
  Tensor fromLast(Tensor x) {
    return channelsFirst ? x.moveAxis(-1, 1) : x;
  }

  /** Reorders a list that has an entry for each axis, as {@link #toLast(Tensor)} does the axes. */
  <T> List<T> toLast(List<T> perAxis) {
    List<T> moved = new ArrayList<>(perAxis);
    if (channelsFirst) {
      moved.add(moved.remove(1));
    }
    return moved;
  }
}
