package dev.balboa.plot;

import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Series on shared axes, over an image if there is one.
 *
 * @param names one for each series, empty where it has none
 */
record Chart(List<Series> series, List<String> names, @Nullable Picture picture, Axis x, Axis y)
    implements Content {
  Chart(List<Series> series) {
    this(series, Collections.nCopies(series.size(), ""), null, Axis.DEFAULT, Axis.DEFAULT);
  }

  Chart and(Chart other) {
    if (other.picture != null) {
      throw new IllegalArgumentException(
          "and: works on plot, scatter and their kin, but not on imshow, unless that comes first.");
    }
    return new Chart(join(series, other.series), join(names, other.names), picture, x, y)
        .withAxes("and", x.or(other.x), y.or(other.y));
  }

  Chart named(List<String> newNames) {
    if (newNames.size() != series.size()) {
      throw new IllegalArgumentException(
          "legend: got %s names for %s series.".formatted(newNames.size(), series.size()));
    }
    return new Chart(series, newNames, picture, x, y);
  }

  Chart withAxes(String op, Axis across, Axis up) {
    if (picture != null
        && (across.scale() == Scale.LOGARITHMIC || up.scale() == Scale.LOGARITHMIC)) {
      throw new IllegalArgumentException(
          op + ": a logarithmic axis works on lines, points and bars, but not on imshow.");
    }
    return new Chart(series, names, picture, across.checked(op), up.checked(op));
  }

  Chart withPicture(Picture image) {
    return new Chart(series, names, image, x, y);
  }

  private static <T> List<T> join(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
