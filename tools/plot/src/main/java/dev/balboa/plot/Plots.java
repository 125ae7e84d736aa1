package dev.balboa.plot;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Histogram;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Makes plots of tensors of any type.
 *
 * {@snippet :
 * Tensor x = linspace(0, 10, 200);
 * System.out.println(plot(x, x.sin()));
 * plot(x, x.sin()).and(plot(x, x.cos())).legend("sin", "cos").save(Path.of("waves.png"));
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
        new Chart(List.of(new Series(Series.Kind.BARS, edges, counts, all.length - shown.length))));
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
    return new Plot(
        new Picture((int) image.size(0), (int) image.size(1), (int) channels, values, span));
  }

  private static Span brightness(DType dtype) {
    return new Span(0, dtype.isInteger() ? 255 : 1);
  }

  private static Plot against(String op, Series.Kind kind, Tensor x, Tensor y) {
    List<double[]> columns = columns(op, y);
    if (x.rank() != 1 || x.size(0) != y.size(0)) {
      throw new InvalidShapeException(
          "%s: x must be a vector with an entry for each row of y, but x is %s and y is %s."
              .formatted(op, x.shape(), y.shape()));
    }
    return of(kind, read(op, x), columns);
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
