package dev.balboa.internal.ops.functions;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.indexing.NonZero;
import dev.balboa.internal.ops.indexing.Scatter;
import dev.balboa.internal.ops.indexing.Take;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Gathers by several index tensors at once. The indexed axes are moved to the front and flattened
 * into one, so that the indices combine into row numbers.
 */
final class Gathering {
  /**
   * One index tensor.
   *
   * @param place where it stood among the user's indices
   * @param axis the first axis of the view that it indexes
   * @param axes how many it indexes
   * @param index its checked positions, or a mask over those axes
   */
  record Part(int place, int axis, int axes, Tensor index) {
    boolean isMask() {
      return index.dtype() == DType.BOOL;
    }

    /** Returns the row-major positions within its axes. */
    Tensor positions(String op) {
      return isMask() ? NonZero.of(op, index) : index;
    }
  }

  private final String op;
  private final Tensor view;
  private final List<Integer> order = new ArrayList<>();
  private final int indexedAxes;
  private final Tensor rows;

  /**
   * Where the indices' own axes go: in place of the indexed ones if those are adjacent, else first.
   */
  private final int landing;

  Gathering(String op, Tensor view, List<Part> parts) {
    this.op = op;
    this.view = view;
    Tensor[] positions = parts.stream().map(part -> part.positions(op)).toArray(Tensor[]::new);
    Axes.broadcast(op, positions);
    Tensor number = positions[0];
    for (int i = 0; i < positions.length; i++) {
      Part part = parts.get(i);
      if (i > 0) {
        Size span = Sizes.product(Sizes.of(view).subList(part.axis(), part.axis() + part.axes()));
        number = number.mul(span.tensor()).add(positions[i]);
      }
      IntStream.range(part.axis(), part.axis() + part.axes()).forEach(order::add);
    }
    this.rows = number;
    this.indexedAxes = order.size();
    order.addAll(
        IntStream.range(0, view.rank()).boxed().filter(axis -> !order.contains(axis)).toList());
    boolean adjacent = parts.getLast().place() - parts.getFirst().place() == parts.size() - 1;
    this.landing = adjacent ? parts.getFirst().axis() : 0;
  }

  Tensor get() {
    if (indexedAxes == 1 && landing == order.getFirst()) {
      return new Take(op, landing).call(view, rows);
    }
    Tensor gathered =
        new Take(op, 0).call(Reshape.joinFirst(new Permute(order).call(view), indexedAxes), rows);
    return rotate(gathered, rows.rank(), landing);
  }

  Tensor update(Scatter.Mode mode, Tensor values) {
    Tensor moved = new Permute(order).call(view);
    List<Size> selected = Sizes.of(moved).subList(indexedAxes, view.rank());
    selected.addAll(landing, Sizes.of(rows));
    Tensor fitted =
        rotate(AdvancedIndexing.fit(op, values, Sizes.vector(selected)), landing, rows.rank());
    Tensor changed =
        new Scatter(op, mode)
            .call(
                Reshape.joinFirst(moved, indexedAxes),
                rows.flatten(),
                Reshape.joinFirst(fitted, rows.rank()));
    return new Permute(order).inverse().call(Reshape.to(changed, moved.shapeTensor()));
  }

  /** Moves the first few axes behind the next few. */
  private static Tensor rotate(Tensor x, int first, int next) {
    List<Integer> axes = new ArrayList<>(IntStream.range(0, x.rank()).boxed().toList());
    Collections.rotate(axes.subList(0, first + next), next);
    return first == 0 || next == 0 ? x : new Permute(axes).call(x);
  }
}
