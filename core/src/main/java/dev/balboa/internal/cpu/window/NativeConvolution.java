package dev.balboa.internal.cpu.window;

import dev.balboa.DType;
import dev.balboa.ffi.Convolution;
import dev.balboa.ffi.ConvolutionShape;
import dev.balboa.ffi.OneDnn;
import dev.balboa.internal.cpu.ArithmeticKernels;
import dev.balboa.internal.cpu.Epilogue;
import dev.balboa.internal.cpu.PackedWeights;
import dev.balboa.internal.cpu.PackedWeights.Property;
import dev.balboa.internal.cpu.ReductionKernels;
import dev.balboa.internal.cpu.window.ConvolutionKernel.Operands;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.machine.Bounds;
import dev.balboa.kernels.machine.Workers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;

/** Runs a convolution on oneDNN, as parts that our own workers share. */
final class NativeConvolution implements AutoCloseable {
  private static final double NANOS_PER_TERM = 0.04;
  private static final double LEAST_PART_NANOS = 20_000;

  /** More than a few parts are made only if each takes this long. */
  private static final double LONG_PART_NANOS = 500_000;

  private static final long MOST_PARTS = 64;

  /** A larger filter does not stay in the level 2 cache. */
  static final long CACHED_FILTER_ELEMENTS = 1 << 17;

  private final ConvolutionPass pass;
  private final ConvolutionShape whole;
  private final Operands data;
  private final Windows windows;
  private final long filterCount;
  private final List<ConvolutionPart> parts;
  private final List<Convolution> primitives = new ArrayList<>();

  private NativeConvolution(ConvolutionPass pass, ConvolutionShape whole, Operands data) {
    this.pass = pass;
    this.whole = whole;
    this.data = data;
    this.windows = new Windows(whole.axes());
    this.filterCount = windows.size() * (whole.inChannels() / whole.groups()) * whole.outChannels();
    this.parts =
        ConvolutionPart.divide(
            pass,
            whole,
            takesSingleImages() ? Math.max(whole.batch(), wantedParts()) : wantedParts());
  }

  /** Runs a pass, or returns false if it is not one for oneDNN. */
  static boolean tryRun(
      ConvolutionPass pass,
      ConvolutionShape shape,
      Operands data,
      Dense filter,
      Workspace work,
      Epilogue epilogue) {
    if (data.image().type() != DType.FLOAT32 || !OneDnn.isAvailable()) {
      return false;
    }
    try (NativeConvolution convolution = new NativeConvolution(pass, shape, data)) {
      return convolution.lease()
          && (pass == ConvolutionPass.FILTER_GRADIENT
              ? convolution.sumFilterGradients()
              : convolution.applyFilter(filter, work, epilogue));
    }
  }

  private boolean lease() {
    for (ConvolutionPart part : parts) {
      Convolution primitive = Convolution.of(nativePass(), part.shape());
      if (primitive == null) {
        return false;
      }
      primitives.add(primitive);
    }
    return true;
  }

  private Convolution.Pass nativePass() {
    return switch (pass) {
      case FORWARD -> Convolution.Pass.FORWARD;
      case INPUT_GRADIENT -> Convolution.Pass.INPUT_GRADIENT;
      case FILTER_GRADIENT -> Convolution.Pass.FILTER_GRADIENT;
    };
  }

  private double nanos() {
    return NANOS_PER_TERM * whole.batch() * windows.count() * filterCount;
  }

  /** The parts follow from the sizes alone, since oneDNN's rounding depends on a part's sizes. */
  private long wantedParts() {
    long few =
        Math.clamp(
            (long) (nanos() / LEAST_PART_NANOS),
            1,
            pass == ConvolutionPass.FILTER_GRADIENT ? 2 : 4);
    return Math.max(
        few, Long.highestOneBit(Math.min((long) (nanos() / LONG_PART_NANOS), MOST_PARTS)));
  }

