package dev.balboa.plot;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * One line, set of points or set of bars.
 *
 * @param x for bars, their edges: one more than there are heights
 * @param y NaN at a gap
 * @param errors how far each point's error bar reaches up and down, or nothing
 * @param leftOut how many of the user's points cannot be shown
 * @param heat its place on the scale of heat maps, from 0 to 1, or NaN for the next colour in turn
 */
@SuppressWarnings("ArrayRecordComponent") // Never changed or compared, and too large to box.
record Series(Kind kind, double[] x, double[] y, double[] errors, long leftOut, double heat) {
  private static final double[] NONE = {};

  enum Kind {
    LINE,
    POINTS,
    /** Bars of counts, of which an empty one loses nothing on a logarithmic axis. */
    HISTOGRAM,
    BARS
  }

  /** Makes a line or a set of points, in which a NaN is a point that is left out. */
  static Series of(Kind kind, double[] x, double[] y) {
    return new Series(kind, x, y, NONE, Arrays.stream(y).filter(Double::isNaN).count(), Double.NaN);
  }

  /** Makes a series in which a NaN is only a gap. */
  static Series withGaps(Kind kind, double[] x, double[] y, long leftOut) {
    return new Series(kind, x, y, NONE, leftOut, Double.NaN);
  }

  Series withErrors(double[] reaches) {
    return new Series(kind, x, y, reaches, leftOut, heat);
  }

  Series withHeat(double level) {
    return new Series(kind, x, y, errors, leftOut, level);
  }

  boolean hasBars() {
    return kind == Kind.HISTOGRAM || kind == Kind.BARS;
  }

  /** Returns the series in the coordinates of some scales, without its error bars. */
  Series drawn(Scale across, Scale up) {
    double[] places = Arrays.stream(x).map(across::coordinate).toArray();
    double[] heights = new double[y.length];
    Arrays.setAll(
        heights,
        i ->
            Double.isNaN(places[i] + places[hasBars() ? i + 1 : i])
                ? Double.NaN
                : up.coordinate(y[i]));
    long lost =
        shown()
            .filter(i -> Double.isNaN(heights[i]) && (kind != Kind.HISTOGRAM || y[i] > 0))
            .count();
    return new Series(kind, places, heights, NONE, leftOut + lost, heat);
  }

  /**
   * Returns the error bars as a line with gaps, in coordinates. One that reaches below a
   * logarithmic axis stops at its point.
   */
  Series whiskers(Scale across, Scale up) {
    double[] places = new double[3 * errors.length];
    double[] heights = new double[places.length];
    for (int i = 0; i < errors.length; i++) {
      double lowest = y[i] - errors[i];
      Arrays.fill(places, 3 * i, 3 * i + 3, x[i]);
      heights[3 * i] = Double.isNaN(up.coordinate(lowest)) ? y[i] : lowest;
      heights[3 * i + 1] = y[i] + errors[i];
      heights[3 * i + 2] = Double.NaN;
    }
    return withGaps(Kind.LINE, places, heights, 0).drawn(across, up);
  }

  IntStream shown() {
    return IntStream.range(0, y.length).filter(this::isShown);
  }

  boolean isShown(int index) {
    return index >= 0 && index < y.length && !Double.isNaN(y[index]);
  }
}
