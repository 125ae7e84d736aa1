package dev.balboa.internal.cpu.window;

import dev.balboa.ffi.WindowAxis;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.TileKernel;
import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.machine.Memory;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * The transforms of Winograd's F(2 x 2, 3 x 3), for dense float32 images. A tile is 4 x 4 cells of
 * an image, and gives 2 x 2 of the output. A strip is one row of tiles, and strips are counted on
 * through the images.
 *
 * <p>Transformed tiles lie in {@link #POINTS} dense matrices, with a row for each tile and a column
 * for each channel.
 *
 * @param down how the windows slide along the first axis
 * @param across and along the second
 */
record WinogradTiles(WindowAxis down, WindowAxis across, int inChannels, int outChannels) {
  /** How many products a tile takes for each pair of channels, in place of 36. */
  static final int POINTS = 16;

  private static final int SIDE = 4;

  /** A product of a smaller block is so short that calling oneDNN takes a sixth of its time. */
  private static final long BLOCK_BYTES = 768 << 10;

  /** A block reads the whole filter, so it has about so many tiles however large they are. */
  private static final int BLOCK_TILES = 128;

  private static final double NANOS_PER_TERM = 0.025;

  // Each transform is along one axis, and is applied twice.
  private static final TileKernel OF_IMAGE =
      kernel(
          "winogradImage",
          SIDE,
          d ->
              List.of(
                  d.get(0).sub(d.get(2)),
                  d.get(1).add(d.get(2)),
                  d.get(2).sub(d.get(1)),
                  d.get(1).sub(d.get(3))));
  private static final TileKernel OF_FILTER =
      kernel(
          "winogradFilter",
          3,
          g -> {
            Expr ends = g.get(0).add(g.get(2));
            return List.of(
                g.get(0), ends.add(g.get(1)).mul(0.5), ends.sub(g.get(1)).mul(0.5), g.get(2));
          });
  private static final TileKernel TO_OUTPUT =
      kernel(
          "winogradOutput",
          SIDE,
          m -> List.of(m.get(1).add(m.get(2)).add(m.get(0)), m.get(1).sub(m.get(2)).sub(m.get(3))));

  // The transposes of the last two, for the filter's gradient.
  private static final TileKernel OF_GRADIENT =
      kernel(
          "winogradGradient",
          2,
          y -> List.of(y.get(0), y.get(0).add(y.get(1)), y.get(0).sub(y.get(1)), y.get(1).neg()));
  private static final TileKernel TO_FILTER =
      kernel(
          "winogradFilterGradient",
          SIDE,
          u -> {
            Expr mean = u.get(1).add(u.get(2)).mul(0.5);
            return List.of(u.get(0).add(mean), u.get(1).sub(u.get(2)).mul(0.5), u.get(3).add(mean));
          });

  private static TileKernel kernel(String name, int inputs, UnaryOperator<List<Expr>> function) {
    return TileKernel.of(
        name, Codelet.of(Collections.nCopies(inputs, Element.FLOAT32), Element.FLOAT32, function));
  }

  /** Returns how many strips an image has. */
  long strips() {
    return Math.ceilDiv(down.output(), 2);
  }

  /** Returns how many tiles a strip has. */
  int width() {
    return (int) Math.ceilDiv(across.output(), 2);
  }

  /** Returns the row of the outputs at which a strip starts. */
  long firstRow(long strip) {
    return strip / strips() * down.output() + strip % strips() * 2;
  }

  /**
   * Returns how many of some strips are taken at once. It follows from the sizes alone, as the
   * rounding may depend on it.
   */
  long blockStrips(long count) {
    long tileBytes = (long) Math.max(inChannels, outChannels) * POINTS * Float.BYTES;
    long blocks =
        Math.ceilDiv(count, Math.max(1, Math.max(BLOCK_TILES, BLOCK_BYTES / tileBytes) / width()));
    return Math.ceilDiv(count, blocks == 1 ? 1 : blocks + blocks % 2);
  }

  /** Returns about how long one point's product takes for so many strips. */
  double productNanos(long count) {
    return NANOS_PER_TERM * count * width() * inChannels * outChannels;
  }

  /**
   * Transforms so many columns of a filter, which has a row for each of its nine taps, to a row for
   * each point.
   */
  static void transformFilter(Matrix taps, Matrix points, int length) {
    alongBothAxes(OF_FILTER, taps, 3, points, SIDE, length);
  }

  /** Takes the gradient of so many columns of the points back to the taps. */
  static void writeFilterGradient(Matrix points, Matrix taps, int length) {
    alongBothAxes(TO_FILTER, points, SIDE, taps, 3, length);
  }

  /** Takes two matrices whose rows are each the cells of a square, of one side and of another. */
  private static void alongBothAxes(
      TileKernel kernel, Matrix from, int fromSide, Matrix to, int toSide, int length) {
    try (Workspace work = new Workspace()) {
      Matrix half = lines(work, toSide * fromSide, length);
      Matrix[] operands = new Matrix[toSide + fromSide];
      Arrays.setAll(
          operands,
          i ->
              i < toSide
                  ? half.from((long) i * fromSide, 0)
                  : from.from((long) (i - toSide) * fromSide, 0));
      kernel.run(fromSide, length, operands);
      Arrays.setAll(
          operands, i -> i < toSide ? every(toSide, to, i) : every(fromSide, half, i - toSide));
      kernel.run(toSide, length, operands);
    }
  }

  /**
   * Transforms the tiles of a strip.
   *
   * @param points where its first tile goes, with a row for each point
   */
  void transformImage(Floats images, long strip, Matrix points) {
    int padded = (2 * width() + 2) * inChannels;
    int before = (int) across.padBefore() * inChannels;
    int length = (int) Math.min(across.input() * inChannels, padded - before);
    try (Workspace work = new Workspace()) {
      Matrix half = lines(work, SIDE, padded);
      Matrix[] operands = new Matrix[2 * SIDE];
      for (int i = 0; i < SIDE; i++) {
        Memory.clear(half.from(i, 0).address(), (long) before * Float.BYTES);
        Memory.clear(
            half.from(i, before + length).address(),
            (long) (padded - before - length) * Float.BYTES);
        operands[i] = half.from(i, before);
        operands[SIDE + i] = imageRow(images, strip, i, work);
      }
      OF_IMAGE.run(1, length, operands);
      for (int i = 0; i < SIDE; i++) {
        for (int j = 0; j < SIDE; j++) {
          operands[j] = cells(points.from((long) i * SIDE + j, 0), inChannels);
          operands[SIDE + j] = cells(half.from(i, (long) j * inChannels), 2 * inChannels);
        }
        OF_IMAGE.run(width(), inChannels, operands);
      }
    }
  }

  /** Returns one of a strip's four rows, which may be padding. */
  private Matrix imageRow(Floats images, long strip, int index, Workspace work) {
    long row = strip % strips() * 2 + index - down.padBefore();
    long length = across.input() * inChannels;
    return row >= 0 && row < down.input()
        ? new Matrix(
            images.addressOf((strip / strips() * down.input() + row) * length), 0, Float.BYTES)
        : zeros(work, length);
  }

  /**
   * Writes a strip's rows of the outputs, from products that lie as {@link #transformImage}'s
   * points do.
   */
  void writeOutput(Floats outputs, long strip, Matrix points) {
    long length = across.output() * outChannels;
    try (Workspace work = new Workspace()) {
      Matrix half = lines(work, SIDE, 2L * width() * outChannels);
      Matrix[] operands = new Matrix[2 + SIDE];
      for (int i = 0; i < SIDE; i++) {
        operands[0] = cells(half.from(i, 0), 2 * outChannels);
        operands[1] = operands[0].from(0, outChannels);
        for (int j = 0; j < SIDE; j++) {
          operands[2 + j] = cells(points.from((long) i * SIDE + j, 0), outChannels);
        }
        TO_OUTPUT.run(width(), outChannels, operands);
      }
      Matrix rows = outputRows(outputs, strip);
      TO_OUTPUT.run(
          1,
          (int) length,
          rows,
          isWhole(strip) ? rows.from(1, 0) : lines(work, 1, length),
          half,
          half.from(1, 0),
          half.from(2, 0),
          half.from(3, 0));
    }
  }

  /** Does the reverse of {@link #writeOutput}, for the outputs' gradient. */
  void transformGradient(Floats gradient, long strip, Matrix points) {
    int length = (int) across.output() * outChannels;
    try (Workspace work = new Workspace()) {
      Matrix half = lines(work, SIDE, length + outChannels);
      Matrix rows = outputRows(gradient, strip);
      OF_GRADIENT.run(
          1,
          length,
          half,
          half.from(1, 0),
          half.from(2, 0),
          half.from(3, 0),
          rows,
          isWhole(strip) ? rows.from(1, 0) : zeros(work, length));
      Matrix[] operands = new Matrix[SIDE + 2];
      for (int i = 0; i < SIDE; i++) {
        Memory.clear(half.from(i, length).address(), (long) outChannels * Float.BYTES);
        for (int j = 0; j < SIDE; j++) {
          operands[j] = cells(points.from((long) i * SIDE + j, 0), outChannels);
        }
        operands[SIDE] = cells(half.from(i, 0), 2 * outChannels);
        operands[SIDE + 1] = operands[SIDE].from(0, outChannels);
        OF_GRADIENT.run(width(), outChannels, operands);
      }
    }
  }

  private Matrix outputRows(Floats outputs, long strip) {
    long length = across.output() * outChannels;
    return new Matrix(
        outputs.addressOf(firstRow(strip) * length), length * Float.BYTES, Float.BYTES);
  }

  /** The last strip of an odd height has one row. */
  private boolean isWhole(long strip) {
    return firstRow(strip + 1) - firstRow(strip) == 2;
  }

  private static Matrix zeros(Workspace work, long length) {
    Matrix zeros = lines(work, 1, length);
    Memory.clear(zeros.address(), length * Float.BYTES);
    return zeros;
  }

  /** Returns scratch memory for some dense rows, which fall into different sets of the cache. */
  static Matrix lines(Workspace work, int count, long length) {
    long bytes = (Math.ceilDiv(length * Float.BYTES, 64) | 1) * 64;
    return new Matrix(work.temporary(count * bytes), bytes, Float.BYTES);
  }

  private static Matrix cells(Matrix start, int step) {
    return new Matrix(start.address(), (long) step * Float.BYTES, Float.BYTES);
  }

  private static Matrix every(int step, Matrix rows, int first) {
    return new Matrix(rows.from(first, 0).address(), step * rows.rowStride(), Float.BYTES);
  }
}
