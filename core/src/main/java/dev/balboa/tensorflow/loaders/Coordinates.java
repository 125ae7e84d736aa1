package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.concat;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.where;
import static dev.balboa.DType.INT64;

import dev.balboa.Index;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.indexing.Scatter;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.tensorflow.nodes.NodeView;
import java.util.List;

/**
 * Indexing by vectors of coordinates, which lie along the last axis of an integer tensor and
 * address the first few axes of another.
 *
 * @param op the node's op, for messages
 * @param skipsBad whether a vector that is out of range reads zeros and writes nothing
 */
record Coordinates(String op, boolean skipsBad) {
  static Coordinates of(NodeView node) {
    String policy = node.string("bad_indices_policy", "");
    if (!List.of("", "DEFAULT", "ERROR", "IGNORE").contains(policy)) {
      throw node.unsupported("bad_indices_policy");
    }
    return new Coordinates(node.op(), policy.equals("IGNORE"));
  }

  Tensor gather(Tensor x, Tensor indices) {
    return table(x, indices).take(rows(x, indices), 0);
  }

  Tensor scatter(Scatter.Mode mode, Tensor x, Tensor indices, Tensor values) {
    Tensor rows = rows(x, indices);
    Shape wanted = rows.shape().concatenateWith(x.shape().slice(depth(x, indices), x.rank()));
    Tensor updates = EnsureShape.to(op, "the updates", values, new Spec(x.dtype(), wanted));
    Tensor changed =
        new Scatter(op, mode)
            .call(table(x, indices), rows.flatten(), Reshape.joinFirst(updates, rows.rank()));
    return (skipsBad ? changed.get(Index.sliceTo(-1)) : changed).reshape(x.shapeTensor());
  }

  /** Returns each vector's row in {@link #table}. */
  Tensor rows(Tensor x, Tensor indices) {
    int depth = depth(x, indices);
    Tensor outerSizes = Sizes.vector(Sizes.of(indices).subList(0, indices.rank() - 1));
    Tensor rows = tensor(0L).broadcastTo(outerSizes);
    Tensor inside = tensor(true);
    for (int axis = 0; axis < depth; axis++) {
      Size size = Size.of(x, axis);
      Tensor coordinate = indices.get(Index.ellipsis(), Index.at(axis));
      if (skipsBad) {
        inside = inside.logicalAnd(coordinate.ge(0)).logicalAnd(coordinate.lt(size.tensor()));
      }
      Tensor position =
          skipsBad ? coordinate.cast(INT64) : FlatAxes.positions(op, coordinate, size);
      rows = axis == 0 ? position : rows.mul(size.tensor()).add(position);
    }
    return skipsBad ? where(inside, rows, -1) : rows;
  }

  /** Joins the addressed axes into one, with a last row of zeros for the vectors to skip. */
  private Tensor table(Tensor x, Tensor indices) {
    Tensor table = Reshape.joinFirst(x, depth(x, indices));
    return skipsBad ? concat(List.of(table, FlatAxes.zeros(table, Size.of(1))), 0) : table;
  }

  private static int depth(Tensor x, Tensor indices) {
    int depth = Inputs.narrowed(Inputs.ranked(indices, 1).size(-1));
    Inputs.ranked(x, depth);
    return depth;
  }
}
