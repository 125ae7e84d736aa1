package dev.balboa.internal.ops.elementwise;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.reduction.SumTo;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.PointwiseOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.Operand;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** An op that broadcasts its inputs, and computes each element from those at the same position. */
public abstract class Pointwise implements PointwiseOp {
  private final String name;
  private final Map<Integer, Fused> gradients = new ConcurrentHashMap<>(2);

  /** Takes the name that users know the op by. */
  protected Pointwise(String name) {
    this.name = name;
  }

  /** Returns the result's type, given the last input's. */
  protected abstract DType resultType(DType input);

  /** Returns the kernel, given the last input's type. */
  public abstract Elementwise kernel(DType input);

  /** Returns the gradient for an input, in the result's shape. */
  protected abstract @Nullable Tensor localGradient(
      int input, Tensor upstream, Tensor[] inputs, Tensor result);

  @Override
  public final String name() {
    return name;
  }

  @Override
  public final Spec infer(Tensor[] inputs) {
    return new Spec(resultType(inputs[inputs.length - 1].dtype()), Axes.broadcast(name, inputs));
  }

  @Override
  public final Dense runInto(Dense result, Dense[] inputs) {
    return map(kernel(inputs[inputs.length - 1].dtype()), result, operands(inputs));
  }

  /** Returns those of the inputs that the kernel takes. */
  protected Dense[] operands(Dense[] inputs) {
    return inputs;
  }

  @Override
  public final @Nullable Tensor gradient(
      int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    Tensor local = fusedGradient(input, upstream, inputs, result);
    return local == null ? null : SumTo.unbroadcast(local, input, inputs);
  }

  /** Returns {@link #localGradient}, in one pass. An op that is made for each call should not. */
  protected @Nullable Tensor fusedGradient(
      int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    Tensor[] all = Arrays.copyOf(inputs, inputs.length + 2);
    all[inputs.length] = upstream;
    all[inputs.length + 1] = result;
    return gradients.computeIfAbsent(input, this::newGradient).applyPlainly(all);
  }

  private Fused newGradient(int input) {
    return new Fused(
        name + "Gradient",
        all ->
            localGradient(
                input,
                all[all.length - 2],
                Arrays.copyOf(all, all.length - 2),
                all[all.length - 1]));
  }

  @Override
  public final Mapped batch(Size count, Mapped[] inputs) {
    return Mapped.rows(call(Stacks.aligned(inputs)));
  }

  /** Runs a kernel into a new tensor, on inputs that broadcast to its shape. */
  public static Dense map(Elementwise kernel, Spec spec, Dense... inputs) {
    return map(kernel, Dense.allocate(spec), inputs);
  }

  /** Runs a kernel into a tensor that is new, or lies exactly where an input does. */
  public static Dense map(Elementwise kernel, Dense result, Dense[] inputs) {
    long count = result.shape().numElements();
    boolean flat = true;
    for (Dense input : inputs) {
      long own = input.shape().numElements();
      flat &= own == 1 || (own == count && input.isContiguous());
    }
    try (Workspace work = new Workspace()) {
      Operand[] operands = new Operand[inputs.length + 1];
      operands[0] = flat ? flat(work.output(result), result, count) : work.target(result);
      for (int i = 0; i < inputs.length; i++) {
        Dense input = inputs[i];
        operands[i + 1] =
            flat ? flat(work.address(input), input, count) : work.broadcast(input, result.rank());
      }
      kernel.run(flat ? new long[] {count} : result.shape().toArray(), operands);
    }
    return result;
  }

  private static Operand flat(long address, Dense tensor, long count) {
    boolean repeats = tensor.shape().numElements() != count;
    return new Operand(address, new long[] {repeats ? 0 : tensor.dtype().byteSize()});
  }
}
