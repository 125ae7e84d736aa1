package dev.balboa.plot;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Histogram;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Makes plots of tensors of any type.
 *
 * {@snippet :
 * Tensor x = linspace(0, 10, 200);
 * System.out.println(plot(x, x.sin()));
 * plot(x, x.sin()).and(plot(x, x.cos())).legend("sin", "cos").save("waves.png");
 * }
 *
 * <p>A plot copies its values, so it outlives their scope. NaN, infinities and values beyond 1e300
 * are left out, and the plot says how many were. A tensor may have up to 2^25 elements.
 */
public final class Plots {
  private static final int MOST_ELEMENTS = 1 << 25;
  private static final int MOST_COLUMNS = 100;
  private static final int MOST_BINS = 2_000;
  private static final int DEFAULT_BINS = 20;
  private static final int MOST_LEVELS = 100;
  private static final int DEFAULT_LEVELS = 10;
  private static final int MOST_SUBPLOTS = 64;

  /** The share of the distance to its nearest neighbour that a group of bars takes. */
  private static final double BAR_WIDTH = 0.8;

  private Plots() {}

  /** Draws a line through a vector, or each column of a matrix, against the index. */
  public static Plot plot(Tensor y) {
    List<double[]> columns = columns("plot", y);
    double[] indices = IntStream.range(0, (int) y.size(0)).asDoubleStream().toArray();
    return of(Series.Kind.LINE, indices, columns);
  }

  /** Draws a line through a vector, or each column of a matrix, against the vector {@code x}. */
  public static Plot plot(Tensor x, Tensor y) {
    return against("plot", Series.Kind.LINE, x, y);
  }

  /** Draws the points of a vector, or of each column of a matrix, against the vector {@code x}. */
  public static Plot scatter(Tensor x, Tensor y) {
    return against("scatter", Series.Kind.POINTS, x, y);
  }

  /**
   * Draws points with bars that reach up and down by their errors. All three are vectors, or the
   * errors a scalar.
   */
  public static Plot errorbar(Tensor x, Tensor y, Tensor errors) {
    String op = "errorbar";
    if (y.rank() != 1 || (errors.rank() > 0 && !errors.shape().equals(y.shape()))) {
      throw new InvalidShapeException(
          "%s: y must be a vector, and the errors a scalar or like y, but they are %s and %s."
              .formatted(op, y.shape(), errors.shape()));
    }
    double[] reaches = read(op, errors.broadcastTo(y.shape()));
    if (Arrays.stream(reaches).anyMatch(reach -> reach < 0)) {
      throw new IllegalArgumentException(op + ": the errors must not be negative.");
    }
    return new Plot(
        new Chart(
            List.of(
                Series.of(Series.Kind.POINTS, positions(op, x, y), read(op, y))
                    .withErrors(reaches))));
  }

  /**
   * Draws a bar for each element of a vector, or a group of bars for each row of a matrix, against
   * the index.
   */
  public static Plot bar(Tensor heights) {
    return bar(Balboa.arange(heights.rank() == 0 ? 0 : heights.size(0)), heights);
  }

  /** Draws up to 2,000 bars, or groups of bars, around the positions in the vector {@code x}. */
  public static Plot bar(Tensor x, Tensor heights) {
    List<double[]> columns = columns("bar", heights);
    double[] middles = positions("bar", x, heights);
    if (middles.length > MOST_BINS) {
      throw new IllegalArgumentException(
          "bar: takes up to %s rows, not %s. Use plot.".formatted(MOST_BINS, middles.length));
    }
    double[] sorted = Arrays.stream(middles).filter(Span::canShow).distinct().sorted().toArray();
    double width =
        BAR_WIDTH
            * IntStream.range(1, sorted.length)
                .mapToDouble(i -> sorted[i] - sorted[i - 1])
                .min()
                .orElse(1)
            / columns.size();
    return new Plot(
        new Chart(
            IntStream.range(0, columns.size())
                .mapToObj(
                    i -> bars(middles, (i - columns.size() / 2.0) * width, width, columns.get(i)))
                .toList()));
  }

