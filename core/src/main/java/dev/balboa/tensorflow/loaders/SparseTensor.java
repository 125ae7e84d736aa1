package dev.balboa.tensorflow.loaders;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.INT64;

import dev.balboa.Index;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.RuntimeCheck;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The three inputs that stand for one of TensorFlow's sparse tensors.
 *
 * @param indices {@code [entries, rank]}, all inside the shape
 * @param values {@code [entries]}
 * @param shape the dense tensor's sizes
 */
record SparseTensor(Tensor indices, Tensor values, Shape shape) {
  static SparseTensor of(Tensor indices, Tensor values, Tensor sizes) {
    Shape shape = Shape.of(Inputs.longs(sizes)).withRankAtLeast(1);
    Layers.shaped("indices", indices, Shape.of(values.shape().withRank(1).size(0), shape.rank()));
    Tensor isInside = indices.ge(0).logicalAnd(indices.lt(sizes));
    return new SparseTensor(
        RuntimeCheck.that("a sparse tensor", isInside, "an index lies outside " + shape, indices),
        values,
        shape);
  }

  static SparseTensor at(int first, List<Tensor> inputs) {
    return of(inputs.get(first), inputs.get(first + 1), inputs.get(first + 2));
  }

  List<Tensor> parts() {
    return List.of(indices, values, shape.toTensor(INT64));
  }

  Tensor along(int axis) {
    return indices.get(Index.all(), Index.at(axis));
  }

  /** Returns each entry's row-major position. */
  Tensor positions() {
    return indices.mul(strides(shape)).sum(-1);
  }

  static Tensor strides(Shape shape) {
    return tensor(
        IntStream.range(0, shape.rank())
            .mapToLong(axis -> Math.max(1, shape.slice(axis + 1, shape.rank()).numElements()))
            .toArray());
  }

  SparseTensor picked(Tensor entries) {
    return new SparseTensor(indices.take(entries, 0), values.take(entries, 0), shape);
  }

  /** Sorts by one axis after another, since the dense tensor may have more than 2^63 elements. */
  SparseTensor ordered() {
    SparseTensor ordered = this;
    for (int axis = shape.rank() - 1; axis >= 0; axis--) {
      ordered = ordered.picked(ordered.along(axis).argsort());
    }
    return ordered;
  }

  Tensor toDense() {
    return values.segmentSum(positions(), shape.numElements()).cast(values.dtype()).reshape(shape);
  }
}
