package dev.balboa.internal.autodiff;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.Subscript;
import dev.balboa.internal.ops.SumOfViews;
import dev.balboa.internal.tensor.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The gradient of one tensor, as the shares of its uses arrive. */
final class GradientSum {
  private final DType type;
  private final Shape shape;
  private final List<Subscript> views = new ArrayList<>();
  private final List<Tensor> viewShares = new ArrayList<>();
  private long viewElements;
  private @Nullable Tensor sum;

  GradientSum(DType type, Shape shape) {
    this.type = type;
    this.shape = shape;
  }

  void add(Tensor share) {
    // In its own type, a bfloat16 sum would stop growing after some 256 shares.
    sum = sum == null ? share : sum.cast(Types.working(type)).add(share);
  }

  /** Returns whether {@link #addAt} can take the gradient of a view of a tensor of some shape. */
  static boolean takesViews(Shape shape) {
    return shape.rank() > 0 && shape.isFullyDefined();
  }

  /** Adds the gradient of a view. Such shares wait until they are worth a pass over the whole. */
  void addAt(Subscript view, Tensor share) {
    views.add(view);
    viewShares.add(share);
    viewElements += Math.max(0, share.shape().numElements());
    if (viewElements >= shape.numElements()) {
      addWaitingViews();
    }
  }

  void forEachTensor(Consumer<@Nullable Tensor> action) {
    action.accept(sum);
    viewShares.forEach(action);
  }

  Tensor total() {
    addWaitingViews();
    return Objects.requireNonNull(sum).cast(type);
  }

  private void addWaitingViews() {
    if (!views.isEmpty()) {
      add(new SumOfViews(shape, List.copyOf(views)).call(viewShares.toArray(Tensor[]::new)));
      views.clear();
      viewShares.clear();
      viewElements = 0;
    }
  }
}
