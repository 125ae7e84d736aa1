package dev.balboa.internal.ops.norm;

import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dispatch;
import java.util.stream.IntStream;

/** Vectors with an entry for each position along another tensor's last axis. */
public final class Channels {
  private Channels() {}

  /** Throws unless a vector has an entry for each channel of a tensor. */
  public static void require(String op, Tensor x, String role, Tensor vector) {
    Shape shape = Dispatch.usable(op, x).shape();
    Shape given = Dispatch.usable(op, vector).shape();
    if (shape.rank() == 0 || !given.isCompatibleWith(Shape.of(shape.size(-1)))) {
      throw new InvalidShapeException(
          "%s: the %s %s must be a vector as long as the last axis of %s."
              .formatted(op, role, given, shape));
    }
  }

  /** Returns all axes of a tensor but the last. */
  public static int[] otherAxes(Tensor x) {
    return IntStream.range(0, x.rank() - 1).toArray();
  }

  /** Sums all axes but the last. */
  static Tensor sum(Tensor x) {
    return x.rank() == 1 ? x : x.sum(otherAxes(x));
  }
}
