package dev.balboa.internal.cpu.window;

import dev.balboa.DType;
import dev.balboa.ffi.ConvolutionShape;
import dev.balboa.internal.cpu.matmul.Gemm;
import dev.balboa.internal.cpu.window.ConvolutionKernel.Operands;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Workers;

/**
 * Runs a convolution without oneDNN's primitive. The windows are laid out as the rows of a matrix
 * of patches, a cache's worth at a time, and each pass is then a matrix product.
 */
final class Im2colConvolution {
  private static final long PATCH_BYTES = 256 << 10;
  private static final long LEAST_ROWS = 48;
  private static final long FEWEST_PARTS = 8;

  private final ConvolutionShape shape;
  private final Operands data;
  private final DType type;
  private final Windows windows;
  private final long groupIn;
  private final long groupOut;
  private final long width;

  /** Work on the patches of some windows, counted over all images, for one group. */
  @FunctionalInterface
  private interface Step {
    void run(Floats patches, long first, long rows, long group);
  }

  Im2colConvolution(ConvolutionShape shape, Operands data) {
    this.shape = shape;
    this.data = data;
    this.type = data.image().type();
    this.windows = new Windows(shape.axes());
    this.groupIn = shape.inChannels() / shape.groups();
    this.groupOut = shape.outChannels() / shape.groups();
    this.width = windows.size() * groupIn;
  }

  void run(ConvolutionPass pass) {
    long all = shape.batch() * windows.count();
    double windowNanos = width * (shape.groups() + 0.1 * shape.outChannels());
    switch (pass) {
      case FORWARD -> share(all, 1, windowNanos, this::forward);
      case INPUT_GRADIENT -> {
        data.image().clear(0, shape.batch() * windows.inputCells() * shape.inChannels());
        // Windows overlap, so each image belongs to one thread.
        share(all, windows.count(), windowNanos, this::inputGradient);
      }
      case FILTER_GRADIENT -> {
        data.filter().clear(0, width * shape.outChannels());
        inBlocks(0, all, this::filterGradient);
      }
    }
  }

  /**
   * Gives the workers parts of the windows, each a multiple of some unit. The parts depend on the
   * sizes alone, since a product's rounding depends on its number of rows.
   */
  private void share(long all, long unit, double windowNanos, Step step) {
    long wanted = Math.clamp(Math.ceilDiv(all, FEWEST_PARTS), LEAST_ROWS, blockRows());
    long part = Math.ceilDiv(wanted, unit) * unit;
    Workers.split(
        Math.ceilDiv(all, part),
        windowNanos * Math.min(all, part),
        (first, last) -> {
          for (long start = first * part; start < last * part; start += part) {
            inBlocks(start, Math.min(all, start + part), step);
          }
        });
  }

  private long blockRows() {
    return Math.max(LEAST_ROWS, PATCH_BYTES / type.byteSize() / width);
  }

  private void inBlocks(long start, long end, Step step) {
    long rows = Math.min(end - start, blockRows());
    try (Workspace work = new Workspace()) {
      Floats patches = new Floats(type, work.temporary(rows * width * type.byteSize()));
      for (long first = start; first < end; first += rows) {
        for (long group = 0; group < shape.groups(); group++) {
          step.run(patches, first, Math.min(rows, end - first), group);
        }
      }
    }
  }

  private void forward(Floats patches, long first, long rows, long group) {
    gather(patches, first, rows, group);
    new Gemm(type, rows, groupOut, width)
        .runPacked(output(first, group), matrix(patches), filter(group), false);
  }

  private void inputGradient(Floats patches, long first, long rows, long group) {
    new Gemm(type, rows, width, groupOut)
        .runPacked(matrix(patches), output(first, group), filter(group).transposed(), false);
    forEachRun(
        first,
        rows,
        group,
        (inPatches, inImage) -> {
          for (long channel = 0; inImage != Windows.PADDING && channel < groupIn; channel++) {
            data.image().add(inImage + channel, patches.get(inPatches + channel));
          }
        });
  }

  private void filterGradient(Floats patches, long first, long rows, long group) {
    gather(patches, first, rows, group);
    new Gemm(type, width, groupOut, rows)
        .runPacked(filter(group), matrix(patches).transposed(), output(first, group), true);
  }

  private void gather(Floats patches, long first, long rows, long group) {
    forEachRun(
        first,
        rows,
        group,
        (inPatches, inImage) -> {
          if (inImage == Windows.PADDING) {
            patches.clear(inPatches, groupIn);
          } else {
            Memory.copy(
                data.image().addressOf(inImage),
                patches.addressOf(inPatches),
                groupIn * type.byteSize());
          }
        });
  }

  /** Work on one cell's run of channels, given its place in the patches and in the images. */
  @FunctionalInterface
  private interface RunTask {
    void run(long inPatches, long inImage);
  }

  private void forEachRun(long first, long rows, long group, RunTask task) {
    long[] cells = new long[windows.size()];
    long count = windows.count();
    long inputCells = windows.inputCells();
    for (long row = 0; row < rows; row++) {
      windows.cellsOf((first + row) % count, cells);
      long image = (first + row) / count * inputCells;
      for (int i = 0; i < cells.length; i++) {
        long inImage = (image + cells[i]) * shape.inChannels() + group * groupIn;
        task.run(
            row * width + i * groupIn, cells[i] == Windows.PADDING ? Windows.PADDING : inImage);
      }
    }
  }

  private Matrix matrix(Floats patches) {
    return new Matrix(patches.address(), width * type.byteSize(), type.byteSize());
  }

  private Matrix filter(long group) {
    return columnsOf(data.filter(), group);
  }

  private Matrix output(long first, long group) {
    return columnsOf(data.output(), group).from(first, 0);
  }

  private Matrix columnsOf(Floats array, long group) {
    return new Matrix(
        array.addressOf(group * groupOut), shape.outChannels() * type.byteSize(), type.byteSize());
  }
}
