package dev.balboa.ffi;

import dev.balboa.ffi.bindings.Dnnl;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A lease on a pooling or on its gradient. Several threads may use it at once, each with its own
 * scratch memory.
 *
 * <p>oneDNN's maximum starts from {@code -Float.MAX_VALUE} and passes over NaN, so the caller must
 * keep NaN and values that are not above that start away from {@link Kind#MAX}.
 */
public final class Pooling implements AutoCloseable {
  /** Compiling this much takes a tenth of a second, which so wide a window rarely repays. */
  private static final long MOST_CODE_BYTES = 16 << 20;

  /** What is taken of each window. */
  public enum Kind {
    /** The largest value. Among equal ones, the first in row-major order gets the gradient. */
    MAX,
    /** The mean, with padding left out of the count. */
    AVERAGE
  }

  private enum Pass {
    FORWARD,
    /** The forward pass that also notes, in a workspace, where each maximum was. */
    FORWARD_FOR_GRADIENT,
    BACKWARD
  }

  private record Key(Pass pass, Kind kind, PoolingShape shape) implements PrimitiveCache.Key {
    /** A window's width is unrolled, for a run of windows and for each that meets padding. */
    @Override
    public double bytes() {
      WindowAxis width = shape.axes().getLast();
      return 12.0 * width.size() * (16 + (double) width.padding() / width.stride());
    }

    boolean hasLongSums() {
      return kind == Kind.AVERAGE
          && WindowArrays.product(shape.axes(), WindowAxis::size) > OneDnn.LONGEST_SUM;
    }
  }

  private final Kind kind;
  private final Lease forward;
  private final @Nullable Lease backward;

  // For the gradient of MAX, scratch holds the workspace, the forward pass's output, and then
  // the primitives' own scratch memory.
  private final long outputOffset;
  private final long scratchOffset;

  private Pooling(Kind kind, Lease forward, @Nullable Lease backward) {
    this.kind = kind;
    this.forward = forward;
    this.backward = backward;
    boolean rerunsForward = backward != null && kind == Kind.MAX;
    outputOffset = rerunsForward ? alignedBytes(forward, Dnnl.DNNL_ARG_WORKSPACE()) : 0;
    scratchOffset = rerunsForward ? outputOffset + alignedBytes(forward, Dnnl.DNNL_ARG_DST()) : 0;
  }

  /**
   * Leases a pooling for {@link #run}. Returns null if oneDNN has no implementation of the shape,
   * if a window may hold nothing but padding or is very large, or if a tensor takes 2 GB or more.
   */
  public static @Nullable Pooling forward(Kind kind, PoolingShape shape) {
    Lease forward = lease(new Key(Pass.FORWARD, kind, shape), MemorySegment.NULL);
    return forward == null ? null : new Pooling(kind, forward, null);
  }

  /** Leases a gradient for {@link #runBackward}. Returns null as {@link #forward} does. */
  public static @Nullable Pooling backward(Kind kind, PoolingShape shape) {
    Lease forward = lease(new Key(Pass.FORWARD_FOR_GRADIENT, kind, shape), MemorySegment.NULL);
    if (forward == null) {
      return null;
    }
    Lease backward = null;
    try {
      backward = lease(new Key(Pass.BACKWARD, kind, shape), forward.primitive().descriptor());
      return backward == null ? null : new Pooling(kind, forward, backward);
    } finally {
      if (backward == null) {
        forward.close();
      }
    }
  }

  /** Returns the scratch memory that one run needs, which may be none. */
  public long scratchBytes() {
    long backwardBytes = backward == null ? 0 : backward.primitive().scratchBytes();
    return scratchOffset + Math.max(forward.primitive().scratchBytes(), backwardBytes);
  }

  /** Overwrites the output. This must have come from {@link #forward}. */
  public void run(long input, long output, long scratch) {
    if (backward != null) {
      throw new IllegalStateException("This pooling was leased for its gradient.");
    }
    forward.primitive().run(input, output, 0, scratch);
  }

  /**
   * Overwrites the input's gradient. This must have come from {@link #backward}. An average does
   * not read {@code input}.
   */
  public void runBackward(long input, long outputGradient, long inputGradient, long scratch) {
    if (backward == null) {
      throw new IllegalStateException("This pooling was leased for its forward pass.");
    }
    long workspace = scratch;
    if (kind == Kind.MAX) {
      forward.primitive().run(input, scratch + outputOffset, workspace, scratch + scratchOffset);
    }
    backward.primitive().run(inputGradient, outputGradient, workspace, scratch + scratchOffset);
  }

  /** Returns the lease. Closing again does nothing. */
  @Override
  public void close() {
    forward.close();
    if (backward != null) {
      backward.close();
    }
  }

  String implementation() {
    return (backward == null ? forward : backward).primitive().implementation();
  }

  private static long alignedBytes(Lease lease, int argument) {
    return (lease.primitive().bytes(argument) + 63) & -64;
  }

  private static @Nullable Lease lease(Key key, MemorySegment hint) {
    return PrimitiveCache.SHARED.lease(key, descriptors -> create(key, hint, descriptors));
  }

  private static Optional<Primitive> create(Key key, MemorySegment hint, Descriptors descriptors) {
    if (!key.shape().isSupported() || key.hasLongSums() || key.bytes() > MOST_CODE_BYTES) {
      return Optional.empty();
    }
    boolean isBackward = key.pass() == Pass.BACKWARD;
    int input = isBackward ? Dnnl.DNNL_ARG_DIFF_SRC() : Dnnl.DNNL_ARG_SRC();
    int output = isBackward ? Dnnl.DNNL_ARG_DIFF_DST() : Dnnl.DNNL_ARG_DST();
    return descriptors
        .operation(out -> plan(out, key, hint, descriptors))
        .map(operation -> new Primitive(operation, input, output, Dnnl.DNNL_ARG_WORKSPACE()));
  }

  private static int plan(MemorySegment out, Key key, MemorySegment hint, Descriptors descriptors) {
    MemorySegment input = descriptors.channelsLast(key.shape().inputSizes());
    MemorySegment output = descriptors.channelsLast(key.shape().outputSizes());
    WindowArrays windows = WindowArrays.of(key.shape().axes(), descriptors);
    int algorithm =
        key.kind() == Kind.MAX ? Dnnl.dnnl_pooling_max() : Dnnl.dnnl_pooling_avg_exclude_padding();
    if (key.pass() == Pass.BACKWARD) {
      return Dnnl.dnnl_pooling_backward_primitive_desc_create(
          out,
          Engine.CPU,
          algorithm,
          input,
          output,
          windows.strides(),
          windows.sizes(),
          windows.gaps(),
          windows.padBefore(),
          windows.padAfter(),
          hint,
          Engine.ATTRIBUTES);
    }
    int propagation =
        key.pass() == Pass.FORWARD ? Dnnl.dnnl_forward_inference() : Dnnl.dnnl_forward_training();
    return Dnnl.dnnl_pooling_forward_primitive_desc_create(
        out,
        Engine.CPU,
        propagation,
        algorithm,
        input,
        output,
        windows.strides(),
        windows.sizes(),
        windows.gaps(),
        windows.padBefore(),
        windows.padAfter(),
        Engine.ATTRIBUTES);
  }
}
