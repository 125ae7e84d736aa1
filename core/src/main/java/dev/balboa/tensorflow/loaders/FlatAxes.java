package dev.balboa.tensorflow.loaders;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.loading.Inputs;
import dev.balboa.internal.ops.array.EnsureShape;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.ops.indexing.ResolveIndices;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import java.util.Collections;
import java.util.List;

/** Treats a tensor's first few axes as one axis of rows, which is what the indexing ops pick. */
final class FlatAxes {
  private FlatAxes() {}

  /** Returns a row for each index, from data whose shape must start with that of the indices. */
  static Tensor matching(String op, Tensor data, Tensor indices) {
    Shape rest = Shape.unknown(Inputs.ranked(data, indices.rank()).rank() - indices.rank());
    Spec wanted = new Spec(data.dtype(), indices.shape().concatenateWith(rest));
    return Reshape.joinFirst(EnsureShape.to(op, "the data", data, wanted), indices.rank());
  }

  /** Shapes a vector so that it broadcasts along the first axis of a tensor of some rank. */
  static Tensor leading(Tensor vector, int rank) {
    List<Size> sizes = Sizes.of(vector);
    sizes.addAll(Collections.nCopies(rank - 1, Size.of(1)));
    return Reshape.to(vector, sizes);
  }

  /** Returns so many rows like a tensor's, filled with a scalar. */
  static Tensor filled(Tensor like, Size count, Tensor value) {
    List<Size> sizes = Sizes.of(like);
    sizes.set(0, count);
    return value.broadcastTo(Sizes.vector(sizes));
  }

  /** Returns so many rows of zeros like a tensor's. */
  static Tensor zeros(Tensor like, Size count) {
    return filled(like, count, Scalars.zero(like.dtype()));
  }

  /** Returns the first few rows. */
  static Tensor first(Tensor x, Size count) {
    return DynamicSlice.along(x, 0, Size.of(0), count);
  }

  /** Checks indices, which in TensorFlow never count from the end, and returns them as int64. */
  static Tensor positions(String op, Tensor indices, Size size) {
    String target = size.isKnown() ? "a size of " + size.value() : "its axis";
    return new ResolveIndices(op, target, false).apply(indices, size);
  }

  /** Returns one more than the largest of some int64 positions, or 0 if there are none. */
  static Size countFor(Tensor positions) {
    return Size.of(positions.pad(new long[][] {{1, 0}}, -1).max().add(1));
  }
}
