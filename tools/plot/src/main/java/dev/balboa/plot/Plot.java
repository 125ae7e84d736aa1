package dev.balboa.plot;

import dev.balboa.internal.files.AtomicFiles;
import dev.balboa.internal.tensor.text.Words;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;

/**
 * An immutable plot, made by {@link Plots}. Its text is its drawing for a terminal, so the shell
 * shows it as it shows any value. Labels are kept to one line of 80 characters.
 */
public final class Plot {
  private static final int LONGEST_LABEL = 80;

  private final Content content;
  private final Labels labels;

  Plot(Content content) {
    this(content, new Labels("", "", ""));
  }

  private Plot(Content content, Labels labels) {
    this.content = content;
    this.labels = labels;
  }

  /** Returns this plot with a title. */
  public Plot title(String text) {
    return new Plot(content, new Labels(line(text), labels.x(), labels.y()));
  }

  /** Returns this plot with a label on the horizontal axis. */
  public Plot xLabel(String text) {
    return new Plot(content, new Labels(labels.title(), line(text), labels.y()));
  }

  /** Returns this plot with a label on the vertical axis. */
  public Plot yLabel(String text) {
    return new Plot(content, new Labels(labels.title(), labels.x(), line(text)));
  }

  /** Returns this plot with a name for each line, set of points and histogram, in order. */
  public Plot legend(String... names) {
    return new Plot(chart("legend").named(Arrays.stream(names).map(Plot::line).toList()), labels);
  }

  /** Returns this plot with a logarithmic vertical axis, which leaves out zero and below. */
  public Plot logY() {
    Chart chart = chart("logY");
    return new Plot(new Chart(chart.series(), chart.names(), true), labels);
  }

  /**
   * Returns this plot with another drawn over it, as in {@code scatter(x, y).and(plot(x, fit))}.
   * The other's labels fill in those that this one lacks. Images cannot be joined.
   */
  public Plot and(Plot other) {
    return new Plot(chart("and").and(other.chart("and")), labels.or(other.labels));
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
    Figure figure = Figures.of(content, labels);
    byte[] bytes = name.endsWith(".png") ? figure.toPng() : figure.toSvg();
    AtomicFiles.write(file, channel -> Channels.newOutputStream(channel).write(bytes));
  }

  /** Returns the drawing for a terminal, in Braille and block characters. */
  @Override
  public String toString() {
    return TerminalDrawing.of(content, labels);
  }

  private Chart chart(String op) {
    if (content instanceof Chart chart) {
      return chart;
    }
    throw new IllegalArgumentException(
        op + ": works on plot, scatter and hist, but not on imshow.");
  }

  /** Control characters would drive a terminal, and XML has no way to write them. */
  private static String line(String text) {
    return Words.oneLine(text, LONGEST_LABEL);
  }
}
