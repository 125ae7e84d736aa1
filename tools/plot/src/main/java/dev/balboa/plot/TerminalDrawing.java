package dev.balboa.plot;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Draws a plot as plain text for a terminal of 80 columns. */
final class TerminalDrawing {
  private static final int COLUMNS = 64;
  private static final int ROWS = 14;
  private static final int PICTURE_ROWS = 32;

  /** Braille has one colour, so it goes to the first series and the others get marks. */
  private static final String MARKS = "⣿+ox*#@%";

  private static final char BLANK_BRAILLE = '\u2800';

  /** The bit of each dot in a Braille character, by row and column. */
  private static final int[][] DOT_BITS = {{0, 3}, {1, 4}, {2, 5}, {6, 7}};

  private static final String SHADES = " ░▒▓█";

  private final List<String> lines = new ArrayList<>();

  private TerminalDrawing() {}

  static String of(Content content, Labels labels) {
    TerminalDrawing drawing = new TerminalDrawing();
    drawing.add(labels.title());
    drawing.add(labels.y());
    switch (content) {
      case Chart chart -> drawing.draw(chart, labels.x());
      case Picture picture -> drawing.draw(picture, labels.x());
    }
    drawing.add(content.note());
    return String.join("\n", drawing.lines);
  }

  private void add(String line) {
    if (!line.isBlank()) {
      lines.add(line.stripTrailing());
    }
  }

  private void draw(Chart chart, String xLabel) {
    Span across = chart.xSpan();
    Span up = chart.ySpan();
    char[][] cells = new char[ROWS][COLUMNS];
    Arrays.stream(cells).forEach(row -> Arrays.fill(row, ' '));
    List<Series> drawn = chart.drawn();
    for (int i = 0; i < drawn.size(); i++) {
      Dots dots = new Dots(2 * COLUMNS, 4 * ROWS, across, up);
      dots.draw(drawn.get(i), chart.base());
      stamp(dots, i, cells);
    }
    Ends vertical = new Ends(chart.yText(up, up.high()), chart.yText(up, up.low()));
    frame(cells, vertical, new Ends(across.text(across.low()), across.text(across.high())), xLabel);
    add(
        IntStream.range(0, drawn.size())
            .filter(i -> !chart.names().get(i).isEmpty())
            .mapToObj(i -> mark(i) + " " + chart.names().get(i))
            .collect(Collectors.joining("   ")));
  }

  private static void stamp(Dots dots, int series, char[][] cells) {
    for (int row = 0; row < ROWS; row++) {
      for (int column = 0; column < COLUMNS; column++) {
        char braille = braille(dots, row, column);
        if (braille != BLANK_BRAILLE) {
          cells[row][column] = series == 0 ? braille : mark(series);
        }
      }
    }
  }

  private static char mark(int series) {
    return MARKS.charAt(series == 0 ? 0 : 1 + (series - 1) % (MARKS.length() - 1));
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

  private void draw(Picture picture, String xLabel) {
    // A character is about twice as tall as it is wide.
    double zoom =
        Math.min(
            1, Math.min(COLUMNS / 2.0 / picture.width(), (double) PICTURE_ROWS / picture.height()));
    int rows = (int) Math.max(1, Math.round(zoom * picture.height()));
    int columns = (int) Math.max(2, Math.round(2 * zoom * picture.width()));
    List<double[][]> channels =
        IntStream.range(0, picture.channels())
            .mapToObj(c -> picture.resample(c, rows, columns))
            .toList();
    char[][] cells = new char[rows][columns];
    for (int row = 0; row < rows; row++) {
      for (int column = 0; column < columns; column++) {
        cells[row][column] = shade(channels, row, column);
      }
    }
    frame(cells, Ends.ofIndices(picture.height()), Ends.ofIndices(picture.width()), xLabel);
    Span span = picture.span();
    add("%s [%s] %s".formatted(span.text(span.low()), SHADES, span.text(span.high())));
  }

  private static char shade(List<double[][]> channels, int row, int column) {
    double level = channels.stream().mapToDouble(c -> c[row][column]).sum() / channels.size();
    return Double.isNaN(level)
        ? '?'
        : SHADES.charAt((int) Math.round(level * (SHADES.length() - 1)));
  }

  private void frame(char[][] cells, Ends vertical, Ends horizontal, String xLabel) {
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
  private record Ends(String first, String last) {
    static Ends ofIndices(int size) {
      return new Ends("0", Integer.toString(size - 1));
    }
  }
}
