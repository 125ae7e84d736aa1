package dev.balboa.internal.transform.autodiff;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.indexing.PartialRead;
import dev.balboa.internal.ops.indexing.Subscript;
import dev.balboa.internal.ops.indexing.SumOfViews;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Tracer;
import dev.balboa.internal.tensor.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Accumulates the gradient of one tensor, from one contribution for each of its uses. */
final class GradientSum {
  /**
   * In a trace, the gradients of up to so many small views are added to the sum one by one, which a
   * compiled plan does in place.
   */
  private static final int FEW_VIEWS = 16;

  private final DType type;
  private final Shape shape;
  private final List<Subscript> views = new ArrayList<>();
  private final List<Tensor> viewShares = new ArrayList<>();
  private long viewElements;
  private @Nullable Tensor sum;
  private boolean isExclusive;

  GradientSum(DType type, Shape shape) {
    this.type = type;
    this.shape = shape;
  }

  /**
   * Adds a whole share.
   *
   * @param isShareExclusive whether nothing else refers to its storage
   */
  void add(Tensor share, boolean isShareExclusive) {
    isExclusive = sum == null && isShareExclusive;
    // Sums in at least float32, since a bfloat16 sum would stop growing after some 256
    // contributions.
    sum = sum == null ? share : sum.cast(Types.working(type)).add(share);
  }

  /** Returns whether there is a sum so far, in a type that needs no widening. */
  boolean canCarryOn() {
    return sum != null && Types.working(type) == type;
  }

  /** Returns whether the total will be in storage that nothing else refers to. */
  boolean isExclusive() {
    return isExclusive && views.isEmpty();
  }

  /** Adds the gradient of a read to the sum so far. */
  void addRead(PartialRead read, Tensor upstream, Tensor[] inputs) {
    sum = read.addGradient(Objects.requireNonNull(sum), upstream, inputs, isExclusive);
    isExclusive = sum instanceof Dense;
  }

  /** Returns whether {@link #addAt} can take the gradient of a view of a tensor of some shape. */
  static boolean takesViews(Shape shape) {
    return shape.rank() > 0 && shape.isFullyDefined();
  }

  /**
   * Adds the gradient of a view. Such gradients are collected, and added together once they are
   * worth a pass over the whole tensor.
   */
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
    if (sum instanceof Tracer
        && canCarryOn()
        && views.size() <= FEW_VIEWS
        && viewElements * FEW_VIEWS < shape.numElements()) {
      for (int i = 0; i < views.size(); i++) {
        addRead(views.get(i), viewShares.get(i), new Tensor[] {sum});
      }
    } else if (!views.isEmpty()) {
      add(new SumOfViews(shape, List.copyOf(views)).call(viewShares.toArray(Tensor[]::new)), false);
    }
    views.clear();
    viewShares.clear();
    viewElements = 0;
  }
}
