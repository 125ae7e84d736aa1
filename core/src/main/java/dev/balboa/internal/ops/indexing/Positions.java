package dev.balboa.internal.ops.indexing;

import static dev.balboa.DType.UINT64;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.cpu.ReductionKernels;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.machine.Memory;
import java.util.function.Supplier;

/** Turns a user's indices, which may count from the end, into positions that are safe to use. */
public final class Positions {
  private static final int MANY = 4096;

  private Positions() {}

  /** Returns some indices, or throws if they are not integers. */
  public static Tensor requireIntegers(String op, Tensor indices) {
    if (!Dispatch.usable(op, indices).dtype().isInteger()) {
      throw new IllegalArgumentException(
          "%s: indices must be integers, not %s. Cast them to INT64."
              .formatted(op, Spec.of(indices)));
    }
    return indices;
  }

  /** Returns whether many indices are positions as they are, which a vector loop can tell. */
  static boolean areResolved(Dense indices, long size) {
    if (indices.dtype() != DType.INT64 || indices.shape().numElements() < MANY) {
      return false;
    }
    // As unsigned numbers, the negative ones are the largest.
    boolean[] all = Axes.markOrAll("max", indices);
    try (Workspace work = new Workspace()) {
      long largest = work.temporary(Long.BYTES);
      ReductionKernels.MAX
          .kernel(UINT64, UINT64)
          .run(indices.shape().toArray(), all, largest, work.operand(indices));
      return Long.compareUnsigned(Memory.getLong(largest), size) < 0;
    }
  }

  /** As {@link #resolve}, but the longs may be the indices themselves, and must not be changed. */
  static long toRead(String op, Workspace work, Dense indices, Tensor target, int axis) {
    return areResolved(indices, target.shape().size(axis))
        ? work.contiguous(indices, DType.INT64)
        : resolve(op, work, indices, target, axis);
  }

  /** Returns the address of longs, each checked to lie within an axis of the target. */
  static long resolve(String op, Workspace work, Dense indices, Tensor target, int axis) {
    long resolved = work.temporary(Dense.byteSize(DType.INT64, indices.shape()));
    resolve(
        op,
        work,
        indices,
        target.shape().size(axis),
        true,
        () -> "axis " + axis + " of " + Spec.of(target),
        resolved);
    return resolved;
  }

  /** Writes longs, each checked to lie below a size. */
  static void resolve(
      String op,
      Workspace work,
      Dense indices,
      long size,
      boolean wraps,
      Supplier<String> target,
      long resolved) {
    boolean unsigned = indices.dtype().isUnsigned();
    long lowest = wraps && !unsigned ? -size : 0;
    long bytes = Dense.byteSize(DType.INT64, indices.shape());
    long given = work.contiguous(indices, DType.INT64);
    for (long at = 0; at < bytes; at += Long.BYTES) {
      long index = Memory.getLong(given + at);
      if (index < lowest || index >= size) {
        String shown = unsigned ? Long.toUnsignedString(index) : Long.toString(index);
        throw new IndexOutOfBoundsException(
            "%s: index %s is out of range for %s.".formatted(op, shown, target.get()));
      }
      Memory.setLong(resolved + at, index < 0 ? index + size : index);
    }
  }
}
