package dev.balboa.internal.cpu.linalg;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.machine.Workers;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The matrices of a tensor, as a kernel sees them. */
public final class MatrixStack {
  /** Work on the matrix at a row-major position of the batch. */
  @FunctionalInterface
  public interface Task {
    /** Returns what is wrong with the matrix, such as "is singular.", or null. */
    @Nullable String run(long position);
  }

  private record Failure(long position, String complaint) {}

  private final Spec spec;
  private final VectorArithmetic lines;
  private final long[] batch;
  private final Operand operand;
  private final long rows;
  private final long columns;

  private MatrixStack(Dense tensor, DType type, long[] sizes, Operand operand) {
    this.spec = Spec.of(tensor);
    this.lines = VectorArithmetic.of(type);
    this.batch = Arrays.copyOf(sizes, sizes.length - 2);
    this.operand = operand;
    this.rows = sizes[batch.length];
    this.columns = sizes[batch.length + 1];
  }

  /** Returns the matrices of an input in some type. They must not be written. */
  public static MatrixStack reading(Workspace work, Dense input, DType type) {
    return new MatrixStack(input, type, input.shape().toArray(), work.operand(input, type));
  }

  /** Returns a new tensor's row-major matrices. A vector is one row, and so is a scalar. */
  public static MatrixStack writing(Workspace work, Dense result, DType type, int batchRank) {
    long[] sizes = Arrays.copyOf(result.shape().toArray(), batchRank + 2);
    sizes[batchRank] = result.rank() == batchRank + 2 ? result.size(-2) : 1;
    sizes[batchRank + 1] = result.rank() > batchRank ? result.size(-1) : 1;
    return new MatrixStack(
        result, type, sizes, Operand.dense(work.output(result, type), sizes, type.byteSize()));
  }

  /** Returns the matrix at a row-major position of the batch. */
  public MatrixView get(long position) {
    long[] strides = operand.strides();
    long address = operand.addressAt(batch, batch.length, position);
    Matrix matrix = new Matrix(address, strides[batch.length], strides[batch.length + 1]);
    return new MatrixView(lines, matrix, rows, columns);
  }

  /** Shares the matrices among the workers, and throws for the first that has a complaint. */
  public void forEach(String op, Task task) {
    AtomicReference<Failure> first = new AtomicReference<>(new Failure(Long.MAX_VALUE, ""));
    Workers.split(
        Shape.of(batch).numElements(),
        200 + 0.1 * rows * columns * Math.min(rows, columns),
        (start, end) -> {
          for (long i = start; i < end && i < first.get().position(); i++) {
            String complaint = task.run(i);
            if (complaint != null) {
              first.accumulateAndGet(
                  new Failure(i, complaint), (a, b) -> a.position() < b.position() ? a : b);
            }
          }
        });
    Failure failure = first.get();
    if (failure.position() != Long.MAX_VALUE) {
      throw new IllegalArgumentException(
          "%s: %s %s".formatted(op, describe(failure.position()), failure.complaint()));
    }
  }

  private String describe(long position) {
    long[] index = new long[batch.length];
    long rest = position;
    for (int axis = batch.length - 1; axis >= 0; axis--) {
      index[axis] = rest % batch[axis];
      rest /= batch[axis];
    }
    return batch.length == 0
        ? "the matrix " + spec
        : "matrix " + Arrays.toString(index) + " of the batch " + spec;
  }
}
