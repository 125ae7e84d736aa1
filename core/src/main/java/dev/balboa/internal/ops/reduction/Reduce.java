package dev.balboa.internal.ops.reduction;

import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Partwise;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.AxisKernel;
import dev.balboa.kernels.Operand;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Combines the elements along some axes.
 *
 * @param name the user's op
 * @param reducer how they are combined
 * @param axes marks the axes
 * @param keepDims whether they stay, with size 1
 * @param type the result's type, to which the elements are converted as they are read
 */
@SuppressWarnings("ArrayRecordComponent")
public record Reduce(String name, Reducer reducer, boolean[] axes, boolean keepDims, DType type)
    implements SimpleOp {
  /** Sums the given axes, or all of them. */
  public static Tensor sum(Tensor x, int[] axes, boolean keepDims) {
    return sum(x, mark("sum", x, axes), keepDims);
  }

  /** Sums the marked axes. Integers are summed in 64 bits. */
  public static Tensor sum(Tensor x, boolean[] axes, boolean keepDims) {
    return new Reduce("sum", Reducer.SUM, axes, keepDims, totalType(x.dtype())).call(x);
  }

  /** Averages the given axes, or all of them. */
  public static Tensor mean(Tensor x, int[] axes, boolean keepDims) {
    boolean[] marked = mark("mean", x, axes);
    return new Reduce("mean", Reducer.MEAN, marked, keepDims, Types.exactFloating(x.dtype()))
        .call(x)
        .cast(Types.floating(x.dtype()));
  }

  /** Takes the largest or smallest element of the given axes, or of all. */
  public static Tensor extreme(String op, Reducer reducer, Tensor x, int[] axes, boolean keepDims) {
    return new Reduce(op, reducer, mark(op, x, axes), keepDims, x.dtype()).call(x);
  }

  /** Combines the truth values of the given axes, or of all. */
  public static Tensor logical(String op, Reducer reducer, Tensor x, int[] axes, boolean keepDims) {
    return extreme(op, reducer, Dispatch.usable(op, x).cast(DType.BOOL), axes, keepDims);
  }

  /** Marks the given axes of a user's tensor, or all of them. */
  public static boolean[] mark(String op, Tensor x, int[] axes) {
    return Axes.markOrAll(op, Dispatch.usable(op, x), axes);
  }

  /** Returns how many elements lie along the marked axes. */
  public static Size count(Tensor x, boolean[] axes) {
    Size count = Size.of(1);
    for (int axis = 0; axis < axes.length; axis++) {
      count = axes[axis] ? count.times(Size.of(x, axis)) : count;
    }
    return count;
  }

  /** Returns a tensor with the marked axes joined into one, behind the others. */
  public static Tensor asLastAxis(Tensor x, boolean[] axes) {
    Tensor moved = movingLast(axes).call(x);
    List<Size> sizes = Sizes.of(moved).subList(0, axes.length - Axes.marked(axes).length);
    sizes.add(count(x, axes));
    return Reshape.to(moved, sizes);
  }

  static Permute movingLast(boolean[] axes) {
    return new Permute(
        IntStream.range(0, axes.length)
            .boxed()
            .sorted(Comparator.comparing(axis -> axes[axis]))
            .toList());
  }

  /** Returns the type of a sum or product. */
  public static DType totalType(DType type) {
    return Types.isInexact(type) ? type : type.isUnsigned() ? DType.UINT64 : DType.INT64;
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    return resultFor(Spec.of(inputs[0]));
  }

  private Spec resultFor(Spec terms) {
    long[] sizes = new long[axes.length];
    int rank = 0;
    for (int axis = 0; axis < axes.length; axis++) {
      long size = terms.shape().size(axis);
      if (axes[axis] && size == 0 && reducer.needsElements()) {
        throw new InvalidShapeException(
            "%s: axis %s of %s is empty, so there is no result.".formatted(name, axis, terms));
      }
      if (keepDims || !axes[axis]) {
        sizes[rank++] = axes[axis] ? 1 : size;
      }
    }
    return new Spec(type, Shape.of(Arrays.copyOf(sizes, rank)));
  }

  @Override
  public Tensor[] onComplex(Tensor[] inputs) {
    if (reducer.adds()) {
      return Partwise.eachPart(new Reduce(name, reducer, axes, keepDims, Types.part(type)), inputs);
    } else if (reducer != Reducer.PRODUCT) {
      throw ComplexTensor.refusal(name, inputs);
    }
    List<Size> sizes = Sizes.of(inputs[0]);
    for (int axis = axes.length - 1; axis >= 0; axis--) {
      if (axes[axis] && keepDims) {
        sizes.set(axis, Size.of(1));
      } else if (axes[axis]) {
        sizes.remove(axis);
      }
    }
    return new Tensor[] {Reshape.to(Associative.product(asLastAxis(inputs[0], axes)), sizes)};
  }

  @Override
  public Dense run(Dense[] inputs, Spec spec) {
    Dense x = inputs[0];
    Dense result = Dense.allocate(spec);
    DType total = Types.working(type);
    try (Workspace work = new Workspace()) {
      reducer
          .kernels()
          .kernel(x.dtype(), total)
          .run(x.shape().toArray(), axes, work.output(result, total), work.operand(x));
    }
    return result;
  }

  /** Reduces terms that a kernel computes from some inputs, which broadcast to their shape. */
  public Dense run(AxisKernel kernel, Spec terms, Dense[] inputs) {
    Dense result = Dense.allocate(resultFor(terms));
    try (Workspace work = new Workspace()) {
      Operand[] operands = new Operand[inputs.length];
      Arrays.setAll(operands, i -> work.broadcast(inputs[i].claim(name), axes.length));
      kernel.run(terms.shape().toArray(), axes, work.output(result, Types.working(type)), operands);
    }
    return result;
  }

  @Override
  public Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    Tensor x = inputs[0];
    List<Size> sizes = Sizes.of(x);
    for (int axis = 0; axis < axes.length; axis++) {
      sizes.set(axis, axes[axis] ? Size.of(1) : sizes.get(axis));
    }
    Tensor kept = Sizes.vector(sizes);
    return reducer.gradient(Reshape.to(upstream, kept), x, Reshape.to(result, kept), axes);
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    return Mapped.rows(forStack().call(inputs[0].value()));
  }

  /** Returns this op for a tensor with one more leading axis, which it keeps. */
  Reduce forStack() {
    boolean[] shifted = new boolean[axes.length + 1];
    System.arraycopy(axes, 0, shifted, 1, axes.length);
    return new Reduce(name, reducer, shifted, keepDims, type);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Reduce that
        && reducer == that.reducer
        && Arrays.equals(axes, that.axes)
        && keepDims == that.keepDims
        && type == that.type;
  }

  @Override
  public int hashCode() {
    return Objects.hash(reducer, Arrays.hashCode(axes), keepDims, type);
  }
}
