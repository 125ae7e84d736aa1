package dev.balboa.tensorflow.loaders;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.Stacks;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Types;
import dev.balboa.tensorflow.nodes.Operation;
import java.util.List;
import java.util.function.UnaryOperator;

/** What the loaders of networks and images share. */
final class Layers {
  private Layers() {}

  /** Returns floats of 32 bits or more, so that a 16-bit result is rounded once. */
  static Tensor wide(Tensor x) {
    return x.cast(Types.working(x.dtype()));
  }

  /** Runs an operation on {@link #wide} floats, and gives its results one input's type. */
  static Operation widened(int typedInput, Operation operation) {
    return in -> {
      DType type = in.get(typedInput).dtype();
      if (Types.working(type) == type) {
        return operation.apply(in);
      }
      List<Tensor> inputs = in.stream().map(x -> x.dtype() == type ? wide(x) : x).toList();
      return operation.apply(inputs).stream().map(result -> result.cast(type)).toList();
    };
  }

  /** Returns the gradient of a function at a point, given that of its result. */
  static Tensor gradient(UnaryOperator<Tensor> function, Tensor at, Tensor upstream) {
    return Balboa.grad(
        x -> {
          Tensor result = function.apply(x);
          return result.mul(shaped("gradient", upstream, result.shape())).sum();
        },
        at);
  }

  /** Returns an input, or throws if it cannot have a shape. */
  static Tensor shaped(String role, Tensor input, Shape shape) {
    if (!input.shape().isCompatibleWith(shape)) {
      throw new InvalidShapeException(
          "the %s must have the shape %s, not %s.".formatted(role, shape, input.shape()));
    }
    return input;
  }

  /** Returns an input, or throws if its rank is too low. */
  static Tensor rankAtLeast(int rank, Tensor input) {
    input.shape().assertRankAtLeast(rank);
    return input;
  }

  /** Returns the entries of a vector of so many sizes. */
  static List<Size> sizes(Tensor vector, int count) {
    return Stacks.entries(shaped("sizes", vector, Shape.vector(count)).cast(DType.INT64));
  }
}
