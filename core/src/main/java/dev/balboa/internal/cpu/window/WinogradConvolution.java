package dev.balboa.internal.cpu.window;

import static dev.balboa.internal.cpu.window.WinogradTiles.POINTS;

import dev.balboa.DType;
import dev.balboa.ffi.ConvolutionShape;
import dev.balboa.ffi.OneDnn;
import dev.balboa.ffi.PanelProduct;
import dev.balboa.ffi.WindowAxis;
import dev.balboa.internal.cpu.Epilogue;
import dev.balboa.internal.cpu.PackedWeights;
import dev.balboa.internal.cpu.PackedWeights.Property;
import dev.balboa.internal.cpu.ReductionKernels;
import dev.balboa.internal.cpu.matmul.PanelGemm;
import dev.balboa.internal.cpu.window.ConvolutionKernel.Operands;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Copies;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.machine.Bounds;
import dev.balboa.kernels.machine.Cpu;
import dev.balboa.kernels.machine.Workers;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs a 3 x 3 convolution, or one of its gradients, with four ninths of the products, by
 * Winograd's minimal filtering. Tiles of 2 x 2 are as accurate as the direct sum, and no output
 * meets a cell outside its window. Larger ones would save more, and have neither merit.
 */
final class WinogradConvolution {
  /** Channels that fill fewer vectors take as long to transform as is saved. */
  private static final int FEWEST_VECTORS = 4;

  /** A transformed filter is nearly twice as large, and takes 16 MB with so many. */
  private static final long MOST_CHANNEL_PAIRS = 1 << 18;

  /** Fewer do not repay transforming and reading the filter. */
  private static final int FEWEST_TILES = 32;

  /** A large filter needs a tile for every so many pairs of channels. */
  private static final int PAIRS_PER_TILE = 4096;

  private static final long MOST_STRIP_BYTES = 8 << 20;

  /** A filter is transformed so many pairs of channels at a time. */
  private static final int PIECE = 1024;

  private static final double NANOS_PER_TRANSFORMED = 0.15;

  private record Layout(ConvolutionPass pass, Object ofPanel) {}

  private final ConvolutionPass pass;
  private final WinogradTiles tiles;
  private final Floats images;
  private final Floats outputs;
  private final long strips;
  private final long blockStrips;

  /** The input's gradient is the convolution of the output's, with the filter turned round. */
  private WinogradConvolution(ConvolutionPass pass, ConvolutionShape shape, Operands data) {
    boolean isForward = pass == ConvolutionPass.FORWARD;
    WindowAxis down = shape.axes().getFirst();
    WindowAxis across = shape.axes().getLast();
    int in = (int) shape.inChannels();
    int out = (int) shape.outChannels();
    this.pass = pass;
    this.tiles =
        isForward
            ? new WinogradTiles(down, across, in, out)
            : new WinogradTiles(backwards(down), backwards(across), out, in);
    this.images = isForward ? data.image() : data.output();
    this.outputs = isForward ? data.output() : data.image();
    this.strips = shape.batch() * tiles.strips();
    this.blockStrips = tiles.blockStrips(strips);
  }

  private static WindowAxis backwards(WindowAxis axis) {
    return new WindowAxis(axis.output(), axis.input(), 3, 1, 1, 2 - axis.padBefore());
  }

  /**
   * Runs a pass, or returns false if the direct sum must. The result may then have been written to.
   */
  static boolean tryRun(
      ConvolutionPass pass,
      ConvolutionShape shape,
      Operands data,
      Dense filter,
      Workspace work,
      Epilogue epilogue) {
    if (data.image().type() != DType.FLOAT32 || !suits(shape) || !OneDnn.hasFastSgemm()) {
      return false;
    }
    return pass == ConvolutionPass.FILTER_GRADIENT
        ? new WinogradFilterGradient(shape, data).run()
        : new WinogradConvolution(pass, shape, data).run(filter, data.filter(), work, epilogue);
  }

  private static boolean suits(ConvolutionShape shape) {
    List<WindowAxis> axes = shape.axes();
    if (axes.size() != 2
        || shape.groups() != 1
        || !suits(axes.getFirst())
        || !suits(axes.getLast())) {
      return false;
    }
    long pairs = shape.inChannels() * shape.outChannels();
    long most = Math.max(shape.inChannels(), shape.outChannels());
    return Cpu.VECTOR_BITS >= 256
        && Math.min(shape.inChannels(), shape.outChannels()) * Float.SIZE
            >= (long) FEWEST_VECTORS * Cpu.VECTOR_BITS
        && most <= PanelGemm.LONGEST_SUM
        && pairs <= MOST_CHANNEL_PAIRS
        && shape.batch() * new Windows(axes).count() / 4
            >= Math.max(FEWEST_TILES, pairs / PAIRS_PER_TILE)
        && axes.getLast().output() / 2 * most * POINTS * Float.BYTES <= MOST_STRIP_BYTES;
  }

  /** On a short axis, padding is much of each tile. */
  private static boolean suits(WindowAxis axis) {
    return axis.size() == 3
        && axis.stride() == 1
        && axis.dilation() == 1
        && axis.padBefore() <= 2
        && Math.min(axis.input(), axis.output()) >= 6;
  }

