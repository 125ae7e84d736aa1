package dev.balboa.internal.ops.array;

import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.ops.elementwise.Cast;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Mapped;
import dev.balboa.internal.tensor.Partwise;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Copies;
import dev.balboa.kernels.Operand;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Joins tensors along an axis.
 *
 * @param axis the axis, counted from the front
 */
public record Concat(int axis) implements SimpleOp, Partwise {
  private static final int MOST_INTERLEAVED = 256;
  private static final int SHORTEST_INTERLEAVED = 1024;

  /** Promotes the tensors and joins them along an axis that they have. */
  public static Tensor apply(List<Tensor> parts, int axis) {
    Tensor[] promoted = promoted("concat", parts);
    return new Concat(Axes.resolve("concat", promoted[0], axis)).call(promoted);
  }

  /** Promotes tensors of one shape and joins them along a new axis. */
  public static Tensor stack(List<Tensor> parts, int axis) {
    Tensor[] promoted = promoted("stack", parts);
    Tensor first = promoted[0];
    for (int i = 0; i < promoted.length; i++) {
      if (!promoted[i].shape().isCompatibleWith(first.shape())) {
        throw new InvalidShapeException(
            "stack: cannot stack %s: their shapes differ."
                .formatted(Axes.describe(first, promoted[i])));
      }
      promoted[i] = Reshape.expandDims("stack", promoted[i], axis);
    }
    return new Concat(Axes.resolve("stack", promoted[0], axis)).call(promoted);
  }

  private static Tensor[] promoted(String op, List<Tensor> parts) {
    if (parts.isEmpty()) {
      throw new IllegalArgumentException(op + ": give at least one tensor.");
    }
    parts.forEach(part -> Dispatch.usable(op, part));
    DType type = Types.promote(parts);
    return parts.stream().map(part -> Cast.to(type, part)).toArray(Tensor[]::new);
  }

  @Override
  public String name() {
    return "concat";
  }

  @Override
  public Spec infer(Tensor[] inputs) {
    Shape others = Shape.unknown(inputs[0].rank());
    long total = 0;
    for (Tensor part : inputs) {
      if (part.rank() != others.rank() || !withLength(part.shape(), -1).isCompatibleWith(others)) {
        throw new InvalidShapeException(
            "concat: cannot join %s along axis %s: their other sizes must be the same."
                .formatted(Axes.describe(inputs[0], part), axis));
      }
      others = others.mergeWith(withLength(part.shape(), -1));
      long length = part.shape().size(axis);
      if (length > 0 && total > Long.MAX_VALUE - length) {
        throw new InvalidShapeException("concat: the joined size would be 2^63 or more.");
      }
      total = total < 0 || length < 0 ? -1 : total + length;
    }
    return new Spec(inputs[0].dtype(), withLength(others, total));
  }

  private Shape withLength(Shape shape, long length) {
    long[] sizes = shape.toArray();
    sizes[axis] = length;
    return Shape.of(sizes);
  }

  @Override
  public Dense run(Dense[] inputs, Spec spec) {
    Dense result = Dense.allocate(spec);
    try (Workspace work = new Workspace()) {
      if (interleaves(inputs, spec)) {
        long[] lines = Arrays.stream(inputs).mapToLong(work::address).toArray();
        Copies.interleave(
            spec.dtype().byteSize(), inputs[0].shape().numElements(), work.output(result), lines);
        return result;
      }
      Operand target = work.target(result);
      for (Dense part : inputs) {
        try (Workspace one = new Workspace()) {
          Copies.copy(spec.dtype().byteSize(), part.shape().toArray(), target, one.operand(part));
        }
        target = target.skip(axis, part.shape().size(axis));
      }
    }
    return result;
  }

  /**
   * Returns whether each part is one long column, which alone would be written element by element.
   */
  private boolean interleaves(Dense[] parts, Spec result) {
    return axis == result.shape().rank() - 1
        && parts.length > 1
        && parts.length <= MOST_INTERLEAVED
        && parts[0].shape().numElements() >= SHORTEST_INTERLEAVED
        && result.dtype().byteSize() <= Long.BYTES
        && Arrays.stream(parts).allMatch(part -> part.size(axis) == 1 && part.isContiguous());
  }

  /** In one pass over the inputs, since each one's start is the sum of the lengths before it. */
  @Override
  public @Nullable Tensor[] gradients(
      @Nullable Tensor[] upstream, Tensor[] inputs, Tensor[] results, boolean[] wanted) {
    @Nullable Tensor[] gradients = new Tensor[inputs.length];
    Size start = Size.of(0);
    for (int i = 0; i < inputs.length; i++) {
      Size length = Size.of(inputs[i], axis);
      if (wanted[i]) {
        gradients[i] = DynamicSlice.along(Objects.requireNonNull(upstream[0]), axis, start, length);
      }
      start = start.plus(length);
    }
    return gradients;
  }

  @Override
  public @Nullable Tensor gradient(int input, Tensor upstream, Tensor[] inputs, Tensor result) {
    boolean[] wanted = new boolean[inputs.length];
    wanted[input] = true;
    return gradients(new Tensor[] {upstream}, inputs, new Tensor[] {result}, wanted)[input];
  }

  @Override
  public Mapped batch(Size count, Mapped[] inputs) {
    return Mapped.rows(new Concat(axis + 1).call(Stacks.all(count, inputs)));
  }

  @Override
  public boolean onlyMoves(int input) {
    return true;
  }
}
