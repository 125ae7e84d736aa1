package dev.balboa.internal.jit;

import dev.balboa.DType;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.indexing.SliceUpdate;
import dev.balboa.internal.ops.matmul.Matmul;
import dev.balboa.internal.storage.Scope;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A small product {@code a' b} of two tall matrices, such as the gradient of small weights. It is a
 * sum over their rows, so it can join the block that makes or reads them.
 */
record TransposedProduct(Matmul op, Spec result) implements Step {
  /** Returns tasks in which each such product is one of these. Its transpose becomes dead code. */
  static List<Task> substitute(List<Task> tasks) {
    Map<Value, Value> transposed = new HashMap<>();
    List<Task> done = new ArrayList<>(tasks.size());
    for (Task task : tasks) {
      if (task.settledOp() instanceof Permute permute && permute.order().equals(List.of(1, 0))) {
        transposed.put(task.result(), task.inputs().getFirst());
      }
      Value a =
          task.settledOp() instanceof Matmul ? transposed.get(task.inputs().getFirst()) : null;
      done.add(
          a != null
                  && task.settledOp() instanceof Matmul op
                  && suits(a, task.inputs().getLast(), task.result())
              ? new Task(
                  new TransposedProduct(op, task.result().spec()),
                  List.of(a, task.inputs().getLast()),
                  task.results())
              : task);
    }
    return done;
  }

  private static boolean suits(Value a, Value b, Value result) {
    return b.rank() == 2
        && (result.dtype() == DType.FLOAT32 || result.dtype() == DType.FLOAT64)
        && result.shape().numElements() <= RowWise.LARGEST_SUM
        && a.bytes() + b.bytes() >= RowBlocking.LEAST_BYTES;
  }

  @Override
  public Dense[] run(Dense[] inputs, Buffers buffers) {
    Dense[] results = Buffers.own(() -> new Dense[] {multiply(inputs)});
    Buffers.release(inputs);
    return results;
  }

  private Dense multiply(Dense[] inputs) {
    return op.run(new Dense[] {(Dense) inputs[0].transpose(), inputs[1]}, result);
  }

  @Override
  public @Nullable RowWise byRows(Task task, long rows) {
    return RowWise.has(task.inputs().getFirst().shape(), rows)
        ? new RowWise(this::runRows, List.of(true, true), true)
        : null;
  }

  private Dense runRows(Dense[] inputs, Dense place, long rows) {
    try (Scope _ = Scope.open()) {
      SliceUpdate.copyInto(place, multiply(inputs));
    }
    return place;
  }

  @Override
  public String describe() {
    return "transposed matmul";
  }

  @Override
  public boolean canFail() {
    return false;
  }
}
