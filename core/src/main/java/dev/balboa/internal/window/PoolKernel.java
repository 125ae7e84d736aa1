package dev.balboa.internal.window;

import dev.balboa.DType;
import dev.balboa.ffi.OneDnn;
import dev.balboa.ffi.Pooling;
import dev.balboa.ffi.PoolingShape;
import dev.balboa.internal.ops.Reducer;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.internal.window.Pool.Step;
import dev.balboa.kernels.machine.Workers;

/** Pools images: on oneDNN where that gives the right answer, and otherwise in plain loops. */
final class PoolKernel {
  private final Step step;
  private final PoolingShape shape;
  private final Windows windows;
  private final long channels;
  private final long imageCount;
  private final long pooledCount;

  PoolKernel(Step step, PoolingShape shape) {
    this.step = step;
    this.shape = shape;
    this.windows = new Windows(shape.axes());
    this.channels = shape.channels();
    this.imageCount = windows.inputCells() * channels;
    this.pooledCount = windows.count() * channels;
  }

  /** Pools the values, or spreads them back, with the image picking the winners. */
  void run(Floats image, Floats values, Floats result) {
    long valueCount = step.isBackward() ? pooledCount : imageCount;
    long resultCount = step.isBackward() ? imageCount : pooledCount;
    Workers.split(
        shape.batch(),
        0.2 * pooledCount * windows.size(),
        (start, end) -> {
          Floats images = skip(image, start * imageCount);
          Floats from = skip(values, start * valueCount);
          Floats to = skip(result, start * resultCount);
          if (!tryOneDnn(end - start, images, from, to)) {
            loop(end - start, images, from, to);
          }
        });
  }

  private boolean tryOneDnn(long batch, Floats image, Floats values, Floats result) {
    if (values.type() != DType.FLOAT32 || step == Step.AT_MAX || !OneDnn.isAvailable()) {
      return false;
    }
    // oneDNN's maximum skips NaN, and starts from the lowest finite float.
    if (step.findsWinners()
        && !(image.reduce(Reducer.MIN, batch * imageCount) > -Float.MAX_VALUE)) {
      return false;
    }
    Pooling.Kind kind = step.findsWinners() ? Pooling.Kind.MAX : Pooling.Kind.AVERAGE;
    PoolingShape part = new PoolingShape(batch, channels, shape.axes());
    try (Pooling pooling =
            step.isBackward() ? Pooling.backward(kind, part) : Pooling.forward(kind, part);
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
      return step != Step.AVERAGE
          || Double.isFinite(result.reduce(Reducer.SUM, batch * pooledCount));
    }
  }

  private void loop(long batch, Floats image, Floats values, Floats result) {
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
