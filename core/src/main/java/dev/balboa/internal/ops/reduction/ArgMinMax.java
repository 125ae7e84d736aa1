package dev.balboa.internal.ops.reduction;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.DiscreteOp;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.PerType;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.Gathers;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.formula.Element;
import java.util.Collections;
import java.util.List;

/**
 * The position of the first largest or smallest element along an axis, or of the first NaN.
 *
 * @param extreme the reduction that finds that element
 * @param axis its axis
 */
public record ArgMinMax(Reduce extreme, int axis) implements DiscreteOp {
  private static final PerType<Elementwise> MATCHES =
      new PerType<>(type ->
          Elementwise.of(
              "matches",
              List.of(Types.element(type), Types.element(type)),
              Element.BOOL,
              x -> x.get(0).eq(x.get(1)).or(x.get(0).isNan())));

  /** Searches along one axis, or with none given the flattened tensor. */
  public static Tensor apply(String op, Reducer reducer, Tensor x, int[] axes, boolean keepDims) {
    Dispatch.usable(op, x);
    if (axes.length > 1) {
      throw new IllegalArgumentException(op + ": give one axis, or none to search all elements.");
    }
    if (axes.length == 0) {
      Tensor position = apply(op, reducer, x.reshape(-1), new int[] {0}, false);
      return keepDims ? Reshape.to(position, Collections.nCopies(x.rank(), Size.of(1))) : position;
    }
    int axis = Axes.resolve(op, x, axes[0]);
    Reduce extreme = new Reduce(op, reducer, Axes.markOrAll(op, x, axis), false, x.dtype());
    Tensor positions = new ArgMinMax(extreme, axis).call(x);
    return keepDims ? positions.expandDims(axis) : positions;
  }

  @Override
  public String name() {
    return extreme.name();
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return new Spec(DType.INT64, extreme.infer(inputs).shape());
  }

  @Override
  public Dense run(Dense[] inputs, Spec spec) {
    Dense x = inputs[0];
    Dense best = (Dense) extreme.call(x).expandDims(axis);
    Dense result = Dense.allocate(spec);
    long[] sizes = x.shape().toArray();
    try (Workspace work = new Workspace()) {
      long matches = work.temporary(x.shape().numElements());
      MATCHES
          .get(x.dtype())
          .run(
              sizes,
              Operand.dense(matches, sizes, 1),
              work.operand(x),
              work.broadcast(best, x.rank()));
      long inner = x.shape().slice(axis + 1, x.rank()).numElements();
      Gathers.firstTrue(
          spec.shape().numElements(), sizes[axis], inner, work.output(result), matches);
    }
    return result;
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    return Mapped.rows(new ArgMinMax(extreme.forStack(), axis + 1).call(inputs[0].value()));
  }
}
