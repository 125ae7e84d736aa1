package dev.balboa.internal.jit;

import dev.balboa.internal.cpu.Epilogue;
import dev.balboa.internal.ops.array.Broadcast;
import dev.balboa.internal.ops.array.Concat;
import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.ops.array.Pad;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.elementwise.Pointwise;
import dev.balboa.internal.ops.indexing.InPlaceOp;
import dev.balboa.internal.ops.indexing.SliceUpdate;
import dev.balboa.internal.ops.indexing.SumOfViews;
import dev.balboa.internal.ops.matmul.Matmul;
import dev.balboa.internal.ops.reduction.ArgMinMax;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.ops.reduction.SoftmaxOp;
import dev.balboa.internal.ops.reduction.Variance;
import dev.balboa.internal.ops.window.ConvolutionOp;
import dev.balboa.internal.storage.Scope;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Placing;
import dev.balboa.internal.tensor.Spec;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs an op's own kernel. */
final class CallStep implements Step {
  /** A matrix is packed for each product, where a filter stays packed. */
  private static final int SMALL_MATRIX = 4096;

  private static final int SMALL_FILTER = 1 << 16;

  private final Op op;
  private final Spec[] specs;
  private final boolean isSettled;
  private final boolean isChecked;

  /** The inputs that are not constants. */
  private final BitSet changing = new BitSet();

  /**
   * Takes an op with what is known of its results.
   *
   * @param isSettled whether all shapes are known, and the op's shape rule has accepted them
   */
  CallStep(Op op, List<Value> inputs, List<Spec> specs, boolean isSettled) {
    this.op = op;
    this.specs = specs.toArray(Spec[]::new);
    this.isSettled = isSettled;
    // Whether the op may still throw at run time: a shape rule may read sizes from its inputs,
    // and a kernel may refuse an index.
    boolean readsIntegers = false;
    for (int i = 0; i < inputs.size(); i++) {
      changing.set(i, !inputs.get(i).isConstant());
      readsIntegers |= changing.get(i) && inputs.get(i).dtype().isInteger();
    }
    this.isChecked = !isSettled || readsIntegers;
  }

  Op op() {
    return op;
  }

  boolean isSettled() {
    return isSettled;
  }

  @Override
  public Dense[] run(Dense[] inputs, Buffers buffers) {
    Spec[] results = isChecked ? op.inferAll(inputs) : specs;
    if (op instanceof InPlaceOp patch && buffers.tryPatch(patch, inputs)) {
      Dense patched = inputs[0].sameView();
      Buffers.retain(patched);
      Buffers.release(inputs);
      return new Dense[] {patched};
    }
    Dense[] computed = Buffers.own(() -> op.runAll(inputs, results));
    Buffers.release(inputs);
    return isChecked ? conforming(computed) : computed;
  }

  @Override
  public Runnable bind(Frame frame, Dense[] inputs, Dense[] results, Runnable general) {
    if (!isSettled) {
      return general;
    }
    return switch (op) {
      case Matmul matmul when !isChecked -> BoundProduct.of(matmul, inputs, results[0], general);
      case ConvolutionOp convolution when convolution.isForward() ->
          BoundProduct.of(frame, convolution, inputs, results[0]);
      case Concat concat -> BoundMove.concat(concat, inputs, results[0]);
      case Pad _ when changing.get(1, 3).isEmpty() -> BoundMove.pad(inputs, results[0]);
      case SliceUpdate update when changing.length() <= 2 ->
          BoundMove.update(update, inputs, results[0]);
      case SumOfViews sum -> BoundMove.sum(frame, sum, inputs, results[0], general);
      case Variance variance ->
          BoundReduction.variance(frame, variance, inputs, results[0], general);
      case ArgMinMax search -> BoundReduction.search(frame, search, inputs[0], results[0], general);
      case Placing placing -> () -> runInto(placing, results, inputs);
      default -> general;
    };
  }

  private static void runInto(Placing op, Dense[] places, Dense[] inputs) {
    try (Scope _ = Scope.open()) {
      op.runInto(places, inputs);
    }
  }

  @Override
  public boolean multiplies() {
    return op instanceof Matmul;
  }

  @Override
  public @Nullable RowWise byRows(Task task, long rows) {
    if (!isSettled
        || specs.length != 1
        || !RowWise.has(specs[0].shape(), rows)
        || !RowWise.has(task.inputs().getFirst().shape(), rows)) {
      return null;
    }
    int rank = task.inputs().getFirst().rank();
    return switch (op) {
      case Reshape reshape when task.inputs().getLast().isConstant() ->
          RowWise.ofFirst((inputs, place, _) -> reshapeRows(reshape, inputs, place), task);
      case SoftmaxOp softmax when softmax.axis() > 0 -> RowWise.ofFirst(this::runRows, task);
      case ArgMinMax search when search.axis() > 0 -> RowWise.ofFirst(this::runRows, task);
      case Variance variance when !variance.sum().axes()[0] ->
          RowWise.broadcasting(this::runRows, task, rank, false);
      case Epilogue.Host host when hasSmallWeights(host, task) ->
          RowWise.ofFirst(
              (inputs, place, _) -> {
                host.runInto(place, inputs, Epilogue.NONE);
                return place;
              },
              task);
      default -> null;
    };
  }

  /**
   * Returns whether a product or convolution can take rows apart, for each block of which it reads
   * its weights again.
   */
  static boolean hasSmallWeights(Epilogue.Host op, Task task) {
    Value weights = task.inputs().get(1);
    return op instanceof Matmul matmul
        ? matmul.gradient() == Matmul.Gradient.NONE
            && weights.rank() == 2
            && weights.shape().numElements() <= SMALL_MATRIX
        : op instanceof ConvolutionOp convolution
            && convolution.isForward()
            && weights.shape().numElements() <= SMALL_FILTER;
  }

  @SuppressWarnings("ReferenceEquality")
  private static Dense reshapeRows(Reshape op, Dense[] inputs, Dense place) {
    try (Scope _ = Scope.open()) {
      Dense result = op.run(inputs, Spec.of(place));
      if (result.storage() == inputs[0].storage()) {
        return result;
      }
      SliceUpdate.copyInto(place, result);
      return place;
    }
  }

  private Dense runRows(Dense[] inputs, Dense place, long rows) {
    runInto((Placing) op, new Dense[] {place}, inputs);
    return place;
  }

  /** Later kernels take addresses and sizes from the plan, so a mismatch must not reach them. */
  private Dense[] conforming(Dense[] results) {
    for (int i = 0; i < results.length; i++) {
      EnsureShape.to(op.name(), "a result", results[i], specs[i]);
    }
    return results;
  }

  @Override
  public String describe() {
    return op.name();
  }

  @Override
  public boolean canFail() {
    return isChecked
        || !(op instanceof Pointwise
            || op instanceof Reduce
            || op instanceof Matmul
            || op instanceof ConvolutionOp
            || op instanceof Reshape
            || op instanceof Permute
            || op instanceof Broadcast);
  }
}
