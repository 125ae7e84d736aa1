package dev.balboa.plot;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * Series on shared axes.
 *
 * @param names one for each series, empty where it has none
 */
record Chart(List<Series> series, List<String> names, boolean logY) implements Content {
  Chart(List<Series> series) {
    this(series, Collections.nCopies(series.size(), ""), false);
  }

  Chart and(Chart other) {
    return new Chart(join(series, other.series), join(names, other.names), logY || other.logY);
  }

  Chart named(List<String> newNames) {
    if (newNames.size() != series.size()) {
      throw new IllegalArgumentException(
          "legend: got %s names for %s series.".formatted(newNames.size(), series.size()));
    }
    return new Chart(series, newNames, logY);
  }

  /** Returns the series with their heights as they are drawn. */
  List<Series> drawn() {
    return logY ? series.stream().map(Series::logarithm).toList() : series;
  }

  Span xSpan() {
    return Span.of(drawn().stream().flatMapToDouble(Chart::positions));
  }

  /** Returns the span of the drawn heights. Bars stand on zero, or just below a count of one. */
  Span ySpan() {
    DoubleStream heights = drawn().stream().flatMapToDouble(one -> Arrays.stream(one.y()));
    if (series.stream().noneMatch(one -> one.kind() == Series.Kind.BARS)) {
      return Span.of(heights);
    }
    return Span.of(DoubleStream.concat(heights, DoubleStream.of(base(), base() + 1)));
  }

  /** Returns the drawn height at which bars start. */
  double base() {
    return logY ? Math.log10(0.5) : 0;
  }

  /** Returns the text for a drawn height on an axis. */
  String yText(Span axis, double height) {
    return logY ? axis.powerText(height) : axis.text(height);
  }

  @Override
  public long leftOut() {
    return drawn().stream().mapToLong(Series::leftOut).sum();
  }

  private static DoubleStream positions(Series one) {
    return one.kind() == Series.Kind.BARS
        ? Arrays.stream(one.x())
        : one.shown().mapToDouble(i -> one.x()[i]);
  }

  private static <T> List<T> join(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
