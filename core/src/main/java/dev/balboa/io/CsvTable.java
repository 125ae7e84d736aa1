package dev.balboa.io;

import static dev.balboa.io.CsvOptions.UNSET;

import dev.balboa.DType;
import dev.balboa.Tensor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads the columns of a file's table. */
final class CsvTable {
  /** Takes a row that has every column's cell. */
  @FunctionalInterface
  private interface RowTask {
    void accept(CsvRows row) throws IOException;
  }

  private static final Pattern TOTAL =
      Pattern.compile("(?i)(?:(?:grand )?total[se]?|sum|summe|gesamt|somme|suma|totaal):?");

  private static final Pattern REMARK = Pattern.compile("(?s)#++\\s++\\D.*");

  private final Path file;
  private final Source source;
  private final CsvOptions.Settings options;
  private final CsvLayout layout;

  /** The positions in a row of the picked columns. */
  private final int[] picked;

  CsvTable(Path file, CsvOptions options) throws IOException {
    this.file = file;
    this.source = Source.of(file);
    this.options = options.settings();
    this.layout = CsvLayout.of(file, this.options);
    List<?> columns = this.options.columns;
    this.picked = new int[columns.isEmpty() ? width() : columns.size()];
    for (int i = 0; i < picked.length; i++) {
      picked[i] = layout.firstColumn() + (columns.isEmpty() ? i : position(columns.get(i)));
    }
  }

  List<String> names() throws IOException {
    List<String> names = new ArrayList<>();
    for (int i = 0; i < picked.length && !layout.names().isEmpty(); i++) {
      names.add(decoded(layout.names().get(picked[i] - layout.firstColumn()), source));
    }
    return List.copyOf(names);
  }

  /** Returns the first picked column. */
  List<String> texts() throws IOException {
    List<String> texts = new ArrayList<>();
    forEachRow(row -> texts.add(decoded(row.cells().text(picked[0]), row.place())));
    return texts;
  }

  Tensor numbers() throws IOException {
    return numbers(options.decimalMark);
  }

  private Tensor numbers(char mark) throws IOException {
    CsvNumbers numbers = new CsvNumbers(source, layout.separator(), mark, options);
    char settled;
    try (GrowingMatrix matrix = new GrowingMatrix(source, picked.length)) {
      forEachRow(row -> {
        for (int cell : picked) {
          matrix.add(number(numbers, row, cell));
        }
      });
      settled = numbers.settle();
      if (settled == UNSET) {
        return matrix.toTensor(Objects.requireNonNullElse(options.dtype, DType.FLOAT64));
      }
    }
    return numbers(settled);
  }

  private long number(CsvNumbers numbers, CsvRows row, int cell) throws IOException {
    try {
      return numbers.read(row.cells(), cell, row.line());
    } catch (NumberFormatException e) {
      if (cell == layout.endColumn() - 1 && row.dropRemark() && fits(row.cells())) {
        return number(numbers, row, cell);
      }
      String text = decoded(String.valueOf(e.getMessage()), row.place());
      throw row.place().error(notANumber(row, cell, text), e);
    }
  }

  private String notANumber(CsvRows row, int cell, String text) {
    int column = cell - layout.firstColumn();
    String name =
        layout.names().isEmpty()
            ? Integer.toString(column)
            : Source.quote(layout.names().get(column));
    String advice =
        row.line() == layout.firstLine() && layout.names().isEmpty()
            ? "If the line is a header or a note, set CsvOptions.headerLine or firstDataLine."
            : "If the line is not data, set " + CsvLayout.LINE_OPTIONS + ".";
    return ("%s in column %s is not a %s. If it stands for no value, list it in CsvOptions.missing."
            + " If the column holds text, pick the others with CsvOptions.columns. %s")
        .formatted(
            Source.quote(text),
            name,
            CsvNumbers.looksLikeNumber(text) ? "plain number, such as -1234.5" : "number",
            advice);
  }

