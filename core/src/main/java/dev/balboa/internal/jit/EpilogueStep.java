package dev.balboa.internal.jit;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.cpu.Epilogue;
import dev.balboa.internal.ops.matmul.Matmul;
import dev.balboa.internal.ops.window.ConvolutionOp;
import dev.balboa.internal.storage.Storage;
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
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a product or convolution, and an element-wise kernel over each block of it while that is
 * still in the cache. The inputs are the op's, and then the kernel's other ones: scalars, vectors
 * along the last axis, or tensors like the result, such as a residual.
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
    Map<Value, Integer> uses = Task.uses(tasks, results);
    Map<Value, Task> hosts = new HashMap<>();
    List<Task> folded = new ArrayList<>();
    for (Task task : tasks) {
      if (isHost(task) && uses.getOrDefault(task.result(), 0) == 1) {
        hosts.put(task.result(), task);
      }
      Task host = null;
      for (int i = 0; host == null && i < task.inputs().size(); i++) {
        host = hosts.get(task.inputs().get(i));
      }
      folded.add(host != null && canFollow(host, task) ? join(host, task) : task);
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
        && task.inputs().stream()
            .allMatch(v -> v.equals(product) || isRow(v.shape()) || isResidual(v, product));
  }

  private static boolean isRow(Shape shape) {
    return shape.rank() == 0 || shape.numElements() == shape.size(-1);
  }

  /** A small result is computed in scratch, where a block's address does not tell its row. */
  private static boolean isResidual(Value value, Value product) {
    return value.spec().equals(product.spec())
        && Dense.byteSize(product.dtype(), product.shape()) > Storage.LARGEST_ON_HEAP;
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

  /** Returns the same kernel after another way to compute the op. */
  EpilogueStep withHost(String name, Epilogue.Host other) {
    return new EpilogueStep(name, other, map, arity, position);
  }

  @Override
  public Dense[] run(Dense[] inputs, Buffers buffers) {
    Dense result = runInto(Buffers.allocate(map.spec()), inputs);
    Buffers.release(inputs);
    return new Dense[] {result};
  }

  private Dense runInto(Dense result, Dense[] inputs) {
    try (Workspace work = new Workspace()) {
      Operand[] others = new Operand[inputs.length - arity];
      Arrays.setAll(others, i -> asMatrix(inputs[arity + i], work));
      long origin = result.storage().heap() == null ? work.address(result) : 0;
      host.runInto(
          result,
          Arrays.copyOf(inputs, arity),
          (address, height, column, width) ->
              map.kernel()
                  .run(
                      new long[] {height, width},
                      operands(address, address - origin, column, others)));
    }
    return result;
  }

  @Override
  public Runnable bind(Frame frame, Dense[] inputs, Dense[] results, Runnable general) {
    Dense result = results[0];
    Dense[] factors = Arrays.copyOf(inputs, arity);
    Runnable product;
    if (host instanceof Matmul matmul) {
      product =
          BoundProduct.of(
              matmul, factors, result, () -> host.runInto(result, factors, Epilogue.NONE));
    } else if (host instanceof ConvolutionOp convolution) {
      product = BoundProduct.of(frame, convolution, factors, result);
    } else {
      return general;
    }
    List<Dense> operands = new ArrayList<>(List.of(inputs).subList(arity, inputs.length));
    operands.add(position, result);
    Runnable finish = map.bind(frame, operands.toArray(Dense[]::new), results, general);
    return () -> {
      product.run();
      finish.run();
    };
  }

  @Override
  public boolean multiplies() {
    return host instanceof Matmul;
  }

  @Override
  public @Nullable RowWise byRows(Task task, long rows) {
    Shape shape = map.spec().shape();
    if (!CallStep.hasSmallWeights(host, task) || !RowWise.has(shape, rows)) {
      return null;
    }
    List<Boolean> isCut =
        IntStream.range(0, task.inputs().size())
            .mapToObj(i -> i == 0 || (i >= arity && !isRow(task.inputs().get(i).shape())))
            .toList();
    return new RowWise((inputs, place, _) -> runInto(place, inputs), isCut, false);
  }

  private static Operand asMatrix(Dense input, Workspace work) {
    long stride = input.shape().numElements() == 1 ? 0 : input.dtype().byteSize();
    return new Operand(
        work.contiguous(input, input.dtype()),
        new long[] {isRow(input.shape()) ? 0 : input.size(-1) * stride, stride});
  }

  private Operand[] operands(long address, long offset, long column, Operand[] others) {
    long size = map.spec().dtype().byteSize();
    Operand block = new Operand(address, new long[] {map.spec().shape().size(-1) * size, size});
    Operand[] operands = new Operand[others.length + 2];
    operands[0] = block;
    operands[position + 1] = block;
    for (int i = 0; i < others.length; i++) {
      long[] strides = others[i].strides();
      operands[i < position ? i + 1 : i + 2] =
          new Operand(
              others[i].address() + (strides[0] == 0 ? column * strides[1] : offset), strides);
    }
    return operands;
  }

  @Override
  public boolean canFail() {
    return false;
  }
}
