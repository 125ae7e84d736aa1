package dev.balboa.internal.cpu.norm;

import dev.balboa.DType;
import dev.balboa.ffi.LayerNormalization;
import dev.balboa.ffi.OneDnn;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.machine.Bounds;
import dev.balboa.kernels.machine.Workers;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Layer or RMS normalisation of float32 rows, on oneDNN.
 *
 * @param centred whether each row's mean is subtracted first
 * @param epsilon what is added to the mean square
 */
public record LayerNormKernel(boolean centred, double epsilon) {
  /** Each call to oneDNN takes rows of about this many elements, so few shapes are ever planned. */
  private static final long PART_ELEMENTS = 1 << 15;

  private static final double NANOS_PER_ELEMENT = 0.3;

  /** With a smaller epsilon, it would matter that small squares underflow in float32. */
  private static final double LEAST_EPSILON = 1e-30;

  /** The addresses of the dense operands and of the result, and the length of a row. */
  private record Rows(long x, long scale, long offset, long y, long length) {}

  /** Returns the normalised rows, or null if oneDNN cannot compute them, or not accurately. */
  public @Nullable Dense tryRun(Dense x, Dense scale, Dense offset) {
    if (x.dtype() != DType.FLOAT32
        || x.shape().numElements() == 0
        || !OneDnn.isAvailable()
        || epsilon < LEAST_EPSILON) {
      return null;
    }
    long length = x.size(-1);
    long count = x.shape().numElements() / length;
    long step = Math.clamp(PART_ELEMENTS / length, 1, count);
    long parts = Math.ceilDiv(count, step);
    try (LayerNormalization whole = lease(step, length);
        LayerNormalization last = lease(count - (parts - 1) * step, length);
        Workspace work = new Workspace()) {
      if (whole == null || last == null) {
        return null;
      }
      Dense result = Dense.allocate(Spec.of(x));
      Rows rows =
          new Rows(
              work.contiguous(x, DType.FLOAT32),
              work.contiguous(scale, DType.FLOAT32),
              work.contiguous(offset, DType.FLOAT32),
              work.output(result),
              length);
      AtomicBoolean isInaccurate = new AtomicBoolean();
      Workers.split(
          parts,
          NANOS_PER_ELEMENT * step * length,
          (start, end) -> {
            for (long part = start; part < end; part++) {
              if (!runPart(
                  part == parts - 1 ? last : whole,
                  rows,
                  part * step,
                  Math.min(step, count - part * step))) {
                isInaccurate.set(true);
              }
            }
          });
      return isInaccurate.get() ? null : result;
    }
  }

  /** Normalises some rows, and returns whether their results are accurate. */
  private boolean runPart(LayerNormalization primitive, Rows rows, long first, long count) {
    long rowBytes = rows.length() * Float.BYTES;
    long x = Bounds.check(rows.x() + first * rowBytes, count * rowBytes);
    long y = Bounds.check(rows.y() + first * rowBytes, count * rowBytes);
    try (Workspace work = new Workspace()) {
      primitive.run(
          x,
          Bounds.check(rows.scale(), rowBytes),
          Bounds.check(rows.offset(), rowBytes),
          y,
          work.temporary(primitive.scratchBytes()));
    }
    return !RowOverflow.occurred(x, y, rows.offset(), count, rows.length())
        && !(centred && FlatRows.anyIn(x, count, rows.length()));
  }

  private @Nullable LayerNormalization lease(long rows, long length) {
    LayerNormalization.Kind kind =
        centred ? LayerNormalization.Kind.STANDARD : LayerNormalization.Kind.ROOT_MEAN_SQUARE;
    return LayerNormalization.of(kind, rows, length, (float) epsilon);
  }
}
