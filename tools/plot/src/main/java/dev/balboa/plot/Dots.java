package dev.balboa.plot;

import java.util.BitSet;

/** A series drawn on a grid: the dots of Braille characters, or the pixels of a crowded figure. */
final class Dots {
  private final int width;
  private final int height;
  private final Span across;
  private final Span up;
  private final BitSet set = new BitSet();

  Dots(int width, int height, Span across, Span up) {
    this.width = width;
    this.height = height;
    this.across = across;
    this.up = up;
  }

  /** Draws a series whose bars, if it has any, start at {@code base}. */
  void draw(Series series, double base) {
    series
        .shown()
        .forEach(i -> {
          int x = column(series.x()[i]);
          int y = row(series.y()[i]);
          if (series.kind() == Series.Kind.BARS) {
            bar(x, column(series.x()[i + 1]), series.y()[i] > base ? y : height, row(base));
          } else if (series.kind() == Series.Kind.LINE && series.isShown(i - 1)) {
            line(column(series.x()[i - 1]), row(series.y()[i - 1]), x, y);
          } else {
            set.set(y * width + x);
          }
        });
  }

  /** Returns whether a dot is set. Row 0 is at the top. */
  boolean isSet(int column, int row) {
    return set.get(row * width + column);
  }

  private void bar(int left, int right, int top, int bottom) {
    for (int row = top; row <= bottom; row++) {
      set.set(row * width + left, row * width + Math.max(left + 1, right));
    }
  }

  private void line(int fromX, int fromY, int toX, int toY) {
    int steps = Math.max(1, Math.max(Math.abs(toX - fromX), Math.abs(toY - fromY)));
    double stepX = (toX - fromX) / (double) steps;
    double stepY = (toY - fromY) / (double) steps;
    for (int i = 0; i <= steps; i++) {
      int y = (int) (fromY + i * stepY + 0.5);
      int x = (int) (fromX + i * stepX + 0.5);
      set.set(y * width + x);
    }
  }

  private int column(double x) {
    return Math.clamp((long) (across.fraction(x) * width), 0, width - 1);
  }

  private int row(double y) {
    return height - 1 - Math.clamp((long) (up.fraction(y) * height), 0, height - 1);
  }
}
