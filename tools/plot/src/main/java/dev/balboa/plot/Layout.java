package dev.balboa.plot;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * A chart in the coordinates in which it is drawn.
 *
 * @param series the chart's series
 * @param whiskers the error bars of each
 * @param across the left and right edges
 * @param up the bottom and top edges
 */
record Layout(Chart chart, List<Series> series, List<Series> whiskers, Edges across, Edges up) {
  /**
   * Lays a chart out.
   *
   * @param hasMargins whether limits that follow the data leave a little room around it
   */
  static Layout of(Chart chart, boolean hasMargins) {
    Scale x = chart.x().scale();
    Scale y = chart.y().scale();
    List<Series> series = chart.series().stream().map(one -> one.drawn(x, y)).toList();
    List<Series> whiskers = chart.series().stream().map(one -> one.whiskers(x, y)).toList();
    List<Series> all = Stream.concat(series.stream(), whiskers.stream()).toList();
    Picture picture = chart.picture();
    Edges across =
        picture != null
            ? inCoordinates(picture.across(), x)
            : fitting(all.stream().flatMapToDouble(Layout::positions), hasMargins);
    across = Objects.requireNonNullElse(chart.x().fixedEdges(), across);
    Span visible = across.span();
    Edges up =
        picture != null
            ? picture.up()
            : fitting(all.stream().flatMapToDouble(one -> heights(one, visible, y)), hasMargins);
    return new Layout(
        chart, series, whiskers, across, Objects.requireNonNullElse(chart.y().fixedEdges(), up));
  }

  private static Edges inCoordinates(Edges values, Scale scale) {
    return Objects.requireNonNull(new Axis(scale, values).checked("extent").fixedEdges());
  }

  private static Edges fitting(DoubleStream coordinates, boolean hasMargins) {
    Span span = Span.of(coordinates);
    return Edges.of(hasMargins ? span.withMargins() : span);
  }

  private static DoubleStream positions(Series one) {
    return one.hasBars() ? Arrays.stream(one.x()) : one.shown().mapToDouble(i -> one.x()[i]);
  }

  /**
   * Returns the heights of what lies within the horizontal limits. A histogram has room for a count
   * of one.
   */
  private static DoubleStream heights(Series one, Span visible, Scale scale) {
    DoubleStream own =
        one.shown()
            .filter(i -> one.hasBars() || visible.contains(one.x()[i]))
            .mapToDouble(i -> one.y()[i]);
    double base = base(one, scale);
    return one.hasBars()
        ? DoubleStream.concat(
            own, DoubleStream.of(base, one.kind() == Series.Kind.HISTOGRAM ? base + 1 : base))
        : own;
  }

  /** Bars stand on zero or, on a logarithmic axis, on half of the lowest one or of 1. */
  private static double base(Series bars, Scale scale) {
    return scale == Scale.LOGARITHMIC
        ? Math.log10(0.5) + bars.shown().mapToDouble(i -> bars.y()[i]).reduce(0, Math::min)
        : 0;
  }

  /** Returns the height at which a series' bars start. */
  double base(Series bars) {
    return base(bars, chart.y().scale());
  }

  /** Returns a channel of the image on a grid that covers the axes, top row first. */
  double[][] pixels(int channel, int rows, int columns) {
    Picture picture = Objects.requireNonNull(chart.picture());
    Edges own = inCoordinates(picture.across(), chart.x().scale());
    Edges byRows = picture.alongRows();
    return picture.resample(
        channel,
        new Edges(byRows.fraction(up.end()), byRows.fraction(up.start())),
        rows,
        new Edges(own.fraction(across.start()), own.fraction(across.end())),
        columns);
  }

  /** Returns the line that owns up to what is left out, or nothing. */
  String note() {
    Picture picture = chart.picture();
    long count =
        series.stream().mapToLong(Series::leftOut).sum()
            + (picture == null ? 0 : picture.leftOut());
    return count == 0 ? "" : count + " left out: not finite, or off the scale";
  }
}
