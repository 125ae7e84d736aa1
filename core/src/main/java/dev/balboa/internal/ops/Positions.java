package dev.balboa.internal.ops;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.export.GraphWriter;
import dev.balboa.internal.export.Port;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.machine.Memory;

/** Turns a user's indices, which may count from the end, into positions that are safe to use. */
final class Positions {
  private Positions() {}

  static Tensor requireIntegers(String op, Tensor indices) {
    if (!Dispatch.usable(op, indices).dtype().isInteger()) {
      throw new IllegalArgumentException(
          "%s: indices must be integers, not %s. Cast them to INT64."
              .formatted(op, Spec.of(indices)));
    }
    return indices;
  }

  /** Returns the address of longs, each checked to lie within an axis of the target. */
  static long resolve(String op, Workspace work, Dense indices, Tensor target, int axis) {
    long size = target.shape().size(axis);
    long lowest = indices.dtype().isUnsigned() ? 0 : -size;
    long bytes = Dense.byteSize(DType.INT64, indices.shape());
    long given = work.contiguous(indices, DType.INT64);
    long resolved = work.temporary(bytes);
    for (long at = 0; at < bytes; at += Long.BYTES) {
      long index = Memory.getLong(given + at);
      if (index < lowest || index >= size) {
        String shown =
            lowest == 0 && size > 0 ? Long.toUnsignedString(index) : Long.toString(index);
        throw new IndexOutOfBoundsException(
            "%s: index %s is out of range for axis %s of %s."
                .formatted(op, shown, axis, Spec.of(target)));
      }
      Memory.setLong(resolved + at, index < 0 ? index + size : index);
    }
    return resolved;
  }

  /** Writes the wrap that TensorFlow lacks. An index out of range stays so, and fails there. */
  static Port write(GraphWriter graph, Port indices, Port target, int axis) {
    Port given = graph.cast(indices, DType.INT64);
    if (indices.dtype().isUnsigned()) {
      return given;
    }
    Port wrapped = graph.op("AddV2", given, graph.sizeOf(target, axis));
    return graph.select(graph.test("Less", given, graph.integer(0)), wrapped, given);
  }
}
