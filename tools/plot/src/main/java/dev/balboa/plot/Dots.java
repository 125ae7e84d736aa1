package dev.balboa.plot;

import java.util.BitSet;

/** Series drawn on a grid: the dots of Braille characters, or the pixels of a crowded figure. */
final class Dots {
  private final int width;
  private final int height;
  private final Layout layout;
  private final BitSet set = new BitSet();

  Dots(int width, int height, Layout layout) {
    this.width = width;
    this.height = height;
    this.layout = layout;
  }

  /** Draws what lies within the axes of a series that is in coordinates. */
  void draw(Series series) {
    double base = series.hasBars() ? layout.up().fraction(layout.base(series)) : 0;
    series
        .shown()
        .forEach(i -> {
          Point point = pointOf(series, i);
          if (series.hasBars()) {
            bar(
                new Edges(point.x(), layout.across().fraction(series.x()[i + 1])).span(),
                new Edges(base, point.y()).span());
          } else {
            line(
                series.kind() == Series.Kind.LINE && series.isShown(i - 1)
                    ? pointOf(series, i - 1)
                    : point,
                point);
          }
        });
  }

  /** Returns whether a dot is set. Row 0 is at the top. */
  boolean isSet(int column, int row) {
    return set.get(row * width + column);
  }

  /** A place as fractions of the width and the height, from the bottom left. */
  private record Point(double x, double y) {}

  private Point pointOf(Series series, int index) {
    return new Point(
        layout.across().fraction(series.x()[index]), layout.up().fraction(series.y()[index]));
  }

  private void bar(Span across, Span up) {
    if (up.length() > 0 && across.high() > 0 && across.low() < 1 && up.high() > 0 && up.low() < 1) {
      int left = column(across.low());
      int right = Math.max(left + 1, column(across.high()));
      for (int row = row(up.high()); row <= row(up.low()); row++) {
        set.set(row * width + left, row * width + right);
      }
    }
  }

  /** Draws the part of a line that lies within the grid. */
  private void line(Point from, Point to) {
    Edges x = new Edges(from.x(), to.x());
    Edges y = new Edges(from.y(), to.y());
    Span alongX = inside(x);
    Span alongY = inside(y);
    double enters = Math.max(alongX.low(), alongY.low());
    double leaves = Math.min(alongX.high(), alongY.high());
    if (enters <= leaves) {
      join(column(x.at(enters)), row(y.at(enters)), column(x.at(leaves)), row(y.at(leaves)));
    }
  }

  /**
   * Returns the fractions of a way between which it lies from 0 to 1. If it never does, they are
   * out of order.
   */
  private static Span inside(Edges way) {
    if (way.start() == way.end()) {
      return way.start() >= 0 && way.start() <= 1 ? new Span(0, 1) : new Span(1, 0);
    }
    Span crossings = new Edges(way.fraction(0), way.fraction(1)).span();
    return new Span(Math.max(0, crossings.low()), Math.min(1, crossings.high()));
  }

  private void join(int fromX, int fromY, int toX, int toY) {
    int steps = Math.max(1, Math.max(Math.abs(toX - fromX), Math.abs(toY - fromY)));
    double stepX = (toX - fromX) / (double) steps;
    double stepY = (toY - fromY) / (double) steps;
    for (int i = 0; i <= steps; i++) {
      set.set(((int) (fromY + i * stepY + 0.5)) * width + (int) (fromX + i * stepX + 0.5));
    }
  }

  private int column(double fraction) {
    return Math.clamp((long) (fraction * width), 0, width - 1);
  }

  private int row(double fraction) {
    return height - 1 - Math.clamp((long) (fraction * height), 0, height - 1);
  }
}
