package dev.balboa.plot;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An image with one channel or three.
 *
 * @param values in row-major order, channels last
 * @param span the values that are drawn darkest and brightest
 * @param extent where its edges lie, or null if each element lies at its indices
 * @param barLabel the label of the colour bar
 */
@SuppressWarnings("ArrayRecordComponent") // Never changed or compared, and too large to box.
record Picture(
    int height,
    int width,
    int channels,
    double[] values,
    Span span,
    @Nullable Extent extent,
    ImageOrigin origin,
    String barLabel) {
  /** The values at the left and right edges, and at the bottom and top ones. */
  record Extent(Edges across, Edges up) {}

  Picture withExtent(Extent edges) {
    return new Picture(height, width, channels, values, span, edges, origin, barLabel);
  }

  Picture withOrigin(ImageOrigin corner) {
    return new Picture(height, width, channels, values, span, extent, corner, barLabel);
  }

  Picture withColours(Span range, String label) {
    return new Picture(height, width, channels, values, range, extent, origin, label);
  }

  Edges across() {
    return extent != null ? extent.across() : new Edges(-0.5, width - 0.5);
  }

  Edges up() {
    Edges indices = new Edges(-0.5, height - 0.5);
    return extent != null
        ? extent.up()
        : origin == ImageOrigin.LOWER ? indices : indices.reversed();
  }

  /** Returns the heights at which the first row starts and the last one ends. */
  Edges alongRows() {
    return origin == ImageOrigin.LOWER ? up() : up().reversed();
  }

  long leftOut() {
    return Arrays.stream(values).filter(value -> !Span.canShow(value)).count();
  }

  /**
   * Returns a part of a channel on a grid of another size, from 0 to 1. A cell is the mean of the
   * elements that it covers, or NaN where none can be shown.
   *
   * @param down where the grid starts and ends, as fractions of the rows
   * @param along likewise of the columns
   */
  double[][] resample(int channel, Edges down, int rows, Edges along, int columns) {
    double[][] levels = new double[rows][columns];
    for (int row = 0; row < rows; row++) {
      Block band = Block.of(down, row, rows, height);
      Arrays.setAll(
          levels[row], column -> mean(channel, band, Block.of(along, column, columns, width)));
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

  /**
   * The indices that one cell covers along an axis: those whose middles it holds, or else the one
   * under its own middle.
   */
  private record Block(int start, int end) {
    static Block of(Edges part, double cell, int cells, int size) {
      Span covered =
          new Edges(part.at(cell / cells) * size, part.at((cell + 1) / cells) * size).span();
      double start = Math.ceil(covered.low() - 0.5);
      double end = Math.ceil(covered.high() - 0.5);
      if (end <= start) {
        start = Math.floor((covered.low() + covered.high()) / 2);
        end = start + 1;
      }
      return new Block(Math.clamp((long) start, 0, size), Math.clamp((long) end, 0, size));
    }
  }
}