  /** Every other bar of the series is a gap. */
  private static Series bars(double[] middles, double offset, double width, double[] heights) {
    double[] edges = new double[2 * middles.length];
    double[] withGaps = new double[Math.max(0, edges.length - 1)];
    Arrays.setAll(edges, i -> middles[i / 2] + offset + i % 2 * width);
    Arrays.setAll(withGaps, i -> i % 2 == 0 ? heights[i / 2] : Double.NaN);
    return Series.withGaps(
        Series.Kind.BARS, edges, withGaps, Arrays.stream(heights).filter(Double::isNaN).count());
  }

  /** Draws up to 10 contours of a matrix at round levels, against its column and row indices. */
  public static Plot contour(Tensor z) {
    return contour(
        Balboa.arange(z.rank() == 2 ? z.size(1) : 0),
        Balboa.arange(z.rank() == 2 ? z.size(0) : 0),
        z);
  }

  /**
   * Draws up to 10 contours at round levels, of a matrix with a row for each y and a column for
   * each x.
   */
  public static Plot contour(Tensor x, Tensor y, Tensor z) {
    Span span = Span.of(Arrays.stream(read("contour", z)));
    double step = span.step(DEFAULT_LEVELS);
    double first = Math.floor(span.low() / step) + 1;
    return contour(
        x,
        y,
        z,
        Balboa.tensor(
            IntStream.range(0, DEFAULT_LEVELS)
                .mapToDouble(i -> (first + i) * step)
                .filter(level -> level < span.high())
                .toArray()));
  }

  /** Draws the contours at up to 100 levels. The legend gives each one's level. */
  public static Plot contour(Tensor x, Tensor y, Tensor z, Tensor levels) {
    String op = "contour";
    if (x.rank() != 1 || y.rank() != 1 || !z.shape().equals(Shape.of(y.size(0), x.size(0)))) {
      throw new InvalidShapeException(
          "%s: z must have a row for each y and a column for each x, but x is %s, y is %s and z is %s."
              .formatted(op, x.shape(), y.shape(), z.shape()));
    }
    double[] chosen = read(op, levels);
    if (chosen.length > MOST_LEVELS || !Arrays.stream(chosen).allMatch(Span::canShow)) {
      throw new IllegalArgumentException(
          "%s: takes up to %s finite levels.".formatted(op, MOST_LEVELS));
    }
    double[] heights = read(op, z);
    long leftOut = Arrays.stream(heights).filter(height -> !Span.canShow(height)).count();
    Contours contours = new Contours(read(op, x), read(op, y), heights);
    Span span = Span.of(Arrays.stream(chosen));
    List<Series> lines =
        IntStream.range(0, chosen.length)
            .mapToObj(i ->
                contours.at(chosen[i], i == 0 ? leftOut : 0).withHeat(span.fraction(chosen[i])))
            .toList();
    return new Plot(new Chart(lines).named(Arrays.stream(chosen).mapToObj(span::text).toList()));
  }

  /**
   * Lays up to 64 plots out in a grid, row by row. A terminal shows them one below another.
   *
   * {@snippet :
   * subplots(2, plot(t, signal), hist(signal)).title("Noise").save("noise.png");
   * }
   */
  public static Plot subplots(int columns, Plot... plots) {
    if (columns < 1 || plots.length < 1 || plots.length > MOST_SUBPLOTS) {
      throw new IllegalArgumentException(
          "subplots: takes 1 or more columns and 1 to %s plots, not %s and %s."
              .formatted(MOST_SUBPLOTS, columns, plots.length));
    }
    return new Plot(new Subplots(Math.min(columns, plots.length), List.of(plots)));
  }

  /**
   * Returns the float64 seconds since 1970 of some dates or instants, for {@link Plot#xDates}. A
   * date or time without a zone counts as UTC.
   */
  public static Tensor dates(List<? extends Temporal> times) {
    return Balboa.tensor(
        times.stream()
            .map(Plots::instant)
            .mapToDouble(time -> time.getEpochSecond() + time.getNano() / 1e9)
            .toArray());
  }

  private static Instant instant(Temporal time) {
    return switch (time) {
      case LocalDate date -> instant(date.atStartOfDay());
      case LocalDateTime local -> local.toInstant(ZoneOffset.UTC);
      case YearMonth month -> instant(month.atDay(1));
      default -> Instant.from(time);
    };
  }

