package dev.balboa.plot;

import java.awt.geom.Point2D;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.DoubleStream;

/** Finds the lines along which a sampled surface has some height, by marching squares. */
final class Contours {
  /** A cell's corners, in order around it, as steps along the rows and the columns. */
  private static final int[][] CORNERS = {{0, 0}, {0, 1}, {1, 1}, {1, 0}};

  private final double[] x;
  private final double[] y;
  private final double[] z;

  /** Takes the heights in row-major order, with a row for each y. */
  Contours(double[] x, double[] y, double[] z) {
    this.x = x;
    this.y = y;
    this.z = z;
  }

  /**
   * Returns the line at a level, as separate segments. A cell with a corner that cannot be shown
   * has none.
   */
  Series at(double level, long leftOut) {
    DoubleStream.Builder across = DoubleStream.builder();
    DoubleStream.Builder up = DoubleStream.builder();
    for (int row = 0; row + 1 < y.length; row++) {
      for (int column = 0; column + 1 < x.length; column++) {
        List<Point2D> ends = crossings(row, column, level);
        for (int i = 0; i < ends.size(); i += 2) {
          across.add(ends.get(i).getX()).add(ends.get(i + 1).getX()).add(ends.get(i + 1).getX());
          up.add(ends.get(i).getY()).add(ends.get(i + 1).getY()).add(Double.NaN);
        }
      }
    }
    return Series.withGaps(
        Series.Kind.LINE, across.build().toArray(), up.build().toArray(), leftOut);
  }

  /** Returns where the level crosses a cell's sides, in the pairs that are to be joined. */
  private List<Point2D> crossings(int row, int column, double level) {
    List<Point2D> found = new ArrayList<>(0);
    double mean = 0;
    for (int side = 0; side < CORNERS.length; side++) {
      int[] from = CORNERS[side];
      int[] to = CORNERS[(side + 1) % CORNERS.length];
      Edges heights =
          new Edges(height(row + from[0], column + from[1]), height(row + to[0], column + to[1]));
      if (!Span.canShow(heights.start())) {
        return List.of();
      }
      mean += heights.start() / CORNERS.length;
      if ((heights.start() < level) != (heights.end() < level)) {
        double fraction = heights.fraction(level);
        found.add(
            new Point2D.Double(
                new Edges(x[column + from[1]], x[column + to[1]]).at(fraction),
                new Edges(y[row + from[0]], y[row + to[0]]).at(fraction)));
      }
    }
    // At a saddle, the lines cut off the two corners that lie on the other side of the level from
    // the middle.
    if (found.size() == CORNERS.length && (mean < level) != (height(row, column) < level)) {
      Collections.rotate(found, 1);
    }
    return found;
  }

  private double height(int row, int column) {
    return z[row * x.length + column];
  }
}
