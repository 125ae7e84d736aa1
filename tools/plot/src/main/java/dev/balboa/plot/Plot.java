package dev.balboa.plot;

import dev.balboa.internal.files.AtomicFiles;
import dev.balboa.internal.tensor.text.Words;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An immutable plot, made by {@link Plots}. Its text is its drawing for a terminal, so the shell
 * shows it as it shows any value. Labels are kept to one line of 80 characters.
 */
public final class Plot {
  private static final int LONGEST_LABEL = 80;
  private static final int SHORTEST_SIDE = 200;
  private static final int LONGEST_SIDE = 8000;

  private final Content content;
  private final Labels labels;
  private final Figures.@Nullable Pixels size;

  Plot(Content content) {
    this(content, new Labels("", "", ""), null);
  }

  private Plot(Content content, Labels labels, Figures.@Nullable Pixels size) {
    this.content = content;
    this.labels = labels;
    this.size = size;
  }

  Content content() {
    return content;
  }

  Labels labels() {
    return labels;
  }

  /** Returns this plot with a title. */
  public Plot title(String text) {
    return new Plot(content, new Labels(line(text), labels.x(), labels.y()), size);
  }

  /** Returns this plot with a label on the horizontal axis. */
  public Plot xLabel(String text) {
    return new Plot(chart("xLabel"), new Labels(labels.title(), line(text), labels.y()), size);
  }

  /** Returns this plot with a label on the vertical axis. */
  public Plot yLabel(String text) {
    return new Plot(chart("yLabel"), new Labels(labels.title(), labels.x(), line(text)), size);
  }

  /**
   * Returns this plot with a name for each line, set of points and set of bars, in order. An empty
   * name is not listed.
   */
  public Plot legend(String... names) {
    return with(chart("legend").named(Arrays.stream(names).map(Plot::line).toList()));
  }

  /** Returns this plot with a logarithmic horizontal axis, which leaves out zero and below. */
  public Plot logX() {
    return changeX("logX", axis -> new Axis(Scale.LOGARITHMIC, axis.limits()));
  }

  /** Returns this plot with a logarithmic vertical axis, which leaves out zero and below. */
  public Plot logY() {
    return changeY("logY", axis -> new Axis(Scale.LOGARITHMIC, axis.limits()));
  }

  /**
   * Returns this plot with dates and times in UTC along the horizontal axis, whose values count
   * seconds since 1970.
   *
   * {@snippet :
   * plot(dates(days), prices).xDates()
   * }
   */
  public Plot xDates() {
    return changeX("xDates", axis -> new Axis(Scale.DATES, axis.limits()));
  }

  /** Returns this plot with the values at its left and right edges, which may run downwards. */
  public Plot xLimits(double left, double right) {
    return changeX("xLimits", axis -> new Axis(axis.scale(), new Edges(left, right)));
  }

  /** Returns this plot with the values at its bottom and top edges, which may run downwards. */
  public Plot yLimits(double bottom, double top) {
    return changeY("yLimits", axis -> new Axis(axis.scale(), new Edges(bottom, top)));
  }

  /**
   * Returns this image with the values at its four edges, in place of its indices. It then fills
   * the figure, whatever its shape.
   *
   * {@snippet :
   * imshow(power).origin(ImageOrigin.LOWER).extent(0, seconds, 0, rate / 2).yLabel("Hz").colorBar("dB")
   * }
   */
  public Plot extent(double left, double right, double bottom, double top) {
    Picture.Extent extent =
        new Picture.Extent(apart("extent", left, right), apart("extent", bottom, top));
    return changePicture("extent", picture -> picture.withExtent(extent));
  }

  /** Returns this image with row 0 at the top or at the bottom. */
  public Plot origin(ImageOrigin origin) {
    Objects.requireNonNull(origin, "origin: the origin is null.");
    return changePicture("origin", picture -> picture.withOrigin(origin));
  }

  /** Returns this heat map with a label on its colour bar. */
  public Plot colorBar(String label) {
    return changePicture("colorBar", picture -> picture.withColours(picture.span(), line(label)));
  }

