package dev.balboa.ffi;

import dev.balboa.ffi.bindings.Dnnl;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A lease on one pass of a convolution. Several threads may use it at once, each with its own
 * scratch memory.
 *
 * {@snippet :
 * try (Convolution convolution = Convolution.of(Pass.FORWARD, shape)) {
 *   convolution.packFilter(filter, packed);
 *   convolution.run(input, packed, output, scratch);
 * }
 * }
 */
public final class Convolution implements AutoCloseable {
  /** Which of the three tensors is computed from the other two. */
  public enum Pass {
    /** Writes the output. */
    FORWARD,
    /** Writes the input's gradient, from the filter and the output's gradient. */
    INPUT_GRADIENT,
    /** Writes the filter's gradient, packed, from the input and the output's gradient. */
    FILTER_GRADIENT
  }

  private record Key(Pass pass, ConvolutionShape shape) implements PrimitiveCache.Key {
    /** As measured with AVX2. Each tap that can fall on padding gets kernels of its own. */
    @Override
    public double bytes() {
      WindowAxis width = shape.axes().getLast();
      double eachColumn = pass == Pass.FILTER_GRADIENT ? 350 : 32;
      return eachColumn * (width.input() + width.padding())
          + 20_000.0 * Math.min(width.size(), width.padding());
    }
  }

  private enum Direction {
    PACK,
    UNPACK
  }

  /** The layout holds the filter's sizes, and so decides the plain layout too. */
  private record ReorderKey(Direction direction, Layout packed) implements PrimitiveCache.Key {}

  private final Key key;
  private final Lease lease;

  private Convolution(Key key, Lease lease) {
    this.key = key;
    this.lease = lease;
  }

  /**
   * Leases a convolution. Returns null if oneDNN has no sound implementation of the shape, if one
   * of its tensors takes 2 GB or more, or if its sums are too long or its code too large.
   */
  public static @Nullable Convolution of(Pass pass, ConvolutionShape shape) {
    Key key = new Key(pass, shape);
    Lease lease = PrimitiveCache.SHARED.lease(key, descriptors -> create(pass, shape, descriptors));
    return lease == null ? null : new Convolution(key, lease);
  }

  /** Returns the scratch memory that one {@link #run} needs, which may be none. */
  public long scratchBytes() {
    return lease.primitive().scratchBytes();
  }

  /** Returns the size of a packed filter, which may be padded beyond that of a plain one. */
  public long packedFilterBytes() {
    return layout().bytes();
  }

  /**
   * Returns a value that is equal for convolutions whose packed filters are interchangeable. It
   * outlives the lease.
   */
  public Object filterLayout() {
    return layout();
  }

  /** Copies a plain filter into the layout that {@link #run} takes. */
  public void packFilter(long plain, long packed) {
    reorder(Direction.PACK, plain, packed);
  }

  /** Copies a packed filter, or a filter's gradient, into the plain layout. */
  public void unpackFilter(long packed, long plain) {
    reorder(Direction.UNPACK, packed, plain);
  }

  /**
   * Overwrites the tensor that the pass computes. For both gradients, {@code output} is the
   * output's gradient.
   */
  public void run(long input, long packedFilter, long output, long scratch) {
    lease.primitive().run(input, packedFilter, output, scratch);
  }

  /** Returns the lease. Closing again does nothing. */
  @Override
  public void close() {
    lease.close();
  }

  String implementation() {
    return lease.primitive().implementation();
  }

  private Layout layout() {
    return lease.primitive().layout(filterArgument(key.pass()));
  }

  private void reorder(Direction direction, long from, long to) {
    Reorder.run(
        new ReorderKey(direction, layout()), made -> createReorder(direction, made), from, to);
  }

  private Optional<Primitive> createReorder(Direction direction, Descriptors descriptors) {
    ConvolutionShape shape = key.shape();
    MemorySegment plain = descriptors.strided(shape.filterSizes(), shape.plainFilterStrides());
    MemorySegment packed = lease.primitive().describe(filterArgument(key.pass()));
    return direction == Direction.PACK
        ? Reorder.create(descriptors, plain, packed)
        : Reorder.create(descriptors, packed, plain);
  }

