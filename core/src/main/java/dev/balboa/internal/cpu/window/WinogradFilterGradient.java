package dev.balboa.internal.cpu.window;

import static dev.balboa.internal.cpu.window.WinogradTiles.POINTS;

import dev.balboa.DType;
import dev.balboa.ffi.ConvolutionShape;
import dev.balboa.internal.cpu.ReductionKernels;
import dev.balboa.internal.cpu.matmul.Gemm;
import dev.balboa.internal.cpu.window.ConvolutionKernel.Operands;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.machine.Workers;

/**
 * The filter's gradient of a {@link WinogradConvolution}. Runs of strips are summed apart, and then
 * together.
 */
final class WinogradFilterGradient {

  private static final int MOST_SHARES = 64;

  /** A share's last transform takes as long as some tiles do, so it has at least so many blocks. */
  private static final int LEAST_BLOCKS = 2;

  private static final int PIECE = 1024;

  private final WinogradTiles tiles;
  private final Operands data;
  private final long strips;
  private final long blockStrips;
  private final int pairs;

  WinogradFilterGradient(ConvolutionShape shape, Operands data) {
    this.tiles =
        new WinogradTiles(
            shape.axes().getFirst(),
            shape.axes().getLast(),
            (int) shape.inChannels(),
            (int) shape.outChannels());
    this.data = data;
    this.strips = shape.batch() * tiles.strips();
    this.blockStrips = tiles.blockStrips(strips);
    this.pairs = tiles.inChannels() * tiles.outChannels();
  }

  /** Returns false if the result is not finite, and the direct sum must say how. */
  boolean run() {
    long blocks = Math.ceilDiv(strips, blockStrips);
    long size = 9L * pairs;
    long shares =
        Math.min(
            blocks,
            Long.highestOneBit(
                Math.clamp(
                    Math.min(blocks / LEAST_BLOCKS, FilterShares.most(size)), 2, MOST_SHARES)));
    FilterShares.sum(
        data.filter(),
        size,
        shares,
        shares < Workers.count() ? 0 : POINTS * tiles.productNanos(strips) / shares,
        (i, total) -> sumBlocks(i * blocks / shares, (i + 1) * blocks / shares, total));
    return Double.isFinite(data.filter().reduce(ReductionKernels.SUM, size));
  }

  private void sumBlocks(long first, long end, long target) {
    try (Workspace work = new Workspace()) {
      Matrix totals = WinogradTiles.lines(work, POINTS, pairs);
      for (long block = first; block < end; block++) {
        addBlock(block * blockStrips, totals, block > first);
      }
      Matrix taps = new Matrix(target, (long) pairs * Float.BYTES, Float.BYTES);
      for (int at = 0; at < pairs; at += PIECE) {
        WinogradTiles.writeFilterGradient(
            totals.from(0, at), taps.from(0, at), Math.min(PIECE, pairs - at));
      }
    }
  }

  private void addBlock(long first, Matrix totals, boolean adds) {
    long count = Math.min(blockStrips, strips - first);
    long inBytes = (long) tiles.inChannels() * Float.BYTES;
    long outBytes = (long) tiles.outChannels() * Float.BYTES;
    long in = (long) tiles.width() * tiles.inChannels();
    long out = (long) tiles.width() * tiles.outChannels();
    try (Workspace work = new Workspace()) {
      Matrix points = WinogradTiles.lines(work, POINTS, count * in);
      Matrix gradients = WinogradTiles.lines(work, POINTS, count * out);
      for (long i = 0; i < count; i++) {
        tiles.transformImage(data.image(), first + i, points.from(0, i * in));
        tiles.transformGradient(data.output(), first + i, gradients.from(0, i * out));
      }
      Gemm product =
          new Gemm(DType.FLOAT32, tiles.inChannels(), tiles.outChannels(), count * tiles.width());
      Workers.split(
          POINTS,
          tiles.productNanos(count),
          (start, end) -> {
            for (long point = start; point < end; point++) {
              product.runPacked(
                  new Matrix(totals.from(point, 0).address(), outBytes, Float.BYTES),
                  new Matrix(points.from(point, 0).address(), Float.BYTES, inBytes),
                  new Matrix(gradients.from(point, 0).address(), outBytes, Float.BYTES),
                  adds);
            }
          });
    }
  }
}
