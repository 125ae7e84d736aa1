package dev.balboa.internal.jit;

import dev.balboa.internal.ops.array.Broadcast;
import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.elementwise.Pointwise;
import dev.balboa.internal.ops.indexing.InPlaceOp;
import dev.balboa.internal.ops.matmul.Matmul;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.ops.window.ConvolutionOp;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Spec;
import java.util.List;

/** Runs an op's own kernel. */
final class CallStep implements Step {
  private final Op op;
  private final Spec[] specs;
  private final boolean isSettled;
  private final boolean isChecked;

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
    this.isChecked =
        !isSettled || inputs.stream().anyMatch(v -> !v.isConstant() && v.dtype().isInteger());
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