  private boolean run(Dense filter, Floats taps, Workspace work, Epilogue epilogue) {
    long blocks = Math.ceilDiv(strips, blockStrips);
    try (PanelProduct whole = productOf(blockStrips);
        PanelProduct last = productOf(strips - (blocks - 1) * blockStrips)) {
      if (whole == null || last == null || !whole.panelLayout().equals(last.panelLayout())) {
        return false;
      }
      Layout layout = new Layout(pass, whole.panelLayout());
      PackedWeights packed = PackedWeights.of(filter);
      if (!packed.has(Property.USES_EVERY_TAP, () -> usesEveryTap(taps))) {
        return false;
      }
      long bytes = whole.panelBytes();
      Matrix panels =
          new Matrix(
              packed.addressOf(layout, POINTS * bytes, work, address -> pack(taps, whole, address)),
              bytes,
              Float.BYTES);
      AtomicBoolean isFinite = new AtomicBoolean(true);
      // With few blocks, the workers share each step of a block instead.
      forEach(
          blocks,
          blocks < Workers.count() ? 0 : POINTS * tiles.productNanos(blockStrips),
          block -> {
            if (isFinite.get()
                && !runBlock(
                    block * blockStrips, block == blocks - 1 ? last : whole, panels, epilogue)) {
              isFinite.set(false);
            }
          });
      return isFinite.get();
    }
  }

  private @Nullable PanelProduct productOf(long stripCount) {
    return PanelProduct.of(
        new PanelProduct.Sizes(
            PanelProduct.Kind.FLOATS,
            stripCount * tiles.width(),
            tiles.outChannels(),
            tiles.inChannels(),
            tiles.outChannels()));
  }

  /**
   * Returns whether the filter is finite, and is no mask. A cell under a tap of zeros, such as a
   * later one of a causal model, must have no effect at all, and here it would cancel only up to
   * rounding.
   */
  private boolean usesEveryTap(Floats taps) {
    long count = (long) tiles.inChannels() * tiles.outChannels();
    for (int tap = 0; tap < 9; tap++) {
      double sum =
          new Floats(DType.FLOAT32, taps.addressOf(tap * count))
              .reduce(ReductionKernels.SUM, count);
      if (sum == 0 || !Double.isFinite(sum)) {
        return false;
      }
    }
    return true;
  }

  private void pack(Floats filter, PanelProduct product, long panels) {
    int count = tiles.inChannels() * tiles.outChannels();
    try (Workspace work = new Workspace()) {
      Matrix taps =
          pass == ConvolutionPass.FORWARD
              ? new Matrix(filter.address(), (long) count * Float.BYTES, Float.BYTES)
              : turned(filter, work);
      Matrix points = WinogradTiles.lines(work, POINTS, count);

      forEach(
          Math.ceilDiv(count, PIECE),
          NANOS_PER_TRANSFORMED * POINTS * PIECE,
          i ->
              WinogradTiles.transformFilter(
                  taps.from(0, i * PIECE),
                  points.from(0, i * PIECE),
                  (int) Math.min(PIECE, count - i * PIECE)));
      forEach(
          POINTS,
          NANOS_PER_TRANSFORMED * count,
          point ->
              product.pack(
                  Bounds.check(points.from(point, 0).address(), (long) count * Float.BYTES),
                  tiles.outChannels(),
                  Bounds.check(panels + point * product.panelBytes(), product.panelBytes())));
    }
  }

  /**
   * Returns a copy of a filter with a row for each tap, the last first, and its channels exchanged.
   */
  private Matrix turned(Floats filter, Workspace work) {
    long[] sizes = {9, tiles.inChannels(), tiles.outChannels()};
    long tapBytes = sizes[1] * sizes[2] * Float.BYTES;
    long copy = work.temporary(9 * tapBytes);
    Copies.copy(
        Float.BYTES,
        sizes,
        Operand.dense(copy, sizes, Float.BYTES),
        new Operand(
            filter.address() + 8 * tapBytes,
            new long[] {-tapBytes, Float.BYTES, sizes[1] * Float.BYTES}));
    return new Matrix(copy, tapBytes, Float.BYTES);
  }

  /** Returns false if an output is not finite, since the transforms turn an infinity into NaN. */
  private boolean runBlock(long first, PanelProduct product, Matrix panels, Epilogue epilogue) {
    long count = Math.min(blockStrips, strips - first);
    long in = (long) tiles.width() * tiles.inChannels();
    long out = (long) tiles.width() * tiles.outChannels();
    try (Workspace work = new Workspace()) {
      Matrix points = WinogradTiles.lines(work, POINTS, count * in);
      Matrix products = WinogradTiles.lines(work, POINTS, count * out);
      forEach(
          count,
          NANOS_PER_TRANSFORMED * POINTS * in,
          i -> tiles.transformImage(images, first + i, points.from(0, i * in)));
      forEach(
          POINTS,
          tiles.productNanos(count),
          point -> {
            try (Workspace own = new Workspace()) {
              product.run(
                  Bounds.check(points.from(point, 0).address(), count * in * Float.BYTES),
                  Bounds.check(panels.from(point, 0).address(), panels.rowStride()),
                  Bounds.check(products.from(point, 0).address(), count * out * Float.BYTES),
                  own.temporary(product.scratchBytes()));
            }
          });
      forEach(
          count,
          NANOS_PER_TRANSFORMED * POINTS * out,
          i -> tiles.writeOutput(outputs, first + i, products.from(0, i * out)));
    }
    long cells = (tiles.firstRow(first + count) - tiles.firstRow(first)) * tiles.across().output();
    Floats block =
        new Floats(
            DType.FLOAT32,
            outputs.addressOf(
                tiles.firstRow(first) * tiles.across().output() * tiles.outChannels()));
    boolean isFinite =
        Double.isFinite(block.reduce(ReductionKernels.SUM, cells * tiles.outChannels()));
    epilogue.finish(block.address(), cells, 0, tiles.outChannels());
    return isFinite;
  }

  private static void forEach(long count, double nanos, LongConsumer task) {
    Workers.split(
        count,
        nanos,
        (start, end) -> {
          for (long i = start; i < end; i++) {
            task.accept(i);
          }
        });
  }
}
