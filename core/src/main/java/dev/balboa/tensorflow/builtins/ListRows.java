package dev.balboa.tensorflow.builtins;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Index;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Spec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Joins the members of an array or a list into a tensor, and takes tensors apart for them. */
final class ListRows {
  private ListRows() {}

  /** Returns zeros in place of a member that was never set. */
  static Tensor zeros(DType type, Shape shape) {
    if (!shape.isFullyDefined()) {
      throw new InvalidShapeException(
          "an element has not been written, and its shape %s is not known in full."
              .formatted(shape));
    }
    return Balboa.zeros(type, shape);
  }

  /** Stacks members. The shape is that of one, and is needed only if there is none. */
  static Tensor stack(List<Tensor> members, DType type, Shape shape) {
    return members.isEmpty()
        ? zeros(type, Shape.vector(0).concatenateWith(shape))
        : Balboa.stack(members, 0);
  }

  /** Returns members end to end, and their lengths. The shape is that after the first axis. */
  static Object[] concat(List<Tensor> members, DType type, Shape rest) {
    long[] lengths = members.stream().mapToLong(member -> member.size(0)).toArray();
    return Kernel.outputs(
        members.isEmpty() ? stack(members, type, rest) : Balboa.concat(members, 0),
        Balboa.tensor(lengths));
  }

  /** Returns a tensor's rows, of which there must be so many. */
  static List<Tensor> unstack(Tensor whole, long count) {
    if (whole.size(0) != count) {
      throw new InvalidShapeException(
          "%s indices do not match the rows of %s.".formatted(count, Spec.of(whole)));
    }
    return whole.unstack(0);
  }

  /** Cuts a tensor into pieces of some lengths. */
  static List<Tensor> split(Tensor whole, int[] lengths) {
    if (IntStream.of(lengths).anyMatch(length -> length < 0)
        || IntStream.of(lengths).asLongStream().sum() != whole.size(0)) {
      throw new InvalidShapeException(
          "the lengths %s do not add up to the rows of %s."
              .formatted(Arrays.toString(lengths), Spec.of(whole)));
    }
    List<Tensor> pieces = new ArrayList<>();
    long start = 0;
    for (int length : lengths) {
      pieces.add(whole.get(Index.slice(start, start + length)));
      start += length;
    }
    return pieces;
  }

  /** Returns a shape without its first axis. */
  static Shape afterFirst(Shape shape) {
    return shape.rank() < 0 ? shape : shape.withRankAtLeast(1).slice(1, shape.rank());
  }
}