  /**
   * Returns this image with the values that are drawn darkest and brightest. Others are clipped to
   * them.
   */
  public Plot colorLimits(double low, double high) {
    if (apart("colorLimits", low, high).isInverted()) {
      throw new IllegalArgumentException("colorLimits: %s must be below %s.".formatted(low, high));
    }
    return changePicture(
        "colorLimits", picture -> picture.withColours(new Span(low, high), picture.barLabel()));
  }

  /**
   * Returns this plot with the size of its files, from 200 to 8,000 pixels each way. Text keeps its
   * size.
   */
  public Plot size(int width, int height) {
    if (Math.min(width, height) < SHORTEST_SIDE || Math.max(width, height) > LONGEST_SIDE) {
      throw new IllegalArgumentException(
          "size: each side must be from %s to %s pixels, not %s by %s."
              .formatted(SHORTEST_SIDE, LONGEST_SIDE, width, height));
    }
    return new Plot(content, labels, new Figures.Pixels(width, height));
  }

  /**
   * Returns this plot with another drawn over it, as in {@code scatter(x, y).and(plot(x, fit))}.
   * The other's labels, scales and limits fill in those that this one lacks. Only this one may be
   * an image.
   */
  public Plot and(Plot other) {
    return new Plot(chart("and").and(other.chart("and")), labels.or(other.labels), size);
  }

  /**
   * Writes this plot as PNG or SVG, by the file's extension. It needs no display.
   *
   * @throws IllegalArgumentException if the name ends in neither {@code .png} nor {@code .svg}
   */
  public void save(Path file) throws IOException {
    String name = file.toString().toLowerCase(Locale.ROOT);
    if (!name.endsWith(".png") && !name.endsWith(".svg")) {
      throw new IllegalArgumentException("save: %s must end in .png or .svg.".formatted(file));
    }
    byte[] bytes = name.endsWith(".png") ? toPng() : toSvg().getBytes(StandardCharsets.UTF_8);
    AtomicFiles.write(file, channel -> Channels.newOutputStream(channel).write(bytes));
  }

  /** Writes this plot to the file of some name; see {@link #save(Path)}. */
  public void save(String file) throws IOException {
    save(Path.of(file));
  }

  /** Returns the bytes of this plot as a PNG file. */
  public byte[] toPng() {
    try {
      return Figures.of(this, size).toPng();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the text of this plot as an SVG file. */
  public String toSvg() {
    try {
      return Figures.of(this, size).toSvg();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the drawing for a terminal, in Braille and block characters. */
  @Override
  public String toString() {
    return TerminalDrawing.of(content, labels);
  }

  private Plot with(Chart chart) {
    return new Plot(chart, labels, size);
  }

  private Plot changeX(String op, UnaryOperator<Axis> change) {
    Chart chart = chart(op);
    return with(chart.withAxes(op, change.apply(chart.x()), chart.y()));
  }

  private Plot changeY(String op, UnaryOperator<Axis> change) {
    Chart chart = chart(op);
    return with(chart.withAxes(op, chart.x(), change.apply(chart.y())));
  }

  private Plot changePicture(String op, UnaryOperator<Picture> change) {
    Chart chart = chart(op);
    if (chart.picture() == null) {
      throw new IllegalArgumentException(op + ": works only on imshow of some elements.");
    }
    return with(chart.withPicture(change.apply(chart.picture())));
  }

  private Chart chart(String op) {
    if (content instanceof Chart chart) {
      return chart;
    }
    throw new IllegalArgumentException(op + ": call it on each plot, before subplots.");
  }

  private static Edges apart(String op, double start, double end) {
    Edges edges = new Edges(start, end);
    new Axis(Scale.LINEAR, edges).checked(op);
    return edges;
  }

  /** Control characters would drive a terminal, and XML has no way to write them. */
  private static String line(String text) {
    return Words.oneLine(text, LONGEST_LABEL);
  }
}
