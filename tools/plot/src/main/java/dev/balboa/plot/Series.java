package dev.balboa.plot;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * One line, set of points or histogram.
 *
 * @param x for bars, their edges: one more than there are heights
 * @param y NaN for a point that cannot be shown
 */
@SuppressWarnings("ArrayRecordComponent") // Never changed or compared, and too large to box.
record Series(Kind kind, double[] x, double[] y, long leftOut) {
  enum Kind {
    LINE,
    POINTS,
    BARS
  }

  /** Makes a line or a set of points. */
  static Series of(Kind kind, double[] x, double[] y) {
    double[] shown = new double[y.length];
    Arrays.setAll(shown, i -> Span.canShow(x[i]) && Span.canShow(y[i]) ? y[i] : Double.NaN);
    return new Series(kind, x, shown, Arrays.stream(shown).filter(Double::isNaN).count());
  }

  /** Returns the series with the decimal logarithms of its heights. An empty bar loses nothing. */
  Series logarithm() {
    double[] logs = Arrays.stream(y).map(v -> v > 0 ? Math.log10(v) : Double.NaN).toArray();
    return kind == Kind.BARS ? new Series(kind, x, logs, leftOut) : of(kind, x, logs);
  }

  IntStream shown() {
    return IntStream.range(0, y.length).filter(this::isShown);
  }

  boolean isShown(int index) {
    return index >= 0 && index < y.length && !Double.isNaN(y[index]);
  }
}