  /**
   * A primitive for one image serves every batch size. It pays if an image is work enough, and the
   * filter stays in the cache from one to the next.
   */
  private boolean takesSingleImages() {
    return pass != ConvolutionPass.FILTER_GRADIENT
        && filterCount <= CACHED_FILTER_ELEMENTS
        && nanos() / whole.batch() >= LEAST_PART_NANOS;
  }

  private boolean applyFilter(Dense filter, Workspace work, Epilogue epilogue) {
    // oneDNN skips the padding, where a weight that is not finite must meet zeros and give NaN.
    if (!PackedWeights.of(filter)
        .has(
            Property.FINITE,
            () -> Double.isFinite(data.filter().reduce(ReductionKernels.SUM, filterCount)))) {
      return false;
    }
    Map<Object, Long> packed = new HashMap<>();
    long[] filters = new long[parts.size()];
    for (int i = 0; i < filters.length; i++) {
      Convolution primitive = primitives.get(i);
      filters[i] =
          packed.computeIfAbsent(primitive.filterLayout(), _ -> pack(primitive, filter, work));
    }
    forEach(
        parts.size(),
        i -> {
          runPart(i, filters[i]);
          ConvolutionPart part = parts.get(i);
          epilogue.finish(
              data.output().addressOf(part.outputStart()),
              part.windowCount(),
              0,
              whole.outChannels());
        });
    return true;
  }

  private long pack(Convolution primitive, Dense filter, Workspace work) {
    return PackedWeights.of(filter)
        .addressOf(
            primitive.filterLayout(),
            primitive.packedFilterBytes(),
            work,
            address -> primitive.packFilter(data.filter().range(0, filterCount), address));
  }

  private boolean sumFilterGradients() {
    // oneDNN skips the padding, where a gradient that is not finite must meet zeros and give NaN.
    long outputCount = whole.batch() * windows.count() * whole.outChannels();
    if (!Double.isFinite(data.output().reduce(ReductionKernels.SUM, outputCount))) {
      return false;
    }
    int count =
        (int) Math.min(Math.min(parts.size(), wantedParts()), FilterShares.most(filterCount));
    FilterShares.sum(
        data.filter(),
        filterCount,
        count,
        nanos() / count,
        (i, total) -> sumShare(i, count, total));
    return true;
  }

  /** Sums the filter gradients of one of so many runs of parts. */
  private void sumShare(long share, int count, long total) {
    int first = (int) (share * parts.size() / count);
    int end = (int) ((share + 1) * parts.size() / count);
    filterGradient(first, total);
    long[] sizes = {filterCount};
    Operand sum = Operand.dense(total, sizes, Float.BYTES);
    for (int i = first + 1; i < end; i++) {
      try (Workspace own = new Workspace()) {
        long term = own.temporary(filterCount * Float.BYTES);
        filterGradient(i, term);
        ArithmeticKernels.ADD
            .get(DType.FLOAT32)
            .run(sizes, sum, sum, Operand.dense(term, sizes, Float.BYTES));
      }
    }
  }

  private void filterGradient(int i, long plain) {
    try (Workspace own = new Workspace()) {
      long packed = own.temporary(primitives.get(i).packedFilterBytes());
      runPart(i, packed);
      primitives.get(i).unpackFilter(packed, plain);
    }
  }

  /** Runs so many tasks, which together are the whole pass. */
  private void forEach(int count, IntConsumer task) {
    Workers.split(
        count,
        nanos() / count,
        (start, end) -> {
          for (int i = (int) start; i < end; i++) {
            task.accept(i);
          }
        });
  }

  private void runPart(int i, long packedFilter) {
    ConvolutionPart part = parts.get(i);
    Convolution primitive = primitives.get(i);
    try (Workspace own = new Workspace()) {
      primitive.run(
          data.image().range(part.imageStart(), part.imageCount()),
          Bounds.check(packedFilter, primitive.packedFilterBytes()),
          data.output().range(part.outputStart(), part.outputCount()),
          own.temporary(primitive.scratchBytes()));
    }
  }

  @Override
  public void close() {
    primitives.forEach(Convolution::close);
  }
}