  private void forEachRow(RowTask task) throws IOException {
    long lastLine = 0;
    long totals = 0;
    boolean endsWithTotal = false;
    try (CsvRows rows = new CsvRows(file, options, layout.separator(), layout.firstScanned())) {
      for (CsvRows.Kind kind = rows.next(); kind != CsvRows.Kind.END; kind = rows.next()) {
        if (kind == CsvRows.Kind.COMMENT) {
          refuseRowAsComment(rows);
        } else if (kind == CsvRows.Kind.ROW && rows.line() >= layout.firstLine()) {
          requireFit(rows);
          task.accept(rows);
          lastLine = rows.line();
          endsWithTotal = isTotal(rows.cells());
          totals += endsWithTotal ? 1 : 0;
        }
      }
    }
    // A label that other rows have too is a category.
    if (endsWithTotal && totals == 1 && options.lastLine == Long.MAX_VALUE) {
      throw source
          .line(lastLine)
          .error(
              "may be a row of totals. Set CsvOptions.lastDataLine(%s) to leave it out, or lastDataLine(%s) to read it."
                  .formatted(lastLine - 1, lastLine));
    }
  }

  private static boolean isTotal(CsvCells cells) {
    if (cells.used() < 2 || !Character.isLetter(cells.characters()[0])) {
      return false;
    }
    int label = 0;
    while (cells.end(label) == 0) {
      label++;
    }
    return TOTAL.matcher(cells.text(label)).matches();
  }

  private void requireFit(CsvRows row) throws IOException {
    CsvCells cells = row.cells();
    if (fits(cells) || (row.dropRemark() && fits(cells))) {
      return;
    }
    if (cells.count() >= layout.endColumn() && cells.used() <= layout.endColumn()) {
      throw row.place()
          .error(
              "has a value left of the header's first name. Name that column, or set CsvOptions.firstDataLine.");
    }
    String advice =
        layout.separator() == ',' && cells.count() > layout.endColumn()
            ? "If commas are decimal marks, set CsvOptions.decimalMark(',')."
            : "If %s is not the separator, set CsvOptions.separator."
                .formatted(layout.separator() == '\t' ? "a tab" : "'" + layout.separator() + "'");
    throw row.place()
        .error(
            "has %s %s (%s), but %s. %s If a line is not part of the table, set %s."
                .formatted(
                    cells.count(),
                    cells.count() == 1 ? "cell" : "cells",
                    Entries.list(cells.texts()),
                    layout.describeWidth(),
                    advice,
                    CsvLayout.LINE_OPTIONS));
  }

  private boolean fits(CsvCells cells) {
    return cells.count() >= layout.endColumn()
        && cells.used() <= layout.endColumn()
        && cells.start(layout.firstColumn()) == 0;
  }

  /**
   * "#1001,20" may be a row whose id starts with the sign. A blank and then a word make a remark.
   */
  private void refuseRowAsComment(CsvRows rows) throws IOException {
    CsvCells cells = rows.commentCells();
    if (options.comment == UNSET
        && fits(cells)
        && !REMARK
            .matcher(layout.separator() == ' ' ? "#" + rows.comment() : cells.text(0))
            .matches()
        && !rows.split(rows.comment()).equals(layout.names())) {
      throw rows.place()
          .error(
              "%s may be a comment or a row. Set CsvOptions.comment('#') or withoutComments()."
                  .formatted(Entries.list(cells.texts())));
    }
  }

  /** Returns text for the user. Bytes that are not UTF-8 would make different names equal. */
  private String decoded(String text, Source place) throws IOException {
    if (options.charset == null && text.indexOf('\ufffd') >= 0) {
      throw place.error(
          "%s is not UTF-8. Set CsvOptions.charset, which for Excel on Windows is often windows-1252."
              .formatted(Source.quote(text)));
    }
    return text;
  }

  private int width() {
    return layout.endColumn() - layout.firstColumn();
  }

  private int position(Object column) throws IOException {
    if (column instanceof Integer position) {
      if (position < -width() || position >= width()) {
        throw source.error("has %s columns, so none is at %s.".formatted(width(), position));
      }
      return Math.floorMod(position, width());
    }
    String name = column.toString();
    int[] found = named(name::equals);
    if (found.length == 0) {
      found = named(each -> each.strip().equalsIgnoreCase(name.strip()));
    }
    if (found.length == 1) {
      return found[0];
    }
    for (String each : layout.names()) {
      var _ = decoded(each, source);
    }
    throw source.error(
        found.length > 1
            ? "has %s columns named %s. Pick one by position."
                .formatted(found.length, Source.quote(name))
            : "has no column %s. Its names are %s. If its header was missed, set CsvOptions.headerLine."
                .formatted(Source.quote(name), Entries.list(layout.names())));
  }

  private int[] named(Predicate<String> test) {
    List<String> names = layout.names();
    return IntStream.range(0, names.size()).filter(i -> test.test(names.get(i))).toArray();
  }
}
