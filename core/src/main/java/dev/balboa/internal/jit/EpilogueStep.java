package dev.balboa.internal.jit;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.cpu.Epilogue;
import dev.balboa.internal.ops.matmul.Matmul;
import dev.balboa.internal.ops.window.ConvolutionOp;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Operand;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Runs a product or convolution, and an element-wise kernel over each block of it while that is
 * still in the cache. The inputs are the op's, and then the kernel's other ones: scalars, or
 * vectors along the last axis.
 *
 * @param describe its name in a listing
 * @param host the op
 * @param map the kernel, and the type and shape of both results
 * @param arity how many inputs the op has
 * @param position which of the kernel's inputs the op's result is
 */
record EpilogueStep(String describe, Epilogue.Host host, MapStep map, int arity, int position)
    implements Step {
  /**
   * Merges each product or convolution with the element-wise task that follows it. The op's own
   * task then becomes dead code.
   */
  static List<Task> fold(List<Task> tasks, List<Value> results) {
    Map<Value, Integer> uses = new HashMap<>();
    results.forEach(result -> uses.merge(result, 1, Integer::sum));
    tasks.forEach(task -> task.inputs().forEach(input -> uses.merge(input, 1, Integer::sum)));
    Map<Value, Task> hosts = new HashMap<>();
    List<Task> folded = new ArrayList<>();
    for (Task task : tasks) {
      if (isHost(task) && uses.getOrDefault(task.result(), 0) == 1) {
        hosts.put(task.result(), task);
      }
      Optional<Task> host =
          task.inputs().stream().map(hosts::get).filter(Objects::nonNull).findFirst();
      folded.add(host.isPresent() && canFollow(host.get(), task) ? join(host.get(), task) : task);
    }
    return folded;
  }

  private static boolean isHost(Task task) {
    Op op = task.settledOp();
    return ((op instanceof Matmul matmul && matmul.gradient() == Matmul.Gradient.NONE)
            || (op instanceof ConvolutionOp convolve && convolve.isForward()))
        && (task.result().dtype() == DType.FLOAT32 || task.result().dtype() == DType.FLOAT64)
        && task.inputs().stream().allMatch(input -> input.shape().numElements() > 0)
        && task.result().shape().numElements() > 0;
  }

  private static boolean canFollow(Task host, Task task) {
    Value product = host.result();
    return task.step() instanceof MapStep map
        && !map.canFail()
        && map.spec().equals(product.spec())
        && task.inputs().stream().allMatch(v -> v.equals(product) || isRow(v.shape()));
  }

  private static boolean isRow(Shape shape) {
    return shape.rank() == 0 || shape.numElements() == shape.size(-1);
  }

  private static Task join(Task host, Task task) {
    List<Value> inputs = new ArrayList<>(host.inputs());
    task.inputs().stream().filter(v -> !v.equals(host.result())).forEach(inputs::add);
    Step step =
        new EpilogueStep(
            host.step().describe() + " then " + task.step().describe(),
            (Epilogue.Host) Objects.requireNonNull(host.settledOp()),
            (MapStep) task.step(),
            host.inputs().size(),
            task.inputs().indexOf(host.result()));
    return new Task(step, inputs, task.results());
  }

  @Override
  public Dense[] run(Dense[] inputs, Buffers buffers) {
    Dense result = Buffers.allocate(map.spec());
    try (Workspace work = new Workspace()) {
      Operand[] rows = new Operand[inputs.length - arity];
      Arrays.setAll(rows, i -> asRow(inputs[arity + i], work));
      host.runInto(
          result,
          Arrays.copyOf(inputs, arity),
          (address, height, column, width) ->
              map.kernel().run(new long[] {height, width}, operands(address, column, rows)));
    }
    Buffers.release(inputs);
    return new Dense[] {result};
  }

  private static Operand asRow(Dense input, Workspace work) {
    long stride = input.shape().numElements() == 1 ? 0 : input.dtype().byteSize();
    return new Operand(work.contiguous(input, input.dtype()), new long[] {0, stride});
  }

  private Operand[] operands(long address, long column, Operand[] rows) {
    long size = map.spec().dtype().byteSize();
    Operand block = new Operand(address, new long[] {map.spec().shape().size(-1) * size, size});
    Operand[] operands = new Operand[rows.length + 2];
    operands[0] = block;
    operands[position + 1] = block;
    for (int i = 0; i < rows.length; i++) {
      long[] strides = rows[i].strides();
      operands[i < position ? i + 1 : i + 2] =
          new Operand(rows[i].address() + column * strides[1], strides);
    }
    return operands;
  }

  @Override
  public boolean canFail() {
    return false;
  }
}
