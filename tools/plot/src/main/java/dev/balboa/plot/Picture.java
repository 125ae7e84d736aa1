package dev.balboa.plot;

import java.util.Arrays;

/**
 * An image with one channel or three.
 *
 * @param values in row-major order, channels last
 * @param span the values that are drawn darkest and brightest
 */
@SuppressWarnings("ArrayRecordComponent") // Never changed or compared, and too large to box.
record Picture(int height, int width, int channels, double[] values, Span span) implements Content {
  @Override
  public long leftOut() {
    return Arrays.stream(values).filter(value -> !Span.canShow(value)).count();
  }

  /**
   * Returns a channel on a grid of another size, from 0 to 1. A cell is the mean of the elements
   * that it covers, or NaN where none can be shown.
   */
  double[][] resample(int channel, int rows, int columns) {
    double[][] levels = new double[rows][columns];
    for (int row = 0; row < rows; row++) {
      Block down = Block.of(row, rows, height);
      Arrays.setAll(levels[row], column -> mean(channel, down, Block.of(column, columns, width)));
    }
    return levels;
  }

  private double mean(int channel, Block down, Block across) {
    double sum = 0;
    int count = 0;
    for (int row = down.start(); row < down.end(); row++) {
      for (int column = across.start(); column < across.end(); column++) {
        double value = values[(row * width + column) * channels + channel];
        if (Span.canShow(value)) {
          sum += Math.clamp(span.fraction(value), 0, 1);
          count++;
        }
      }
    }
    return sum / count;
  }

  /** The indices that one cell covers along an axis: at least one. */
  private record Block(int start, int end) {
    static Block of(long cell, int cells, int size) {
      int start = (int) (cell * size / cells);
      return new Block(start, Math.max(start + 1, (int) ((cell + 1) * size / cells)));
    }
  }
}
