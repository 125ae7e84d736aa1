package dev.balboa.internal.cpu.window;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.ffi.ConvolutionShape;
import dev.balboa.ffi.OneDnn;
import dev.balboa.ffi.Pooling;
import dev.balboa.ffi.PoolingShape;
import dev.balboa.ffi.WindowAxis;
import dev.balboa.internal.cpu.ReductionKernels;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.machine.Workers;
import java.util.ArrayList;
import java.util.List;

/** Pools images: on oneDNN where that gives the right answer, and otherwise in plain loops. */
public final class PoolKernel {
  /** A part of this size is still in the cache when oneDNN reads it, after the search for NaN. */
  private static final long PART_ELEMENTS = 1 << 16;

  private final PoolStep step;
  private final PoolingShape shape;
  private final Windows windows;
  private final long batch;
  private final long channels;
  private final long imageCount;
  private final long pooledCount;

  private PoolKernel(PoolStep step, PoolingShape shape) {
    this.step = step;
    this.shape = shape;
    this.windows = new Windows(shape.axes());
    this.batch = shape.batch();
    this.channels = shape.channels();
    this.imageCount = windows.inputCells() * channels;
    this.pooledCount = windows.count() * channels;
  }

  /**
   * Pools into a dense result.
   *
   * @param sizes the window's size along each spatial axis
   * @param inputs the image and, for a step that takes them, the values
   */
  public static void run(
      PoolStep step,
      List<Integer> sizes,
      List<SlidingWindow> slides,
      Dense[] inputs,
      Dense result) {
    Shape shape = inputs[0].shape();
    if (shape.numElements() == 0) {
      return;
    }
    List<WindowAxis> axes = new ArrayList<>();
    for (int axis = 0; axis < sizes.size(); axis++) {
      axes.add(slides.get(axis).over(shape.size(axis + 1), sizes.get(axis)));
    }
    DType type = Types.working(result.dtype());
    try (Workspace work = new Workspace()) {
      Floats values = new Floats(type, work.contiguous(inputs[inputs.length - 1], type));
      Floats image =
          inputs.length > 1 && step.findsWinners()
              ? new Floats(type, work.contiguous(inputs[0], type))
              : values;
      ConvolutionShape whole =
          new ConvolutionShape(shape.size(0), shape.size(-1), shape.size(-1), 1, axes);
      runParts(step, whole, image, values, new Floats(type, work.output(result, type)));
    }
  }

  /**
   * Pools the values, or spreads them back, with the image picking the winners. It is divided as a
   * convolution is.
   */
  private static void runParts(
      PoolStep step, ConvolutionShape whole, Floats image, Floats values, Floats result) {
    Windows all = new Windows(whole.axes());
    long elements = whole.batch() * Math.max(all.inputCells(), all.count()) * whole.inChannels();
    ConvolutionPass pass =
        step.isBackward() ? ConvolutionPass.INPUT_GRADIENT : ConvolutionPass.FORWARD;
    List<ConvolutionPart> parts =
        ConvolutionPart.divide(pass, whole, Math.ceilDiv(elements, PART_ELEMENTS));
    Workers.split(
        parts.size(),
        0.2 * parts.getFirst().outputCount() * all.size(),
        (start, end) -> {
          for (ConvolutionPart part : parts.subList((int) start, (int) end)) {
            PoolingShape shape =
                new PoolingShape(part.shape().batch(), whole.inChannels(), part.shape().axes());
            new PoolKernel(step, shape)
                .run(
                    skip(image, part.imageStart()),
                    skip(values, step.isBackward() ? part.outputStart() : part.imageStart()),
                    skip(result, step.isBackward() ? part.imageStart() : part.outputStart()));
          }
        });
  }

  private void run(Floats image, Floats values, Floats result) {
    if (!tryOneDnn(image, values, result)) {
      loop(image, values, result);
    }
  }

  private boolean tryOneDnn(Floats image, Floats values, Floats result) {
    if (values.type() != DType.FLOAT32 || step == PoolStep.AT_MAX || !OneDnn.isAvailable()) {
      return false;
    }
    // oneDNN's maximum skips NaN, and starts from the lowest finite float.
    if (step.findsWinners()
        && !(image.reduce(ReductionKernels.MIN, batch * imageCount) > -Float.MAX_VALUE)) {
      return false;
    }
    Pooling.Kind kind = step.findsWinners() ? Pooling.Kind.MAX : Pooling.Kind.AVERAGE;

    try (Pooling pooling =
            step.isBackward() ? Pooling.backward(kind, shape) : Pooling.forward(kind, shape);
        Workspace work = new Workspace()) {
      if (pooling == null) {
        return false;
      }
      long scratch = work.temporary(pooling.scratchBytes());
      if (step.isBackward()) {
        pooling.runBackward(
            image.range(0, step.findsWinners() ? batch * imageCount : 0),
            values.range(0, batch * pooledCount),
            result.range(0, batch * imageCount),
            scratch);
      } else {
        pooling.run(
            values.range(0, batch * imageCount), result.range(0, batch * pooledCount), scratch);
      }
      // oneDNN's sum may overflow where the mean does not.
      return step != PoolStep.AVERAGE
          || Double.isFinite(result.reduce(ReductionKernels.SUM, batch * pooledCount));
    }
  }

  private void loop(Floats image, Floats values, Floats result) {
    if (step.isBackward()) {
      result.clear(0, batch * imageCount);
    }
    long[] cells = new long[windows.size()];
    long count = windows.count();
    for (long window = 0; window < batch * count; window++) {
      windows.cellsOf(window % count, cells);
      int inside = 0;
      for (long cell : cells) {
        if (cell != Windows.PADDING) {
          cells[inside++] = window / count * imageCount + cell * channels;
        }
      }
      for (long channel = 0; channel < channels; channel++) {
        poolOne(
            new Window(cells, inside, channel), window * channels + channel, image, values, result);
      }
    }
  }

  private void poolOne(Window window, long pooled, Floats image, Floats values, Floats result) {
    switch (step) {
      case MAX, AT_MAX -> result.set(pooled, values.get(window.winner(image)));
      case MAX_GRADIENT -> result.add(window.winner(image), values.get(pooled));
      case AVERAGE -> result.set(pooled, window.mean(values));
      case AVERAGE_GRADIENT -> window.share(values.get(pooled), result);
    }
  }

  /** One channel of the cells of a window that are not padding. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Window(long[] cells, int count, long channel) {
    long winner(Floats image) {
      long winner = cells[0] + channel;
      double best = image.get(winner);
      for (int i = 1; i < count && !Double.isNaN(best); i++) {
        double value = image.get(cells[i] + channel);
        if (value > best || Double.isNaN(value)) {
          best = value;
          winner = cells[i] + channel;
        }
      }
      return winner;
    }

    double mean(Floats values) {
      double sum = sum(values, 1);
      return Double.isFinite(sum) ? sum / count : sum(values, 0x1p-32) / count * 0x1p32;
    }

    private double sum(Floats values, double scale) {
      double sum = 0;
      for (int i = 0; i < count; i++) {
        sum += values.get(cells[i] + channel) * scale;
      }
      return sum;
    }

    void share(double value, Floats result) {
      for (int i = 0; i < count; i++) {
        result.add(cells[i] + channel, value / count);
      }
    }
  }

  private static Floats skip(Floats array, long count) {
    return new Floats(array.type(), array.addressOf(count));
  }
}