  private static Optional<Primitive> create(
      Pass pass, ConvolutionShape shape, Descriptors descriptors) {
    if (!shape.isSupported() || shape.isUnsoundFor(pass) || shape.hasLongSums(pass)) {
      return Optional.empty();
    }
    Planner planner = new Planner(shape, descriptors);
    Optional<MemorySegment> operation =
        switch (pass) {
          case FORWARD -> planner.forward(Dnnl.dnnl_forward_inference());
          case INPUT_GRADIENT -> planner.hint().flatMap(planner::inputGradient);
          case FILTER_GRADIENT -> planner.hint().flatMap(planner::filterGradient);
        };
    int input = pass == Pass.INPUT_GRADIENT ? Dnnl.DNNL_ARG_DIFF_SRC() : Dnnl.DNNL_ARG_SRC();
    int output = pass == Pass.FORWARD ? Dnnl.DNNL_ARG_DST() : Dnnl.DNNL_ARG_DIFF_DST();
    return operation
        .filter(planned -> Descriptors.fits(planned, filterArgument(pass)))
        .filter(planned -> !Descriptors.usesReferenceGemm(planned))
        .map(planned -> new Primitive(planned, input, filterArgument(pass), output));
  }

  private static int filterArgument(Pass pass) {
    return pass == Pass.FILTER_GRADIENT ? Dnnl.DNNL_ARG_DIFF_WEIGHTS() : Dnnl.DNNL_ARG_WEIGHTS();
  }

  /** Makes the primitive descriptor of each pass. */
  private static final class Planner {
    private static final MemorySegment NO_BIAS = MemorySegment.NULL;

    private final Descriptors descriptors;
    private final MemorySegment input;
    private final MemorySegment filter;
    private final MemorySegment output;
    private final WindowArrays windows;

    Planner(ConvolutionShape shape, Descriptors descriptors) {
      this.descriptors = descriptors;
      input = descriptors.channelsLast(shape.inputSizes());
      filter = descriptors.anyLayout(Dnnl.dnnl_f32(), shape.filterSizes());
      output = descriptors.channelsLast(shape.outputSizes());
      windows = WindowArrays.of(shape.axes(), descriptors);
    }

    /** oneDNN plans a backward pass from the forward one. */
    Optional<MemorySegment> hint() {
      return forward(Dnnl.dnnl_forward_training());
    }

    Optional<MemorySegment> forward(int propagation) {
      return descriptors.operation(out ->
          Dnnl.dnnl_convolution_forward_primitive_desc_create(
              out,
              Engine.CPU,
              propagation,
              Dnnl.dnnl_convolution_direct(),
              input,
              filter,
              NO_BIAS,
              output,
              windows.strides(),
              windows.gaps(),
              windows.padBefore(),
              windows.padAfter(),
              Engine.ATTRIBUTES));
    }

    Optional<MemorySegment> inputGradient(MemorySegment hint) {
      return descriptors.operation(out ->
          Dnnl.dnnl_convolution_backward_data_primitive_desc_create(
              out,
              Engine.CPU,
              Dnnl.dnnl_convolution_direct(),
              input,
              filter,
              output,
              windows.strides(),
              windows.gaps(),
              windows.padBefore(),
              windows.padAfter(),
              hint,
              Engine.ATTRIBUTES));
    }

    Optional<MemorySegment> filterGradient(MemorySegment hint) {
      return descriptors.operation(out ->
          Dnnl.dnnl_convolution_backward_weights_primitive_desc_create(
              out,
              Engine.CPU,
              Dnnl.dnnl_convolution_direct(),
              input,
              filter,
              NO_BIAS,
              output,
              windows.strides(),
              windows.gaps(),
              windows.padBefore(),
              windows.padAfter(),
              hint,
              Engine.ATTRIBUTES));
    }
  }
}
