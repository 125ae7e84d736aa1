package dev.balboa.internal.transform.control;

import dev.balboa.Index;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.elementwise.Cast;
import dev.balboa.internal.storage.Scope;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Scopes;
import dev.balboa.internal.tensor.Spec;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Collects the rows that a loop gives, in one block that doubles if their number is not known. */
public final class RowStack {
  private final String op;
  private final String subject;
  private final long expected;
  private final @Nullable Scope home = Scope.current();
  private @Nullable Dense block;
  private long length;

  /** Takes the number of rows, or -1 if they come in order until the loop ends. */
  RowStack(String op, String subject, long expected) {
    this.op = op;
    this.subject = subject;
    this.expected = expected;
  }

  /** Copies a row to its position. */
  public void set(long position, Dense row) {
    Dense target = block;
    if (target == null) {
      target = allocate(expected < 0 ? 1 : expected, Spec.of(row));
    }
    Spec first = LoopOp.rowOf(target);
    requireAlike(op, subject, first, row);
    if (position >= target.size(0)) {
      Dense larger = allocate(2 * position, first);
      copy(target, larger, 0);
      target = larger;
    }
    copy(row, target, position * Dense.byteSize(row.dtype(), row.shape()));
    block = target;
    length++;
  }

  /** Throws unless a row has the type and shape of the first. */
  static void requireAlike(String op, String subject, Spec first, Tensor row) {
    if (!first.equals(Spec.of(row))) {
      String problem =
          "%s: %s cannot be stacked, since one step gave %s and another %s."
              .formatted(op, subject, first, Spec.of(row));
      throw first.dtype() == row.dtype()
          ? new InvalidShapeException(problem)
          : new IllegalArgumentException(problem);
    }
  }

  /** Returns the rows, of which there must be some. */
  public Tensor finish() {
    return Objects.requireNonNull(block).get(Index.sliceTo(length));
  }

  private Dense allocate(long rows, Spec row) {
    Dense stack = Dense.allocate(row.dtype(), Shape.vector(rows).concatenateWith(row.shape()));
    Scopes.outlive(stack, home);
    return stack;
  }

  private static void copy(Dense source, Dense target, long offset) {
    Cast.contiguous(source)
        .withBytes(from -> target.withBytes(to -> to.asSlice(offset).copyFrom(from)));
  }
}
