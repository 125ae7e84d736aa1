package dev.balboa.internal.jit;

import dev.balboa.DType;
import dev.balboa.internal.cpu.Epilogue;
import dev.balboa.internal.cpu.matmul.MatrixProducts;
import dev.balboa.internal.cpu.matmul.PanelGemm;
import dev.balboa.internal.ops.matmul.Matmul;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import java.util.List;

/**
 * A product of a few rows with constant float32 weights, which stay packed. With many rows, packing
 * on each call is a small part of the work, and would not repay a second copy of the weights.
 */
record PackedProduct(Spec result) implements Step, Epilogue.Host {
  private static final int MOST_ROWS = 64;

  /** Smaller weights are packed from the cache. */
  private static final long FEWEST_WEIGHTS = 1 << 16;

  /** Returns tasks in which each such product, with or without an epilogue, is one of these. */
  static List<Task> substitute(List<Task> tasks) {
    return tasks.stream()
        .map(task -> new Task(stepFor(task), task.inputs(), task.results()))
        .toList();
  }

  private static Step stepFor(Task task) {
    if (task.step() instanceof EpilogueStep step && suits(step.host(), task)) {
      return step.withHost("packed " + step.describe(), new PackedProduct(task.result().spec()));
    }
    return task.settledOp() instanceof Matmul op && suits(op, task)
        ? new PackedProduct(task.result().spec())
        : task.step();
  }

  private static boolean suits(Epilogue.Host op, Task task) {
    Value rows = task.inputs().getFirst();
    Value weights = task.inputs().get(1);
    if (!(op instanceof Matmul matmul && matmul.gradient() == Matmul.Gradient.NONE)
        || !weights.isConstant()
        || weights.rank() != 2
        || weights.shape().numElements() < FEWEST_WEIGHTS
        || weights.dtype() != DType.FLOAT32
        || rows.dtype() != DType.FLOAT32) {
      return false;
    }
    long count = rows.shape().numElements() / weights.size(0);
    // A single row reads each weight once, where it lies.
    return count > 1 && count <= MOST_ROWS && weights.size(0) <= PanelGemm.LONGEST_SUM;
  }

  @Override
  public Dense[] run(Dense[] inputs, Buffers buffers) {
    Dense product = Buffers.allocate(result);
    runInto(product, inputs, Epilogue.NONE);
    Buffers.release(inputs);
    return new Dense[] {product};
  }

  @Override
  public void runInto(Dense product, Dense[] inputs, Epilogue epilogue) {
    if (!PanelGemm.tryRun(product, inputs[0], inputs[1], epilogue)) {
      MatrixProducts.run(product, inputs[0], inputs[1], epilogue);
    }
  }

  @Override
  public String describe() {
    return "packed matmul";
  }

  @Override
  public boolean canFail() {
    return false;
  }
}
