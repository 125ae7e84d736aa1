package dev.balboa.internal.cpu.linalg;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.machine.Scratch;
import dev.balboa.kernels.machine.Workers;
import java.util.Arrays;
import java.util.OptionalLong;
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

  /** Work on all the matrices in some lanes, of which the first has a position in the batch. */
  @FunctionalInterface
  public interface LanesTask {
    /** Writes their results. Those of a doubtful one are overwritten. */
    void run(MatrixLanes lanes, long first);
  }

  /** Up to this side, and with so many matrices, vectors run across the batch. */
  static final int LARGEST_IN_LANES = 16;

  private static final int FEWEST_IN_LANES = 16;

  /** The lanes' elements stay in the level 2 cache, and most in level 1. */
  private static final int LANES_BYTES = 48 << 10;

  private record Failure(long position, String complaint) {}

  private final Spec spec;
  private final VectorArithmetic lines;
  private final long[] batch;
  private final Operand operand;
  private final long rows;
  private final long columns;

  /** The bytes from each matrix to the next, if those are always the same. */
  private final OptionalLong matrixStride;

  private MatrixStack(Dense tensor, DType type, long[] sizes, Operand operand) {
    this.spec = Spec.of(tensor);
    this.lines = VectorArithmetic.of(type);
    this.batch = Arrays.copyOf(sizes, sizes.length - 2);
    this.operand = operand;
    this.rows = sizes[batch.length];
    this.columns = sizes[batch.length + 1];
    this.matrixStride = evenStride(batch, operand.strides());
  }

  private static OptionalLong evenStride(long[] batch, long[] strides) {
    long stride = 0;
    long inner = 1;
    for (int axis = batch.length - 1; axis >= 0; inner *= batch[axis--]) {
      if (inner == 1) {
        stride = strides[axis];
      } else if (batch[axis] > 1 && strides[axis] != stride * inner) {
        return OptionalLong.empty();
      }
    }
    return OptionalLong.of(stride);
  }

  /** Returns the columns of each matrix. */
  public long columns() {
    return columns;
  }

  /** Returns the rows of each matrix. */
  public long rows() {
    return rows;
  }

  /** Returns a row's elements as rows, along which the matrices from one on follow each other. */
  Matrix rowAcross(long first, int row) {
    long stride = matrixStride.orElseThrow();
    long[] strides = operand.strides();
    return new Matrix(
        operand.address() + first * stride + row * strides[batch.length],
        strides[batch.length + 1],
        stride);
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
    Complaints complaints = new Complaints(task);
    Workers.split(
        Shape.of(batch).numElements(),
        200 + 0.1 * rows * columns * Math.min(rows, columns),
        (start, end) -> {
          for (long i = start; i < end; i++) {
            complaints.run(i);
          }
        });
    complaints.throwFirst(op);
  }

  /**
   * As the other {@code forEach}, but many small matrices are done in lanes first, each with one of
   * some others to its right.
   */
  public void forEach(String op, MatrixStack sides, LanesTask inLanes, Task alone) {
    if (sides.matrixStride.isPresent()) {
      forEach(op, sides.columns, inLanes, alone);
    } else {
      forEach(op, alone);
    }
  }

  /** As above, with so many spare columns to the right of each. */
  public void forEach(String op, long spareColumns, LanesTask inLanes, Task alone) {
    long count = Shape.of(batch).numElements();
    long width = columns + spareColumns;

    if (count < FEWEST_IN_LANES
        || rows * columns == 0
        || rows > LARGEST_IN_LANES
        || width > 2 * LARGEST_IN_LANES
        || matrixStride.isEmpty()) {
      forEach(op, alone);
      return;
    }
    long each =
        Math.max(
            4 * FEWEST_IN_LANES, Long.highestOneBit(LANES_BYTES / lines.size() / rows / width));
    Complaints complaints = new Complaints(alone);
    Workers.split(
        Math.ceilDiv(count, each),
        (double) each * rows * width * (1 + rows / 8.0),
        (start, end) -> {
          for (long first = start * each; first < end * each; first += each) {
            runInLanes(
                first, (int) Math.min(each, count - first), (int) width, inLanes, complaints);
          }
        });
    complaints.throwFirst(op);
  }

  private void runInLanes(long first, int count, int width, LanesTask task, Complaints complaints) {
    try (Scratch scratch = Scratch.open()) {
      MatrixLanes lanes = new MatrixLanes(scratch, lines, count, (int) rows, width);
      lanes.read(this, first, 0);
      task.run(lanes, first);
      for (int lane = 0; lane < count; lane++) {
        if (lanes.isDoubtful(lane)) {
          complaints.run(first + lane);
        }
      }
    }
  }

  /** Runs a task on single matrices, and keeps the complaint of the first that has one. */
  private final class Complaints {
    private final AtomicReference<Failure> first =
        new AtomicReference<>(new Failure(Long.MAX_VALUE, ""));
    private final Task task;

    Complaints(Task task) {
      this.task = task;
    }

    void run(long position) {
      String complaint = position < first.get().position() ? task.run(position) : null;
      if (complaint != null) {
        first.accumulateAndGet(
            new Failure(position, complaint), (a, b) -> a.position() < b.position() ? a : b);
      }
    }

    void throwFirst(String op) {
      Failure failure = first.get();
      if (failure.position() != Long.MAX_VALUE) {
        throw new IllegalArgumentException(
            "%s: %s %s".formatted(op, describe(failure.position()), failure.complaint()));
      }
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
