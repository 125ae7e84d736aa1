package dev.balboa.ffi;

import dev.balboa.ffi.bindings.Dnnl;
import dev.balboa.ffi.bindings.dnnl_version_t;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A lease on the normalisation of each row of a dense float32 matrix. Several threads may use it at
 * once, each with its own scratch memory.
 */
public final class LayerNormalization implements AutoCloseable {
  /** The first oneDNN 3 that knows the flag for RMS normalisation. */
  private static final int MINOR_VERSION_WITH_RMS = 9;

  /** What each row is brought to. */
  public enum Kind {
    /** A mean of 0 and a variance of 1. */
    STANDARD,
    /** A mean square of 1. */
    ROOT_MEAN_SQUARE
  }

  private record Key(Kind kind, long rows, long length, float epsilon)
      implements PrimitiveCache.Key {
    /** The loops over a row are unrolled whole. */
    @Override
    public double bytes() {
      return 10.0 * length;
    }
  }

  private final Lease lease;

  private LayerNormalization(Lease lease) {
    this.lease = lease;
  }

  /**
   * Leases a normalisation of a matrix that is not empty. Returns null if oneDNN has no
   * implementation, if a row is longer than {@link OneDnn#LONGEST_SUM}, or if the matrix takes 2 GB
   * or more.
   */
  public static @Nullable LayerNormalization of(Kind kind, long rows, long length, float epsilon) {
    Key key = new Key(kind, rows, length, epsilon);
    Lease lease = PrimitiveCache.SHARED.lease(key, descriptors -> create(key, descriptors));
    return lease == null ? null : new LayerNormalization(lease);
  }

  /** Returns the scratch memory that one run needs, which may be none. */
  public long scratchBytes() {
    return lease.primitive().scratchBytes();
  }

  /** Overwrites the output. The scale and the offset are each as long as a row. */
  public void run(long input, long scale, long offset, long output, long scratch) {
    lease.primitive().run(input, scale, offset, output, scratch);
  }

  /** Returns the lease. Closing again does nothing. */
  @Override
  public void close() {
    lease.close();
  }

  private static Optional<Primitive> create(Key key, Descriptors descriptors) {
    long[] sizes = {key.rows(), key.length()};
    boolean rms = key.kind() == Kind.ROOT_MEAN_SQUARE;
    if (!Descriptors.fits(sizes)
        || key.length() > OneDnn.LONGEST_SUM
        || (rms && dnnl_version_t.minor(Dnnl.dnnl_version()) < MINOR_VERSION_WITH_RMS)) {
      return Optional.empty();
    }
    MemorySegment matrix = descriptors.channelsLast(sizes);
    int flags = Dnnl.dnnl_use_scale() | Dnnl.dnnl_use_shift() | (rms ? Dnnl.dnnl_rms_norm() : 0);
    return descriptors
        .operation(out ->
            Dnnl.dnnl_layer_normalization_forward_primitive_desc_create(
                out,
                Engine.CPU,
                Dnnl.dnnl_forward_inference(),
                matrix,
                matrix,
                MemorySegment.NULL,
                key.epsilon(),
                flags,
                Engine.ATTRIBUTES))
        .map(operation ->
            new Primitive(
                operation,
                Dnnl.DNNL_ARG_SRC(),
                Dnnl.DNNL_ARG_SCALE(),
                Dnnl.DNNL_ARG_SHIFT(),
                Dnnl.DNNL_ARG_DST()));
  }
}
