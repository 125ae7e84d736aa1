package dev.balboa.internal.jit;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.cpu.FirstMatchKernel;
import dev.balboa.internal.ops.reduction.ArgMinMax;
import dev.balboa.internal.ops.reduction.Variance;
import dev.balboa.internal.ops.reduction.VariancePasses;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.AxisKernel;
import dev.balboa.kernels.Operand;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Binds the reductions that take two kernels to a {@link Frame}. See {@link Step#bind}. */
final class BoundReduction {
  private BoundReduction() {}

  /** Binds the quick pass. The general call follows where that cannot be trusted. */
  static Runnable variance(
      Frame frame, Variance op, Dense[] inputs, Dense result, Runnable general) {
    Dense x = inputs[0];
    Dense centre = inputs[1];
    Dense sums = frame.allocate(new Spec(centre.dtype(), result.shape()));
    Dense epsilon = frame.copyOf((Dense) Scalars.of(op.name(), DType.FLOAT64, op.epsilon()));
    AxisKernel squares = VariancePasses.squaresKernel(op, x.dtype(), centre.dtype());
    Runnable summing = reducing(squares, op.sum().axes(), sums, x, centre);
    Runnable finishing =
        VariancePasses.finishKernel(op, centre.dtype())
            .bind(
                result.shape().toArray(),
                operands(result.rank(), result, sums, centre, inputs[2], epsilon));
    return () -> {
      summing.run();
      finishing.run();
      if (!VariancePasses.isTrusted(result)) {
        general.run();
      }
    };
  }

  /** Finds the extreme of each line, and then its first position. */
  static Runnable search(Frame frame, ArgMinMax op, Dense x, Dense result, Runnable general) {
    if (Types.working(x.dtype()) != x.dtype()) {
      return general;
    }
    boolean[] axes = op.extreme().axes();
    long[] sizes = x.shape().toArray();
    Shape line = Shape.of(sizesWhere(axes, true, sizes));
    Dense positions = frame.copyOf(Dense.ofBits(DType.INT64, line, i -> i));
    Dense extremes = frame.allocate(new Spec(x.dtype(), Shape.of(sizesWhere(axes, false, sizes))));
    AxisKernel extreme = op.extreme().reducer().kernels().kernel(x.dtype(), x.dtype());
    AxisKernel match = FirstMatchKernel.kernel(x.dtype(), DType.INT64);
    return Frame.inOrder(
        List.of(
            reducing(extreme, axes, extremes, x),
            reducing(match, axes, result, x, extremes, positions)));
  }

  /** Returns the sizes of the axes that have some mark, and 1 for the others. */
  private static long[] sizesWhere(boolean[] axes, boolean mark, long[] sizes) {
    long[] kept = new long[sizes.length];
    Arrays.setAll(kept, axis -> axes[axis] == mark ? sizes[axis] : 1);
    return kept;
  }

  /** The other inputs broadcast to the first. */
  private static Runnable reducing(
      AxisKernel kernel, boolean[] axes, Dense result, Dense... inputs) {
    return kernel.bind(
        inputs[0].shape().toArray(), axes, Frame.addressOf(result), operands(axes.length, inputs));
  }

  private static Operand[] operands(int rank, Dense... tensors) {
    return Stream.of(tensors).map(x -> Frame.operand(x, rank)).toArray(Operand[]::new);
  }
}
