package dev.balboa.internal.ops.array;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Partwise;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * A view with the axes in another order.
 *
 * @param order for each axis of the result, the input's axis
 */
public record Permute(List<Integer> order) implements SimpleOp, Partwise {
  /** Checks a user's order and calls the op. */
  public static Tensor apply(Tensor x, int... axes) {
    if (axes.length != Dispatch.usable("permuteDims", x).rank()) {
      throw new IllegalArgumentException(
          "permuteDims: %s must name each axis of %s once."
              .formatted(Arrays.toString(axes), Spec.of(x)));
    }
    Axes.markOrAll("permuteDims", x, axes);
    return new Permute(Arrays.stream(axes).mapToObj(a -> a < 0 ? a + axes.length : a).toList())
        .call(x);
  }

  /** Reverses the axes. */
  public static Tensor reverse(Tensor x) {
    return new Permute(identity("transpose", x).reversed()).call(x);
  }

  /** Exchanges two axes. */
  public static Tensor swap(String op, Tensor x, int first, int second) {
    List<Integer> order = identity(op, x);
    Collections.swap(order, Axes.resolve(op, x, first), Axes.resolve(op, x, second));
    return new Permute(order).call(x);
  }

  /** Moves one axis, and keeps the others in their order. */
  public static Tensor move(String op, Tensor x, int from, int to) {
    List<Integer> order = identity(op, x);
    int source = Axes.resolve(op, x, from);
    int target = Axes.resolve(op, x, to);
    order.add(target, order.remove(/* index */ source));
    return source == target ? x : new Permute(order).call(x);
  }

  private static List<Integer> identity(String op, Tensor x) {
    List<Integer> order = new ArrayList<>();
    for (int axis = 0; axis < x.rank(); axis++) {
      order.add(axis);
    }
    Dispatch.usable(op, x);
    return order;
  }

  @Override
  public String name() {
    return "permuteDims";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return new Spec(inputs[0].dtype(), Shape.of(permuted(inputs[0].shape().toArray())));
  }

  @Override
  public Dense run(Dense[] inputs, Spec result) {
    return inputs[0].view(result.shape(), inputs[0].offset(), permuted(inputs[0].strides()));
  }

  private long[] permuted(long[] values) {
    long[] permuted = new long[values.length];
    Arrays.setAll(permuted, axis -> values[order.get(axis)]);
    return permuted;
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    return inverse().call(upstream);
  }

  /** Returns the op that puts the axes back. */
  public Permute inverse() {
    List<Integer> inverse = new ArrayList<>(order);
    for (int axis = 0; axis < order.size(); axis++) {
      inverse.set(order.get(axis), axis);
    }
    return new Permute(inverse);
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    List<Integer> shifted = new ArrayList<>(List.of(0));
    order.forEach(axis -> shifted.add(axis + 1));
    return Mapped.rows(new Permute(shifted).call(inputs[0].value()));
  }
}
