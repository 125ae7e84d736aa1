package dev.balboa.internal.tensor;

import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import java.util.Arrays;
import java.util.StringJoiner;
import java.util.stream.LongStream;

/** Checks axes, and lines up those of several operands. */
public final class Axes {
  /** The highest rank, as in NumPy. */
  public static final int MAX_RANK = 64;

  private Axes() {}

  /** Returns an axis of a tensor counted from the front, or throws if it has no such axis. */
  public static int resolve(String op, Tensor tensor, int axis) {
    return resolve(op, tensor, axis, tensor.rank());
  }

  /** Resolves an axis of a result that has the given rank. */
  public static int resolve(String op, Tensor operand, int axis, int rank) {
    if (axis < -rank || axis >= rank) {
      String range = rank == 0 ? "It has no axes." : "Use " + -rank + " to " + (rank - 1) + ".";
      throw new IndexOutOfBoundsException(
          "%s: axis %s is out of range for %s. %s".formatted(op, axis, Spec.of(operand), range));
    }
    return axis < 0 ? axis + rank : axis;
  }

  /** Marks the given axes of a tensor, or all of them if none is given. */
  public static boolean[] markOrAll(String op, Tensor tensor, int... axes) {
    boolean[] marked = new boolean[tensor.rank()];
    Arrays.fill(marked, axes.length == 0);
    for (int axis : axes) {
      int resolved = resolve(op, tensor, axis);
      if (marked[resolved]) {
        throw new IllegalArgumentException(
            "%s: the axes %s name axis %s of %s twice."
                .formatted(op, Arrays.toString(axes), resolved, Spec.of(tensor)));
      }
      marked[resolved] = true;
    }
    return marked;
  }

  /** Returns the numbers of the marked axes. */
  public static long[] marked(boolean[] marks) {
    return LongStream.range(0, marks.length).filter(i -> marks[(int) i]).toArray();
  }

  /** Returns the shape to which operands broadcast. */
  public static Shape broadcast(String op, Tensor... operands) {
    Shape result = operands[0].shape();
    for (int i = 1; i < operands.length; i++) {
      result = broadcast(op, result, operands[i].shape(), operands);
    }
    return result;
  }

  /** Broadcasts two shapes, and names the operands that they came from if that fails. */
  public static Shape broadcast(String op, Shape a, Shape b, Tensor... operands) {
    if (b.rank() == 0 || a.equals(b)) {
      return a;
    }
    long[] sizes = new long[Math.max(a.rank(), b.rank())];
    for (int back = 1; back <= sizes.length; back++) {
      long left = back <= a.rank() ? a.size(-back) : 1;
      long right = back <= b.rank() ? b.size(-back) : 1;
      if (left != right && left != 1 && right != 1 && left >= 0 && right >= 0) {
        throw new InvalidShapeException(
            "%s: cannot broadcast %s: sizes %s and %s differ. Shapes line up from the last axis; add an axis with expandDims to line them up otherwise."
                .formatted(op, describe(operands), left, right));
      }
      // Beside a known size above 1, an unknown one can only be 1 or the same.
      sizes[sizes.length - back] = left == 1 ? right : right == 1 ? left : Math.max(left, right);
    }
    return Shape.of(sizes);
  }

  /** Returns operands for a message. */
  public static String describe(Tensor... operands) {
    StringJoiner text = new StringJoiner(" with ");
    for (Tensor operand : operands) {
      text.add(Spec.of(operand).toString());
    }
    return text.toString();
  }

  /** Throws unless both tensors are vectors that have elements. */
  public static void requireVectors(String op, Tensor first, Tensor second) {
    for (Tensor vector : new Tensor[] {first, second}) {
      if (Dispatch.usable(op, vector).rank() != 1 || vector.shape().size(0) == 0) {
        throw new InvalidShapeException(
            "%s: takes vectors that are not empty, not %s.".formatted(op, Spec.of(vector)));
      }
    }
  }
}