  /** Draws a histogram of all the elements, in 20 equal bins. */
  public static Plot hist(Tensor values) {
    return hist(values, DEFAULT_BINS);
  }

  /** Draws a histogram of all the elements, in 1 to 2,000 equal bins. */
  public static Plot hist(Tensor values, int bins) {
    if (bins < 1 || bins > MOST_BINS) {
      throw new IllegalArgumentException(
          "hist: bins must be from 1 to %s, but is %s.".formatted(MOST_BINS, bins));
    }
    double[] all = read("hist", values);
    double[] shown = Arrays.stream(all).filter(Span::canShow).toArray();
    Span span = Span.of(Arrays.stream(shown));
    Histogram histogram = Balboa.tensor(shown).histogram(bins, span.low(), span.high());
    double[] edges = histogram.edges().toDoubleArray();
    double[] counts = histogram.counts().toDoubleArray();
    return new Plot(
        new Chart(
            List.of(
                Series.withGaps(Series.Kind.HISTOGRAM, edges, counts, all.length - shown.length))));
  }

  /**
   * Draws a matrix as a heat map from its least to its greatest value, with row 0 at the top. A
   * tensor of shape {@code [height, width, 3]} is drawn as red, green and blue: integers from 0 to
   * 255, and other types from 0 to 1. One channel counts as a matrix.
   */
  public static Plot imshow(Tensor image) {
    long channels = image.rank() == 3 ? image.size(2) : 1;
    if (image.rank() < 2 || image.rank() > 3 || (channels != 1 && channels != 3)) {
      throw new InvalidShapeException(
          "imshow: needs shape [height, width], or [height, width, 1 or 3], but got %s."
              .formatted(image.shape()));
    }
    double[] values = read("imshow", image);
    if (values.length == 0) {
      return new Plot(new Chart(List.of()));
    }
    Span span = channels == 1 ? Span.of(Arrays.stream(values)) : brightness(image.dtype());
    Picture picture =
        new Picture(
            (int) image.size(0),
            (int) image.size(1),
            (int) channels,
            values,
            span,
            null,
            ImageOrigin.UPPER,
            "");
    return new Plot(new Chart(List.of()).withPicture(picture));
  }

  private static Span brightness(DType dtype) {
    return new Span(0, dtype.isInteger() ? 255 : 1);
  }

  private static Plot against(String op, Series.Kind kind, Tensor x, Tensor y) {
    List<double[]> columns = columns(op, y);
    return of(kind, positions(op, x, y), columns);
  }

  private static double[] positions(String op, Tensor x, Tensor y) {
    if (x.rank() != 1 || x.size(0) != y.size(0)) {
      throw new InvalidShapeException(
          "%s: x must be a vector with an entry for each row of y, but x is %s and y is %s."
              .formatted(op, x.shape(), y.shape()));
    }
    return read(op, x);
  }

  private static Plot of(Series.Kind kind, double[] x, List<double[]> columns) {
    return new Plot(new Chart(columns.stream().map(y -> Series.of(kind, x, y)).toList()));
  }

  private static List<double[]> columns(String op, Tensor y) {
    if (y.rank() == 1) {
      return List.of(read(op, y));
    }
    if (y.rank() != 2 || y.size(1) > MOST_COLUMNS) {
      throw new InvalidShapeException(
          "%s: y must be a vector, or a matrix of up to %s columns, but is %s.%s"
              .formatted(
                  op,
                  MOST_COLUMNS,
                  y.shape(),
                  y.rank() == 2 ? " Transpose it to draw its rows." : ""));
    }
    requireSmall(op, y);
    return y.unstack(1).stream().map(Tensor::toDoubleArray).toList();
  }

  private static double[] read(String op, Tensor values) {
    requireSmall(op, values);
    return values.toDoubleArray();
  }

  private static void requireSmall(String op, Tensor values) {
    if (values.shape().numElements() > MOST_ELEMENTS) {
      throw new IllegalArgumentException(
          "%s: shape %s has more than %s elements. Draw a slice, such as get(\"::10\")."
              .formatted(op, values.shape(), MOST_ELEMENTS));
    }
  }
}
