package dev.balboa.plot;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Draws a plot as plain text for a terminal of 80 columns. */
final class TerminalDrawing {
  private static final int COLUMNS = 64;
  private static final int ROWS = 14;
  private static final int PICTURE_ROWS = 32;

  /** Braille has one colour, so marks tell several series apart. */
  private static final String MARKS = "o+x*#@%&=~";

  /** A line among several has its mark in every so many columns. */
  private static final int MARK_SPACING = 9;

  private static final char BLANK_BRAILLE = '\u2800';

  /** The bit of each dot in a Braille character, by row and column. */
  private static final int[][] DOT_BITS = {{0, 3}, {1, 4}, {2, 5}, {6, 7}};

  private static final String SHADES = " ░▒▓█";

  private final Layout layout;
  private final @Nullable Picture picture;
  private final char[][] cells;
  private final List<String> lines = new ArrayList<>();

  private TerminalDrawing(Chart chart) {
    layout = Layout.of(chart, /* hasMargins= */ false);
    picture = chart.picture();
    cells =
        picture == null || picture.extent() != null ? new char[ROWS][COLUMNS] : gridOfElements();
    Arrays.stream(cells).forEach(row -> Arrays.fill(row, ' '));
  }

  /** Subplots come one below another, since a terminal is too narrow for more. */
  static String of(Content content, Labels labels) {
    return switch (content) {
      case Chart chart -> new TerminalDrawing(chart).draw(labels);
      case Subplots grid ->
          Stream.concat(Stream.of(labels.title()), grid.plots().stream().map(Plot::toString))
              .filter(text -> !text.isEmpty())
              .collect(Collectors.joining("\n\n"));
    };
  }

  /** A character is about twice as tall as it is wide. */
  private char[][] gridOfElements() {
    double width = layout.across().span().length();
    double height = layout.up().span().length();
    double zoom = Math.min(1, Math.min(COLUMNS / 2.0 / width, PICTURE_ROWS / height));
    return new char[(int) Math.max(1, Math.round(zoom * height))]
        [(int) Math.max(2, Math.round(2 * zoom * width))];
  }

  private String draw(Labels labels) {
    add(labels.title());
    add(labels.y());
    if (picture != null) {
      shade(picture.channels());
    }
    drawSeries();
    Chart chart = layout.chart();
    frame(ends(layout.up().reversed(), chart.y()), ends(layout.across(), chart.x()), labels.x());
    if (picture != null) {
      Span span = picture.span();
      add(
          "%s [%s] %s %s"
              .formatted(
                  span.text(span.low()), SHADES, span.text(span.high()), picture.barLabel()));
    }
    add(legend(chart.names()));
    add(layout.note());
    return String.join("\n", lines);
  }

  private void add(String line) {
    if (!line.isBlank()) {
      lines.add(line.stripTrailing());
    }
  }

  /**
   * Lines share their dots, so that none hides another. Points and bars after the first series are
   * all marks.
   */
  private void drawSeries() {
    Dots shared = newDots();
    List<Series> all = layout.series();
    for (int i = 0; i < all.size(); i++) {
      shared.draw(layout.whiskers().get(i));
      if (i == 0 || all.get(i).kind() == Series.Kind.LINE) {
        shared.draw(all.get(i));
      }
    }
    forEachCell(shared, (row, column) -> cells[row][column] = braille(shared, row, column));
    for (int i = 0; i < all.size(); i++) {
      if (hasMarks(i)) {
        mark(i, all.get(i));
      }
    }
  }

  private boolean hasMarks(int index) {
    return index > 0
        || (layout.series().size() > 1 && layout.series().getFirst().kind() == Series.Kind.LINE);
  }

  private void mark(int index, Series series) {
    Dots own = newDots();
    own.draw(series);
    forEachCell(
        own,
        (row, column) -> {
          // In a steep stretch, only the top cell gets one.
          boolean isTurn =
              column % MARK_SPACING == (4 + 2 * index) % MARK_SPACING
                  && (row == 0 || braille(own, row - 1, column) == BLANK_BRAILLE);
          if (isTurn || series.kind() != Series.Kind.LINE) {
            cells[row][column] = markOf(index);
          }
        });
  }

  private char markOf(int index) {
    return hasMarks(index) ? MARKS.charAt(index % MARKS.length()) : '⣿';
  }

  private String legend(List<String> names) {
    return IntStream.range(0, names.size())
        .filter(i -> !names.get(i).isEmpty())
        .mapToObj(i -> markOf(i) + " " + names.get(i))
        .collect(Collectors.joining("   "));
  }

  private Dots newDots() {
    return new Dots(2 * cells[0].length, 4 * cells.length, layout);
  }

  /** Visits the cells that hold a dot. */
  private void forEachCell(Dots dots, BiConsumer<Integer, Integer> action) {
    for (int row = 0; row < cells.length; row++) {
      for (int column = 0; column < cells[row].length; column++) {
        if (braille(dots, row, column) != BLANK_BRAILLE) {
          action.accept(row, column);
        }
      }
    }
  }

  private static char braille(Dots dots, int row, int column) {
    int bits = 0;
    for (int y = 0; y < 4; y++) {
      for (int x = 0; x < 2; x++) {
        bits |= dots.isSet(2 * column + x, 4 * row + y) ? 1 << DOT_BITS[y][x] : 0;
      }
    }
    return (char) (BLANK_BRAILLE + bits);
  }

  private void shade(int count) {
    List<double[][]> channels =
        IntStream.range(0, count)
            .mapToObj(c -> layout.pixels(c, cells.length, cells[0].length))
            .toList();
    for (int row = 0; row < cells.length; row++) {
      for (int column = 0; column < cells[row].length; column++) {
        cells[row][column] = shade(channels, row, column);
      }
    }
  }

  private static char shade(List<double[][]> channels, int row, int column) {
    double level = channels.stream().mapToDouble(c -> c[row][column]).sum() / channels.size();
    return Double.isNaN(level)
        ? '?'
        : SHADES.charAt((int) Math.round(level * (SHADES.length() - 1)));
  }

  /** An image without an extent is labelled with the indices of its outer elements. */
  private Ends ends(Edges edges, Axis axis) {
    if (picture != null && picture.extent() == null && axis.equals(Axis.DEFAULT)) {
      double inwards = edges.isInverted() ? -0.5 : 0.5;
      return new Ends(
          Long.toString(Math.round(edges.start() + inwards)),
          Long.toString(Math.round(edges.end() - inwards)));
    }
    return new Ends(
        axis.scale().text(edges.span(), edges.start()),
        axis.scale().text(edges.span(), edges.end()));
  }

  private void frame(Ends vertical, Ends horizontal, String xLabel) {
    int margin = Math.max(vertical.first().length(), vertical.last().length()) + 1;
    for (int row = 0; row < cells.length; row++) {
      String tick = row == 0 ? vertical.first() : row == cells.length - 1 ? vertical.last() : "";
      String axis = tick.isEmpty() ? " │" : " ┤";
      add(" ".repeat(margin - 1 - tick.length()) + tick + axis + String.valueOf(cells[row]));
    }
    int width = cells[0].length;
    String indent = " ".repeat(margin + 1);
    add(" ".repeat(margin) + "└" + "─".repeat(width));
    int gap = Math.max(1, width - horizontal.first().length() - horizontal.last().length());
    add(indent + horizontal.first() + " ".repeat(gap) + horizontal.last());
    add(indent + " ".repeat(Math.max(0, width - xLabel.length()) / 2) + xLabel);
  }

  /** The labels at the ends of an axis, in reading order. */
  private record Ends(String first, String last) {}
}
