package dev.balboa.io;

import static dev.balboa.io.CsvOptions.UNSET;

import dev.balboa.io.CsvSample.Cell;
import dev.balboa.io.CsvSample.Row;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where a file's table lies. A line above it is skipped only if it cannot be a row of data; one
 * that might be is read as data, or refused.
 */
final class CsvLayout {
  static final String LINE_OPTIONS = "CsvOptions.headerLine, firstDataLine or lastDataLine";

  /** A number with a decimal comma or grouped thousands, which a separator may have cut up. */
  private static final Pattern ONE_NUMBER =
      Pattern.compile("-?(?:\\d{1,3}(?:['’\\h]\\d{3})++|\\d++)(?:,\\d++)?");

  private final Source source;
  private final CsvOptions.Settings options;
  private final CsvSample sample;
  private final List<Row> rows;
  private final boolean[] numeric;

  private @Nullable Row header;

  /** The position among the rows of the first one with data. */
  private int start;

  private List<String> names = List.of();
  private int firstColumn;
  private int endColumn;

  private CsvLayout(Source source, CsvOptions.Settings options, CsvSample sample) {
    this.source = source;
    this.options = options;
    this.sample = sample;
    this.rows = sample.rows();
    this.numeric = numericColumns(sample);
  }

  static CsvLayout of(Path file, CsvOptions.Settings options) throws IOException {
    Source source = Source.of(file);
    CsvLayout layout = new CsvLayout(source, options, CsvSample.of(file, options));
    if (layout.rows.isEmpty()) {
      throw source.error("is empty: it has no rows but blank lines and comments.");
    }
    layout.findRows();
    layout.findColumns(file);
    return layout;
  }

  char separator() {
    return sample.separator();
  }

  /** Returns the line of the first row of data, or one past any if there is none. */
  long firstLine() {
    return start < rows.size() ? rows.get(start).line() : Long.MAX_VALUE;
  }

  /** Returns a line from which to read so as to meet the comments just above the data too. */
  long firstScanned() {
    return options.firstLine != UNSET && start < rows.size()
        ? options.firstLine
        : start > 0 ? rows.get(start - 1).line() : sample.firstLine();
  }

  /** Returns how many empty cells come before the table's own in each row. */
  int firstColumn() {
    return firstColumn;
  }

  /** Returns how many cells a row has up to the table's last column. */
  int endColumn() {
    return endColumn;
  }

  List<String> names() {
    return names;
  }

  /** Names the line that gave the table its width. */
  String describeWidth() {
    return header != null
        ? "the header on line %s has %s".formatted(header.line(), endColumn)
        : "line %s has %s".formatted(firstLine(), endColumn);
  }

  private static boolean[] numericColumns(CsvSample sample) {
    int[] votes = new int[sample.width()];
    boolean[] numeric = new boolean[sample.width()];
    for (Row row : sample.rows()) {
      if (row.has(Cell.NUMBER) && row.count() > Math.min(1, votes.length - 1)) {
        for (int i = 0; i < Math.min(row.count(), votes.length); i++) {
          Cell kind = row.kinds().get(i);
          numeric[i] |= kind == Cell.NUMBER;
          votes[i] += kind == Cell.NUMBER ? 1 : kind == Cell.TEXT ? -1 : 0;
        }
      }
    }
    for (int i = 0; i < votes.length; i++) {
      numeric[i] &= votes[i] >= 0;
    }
    return numeric;
  }

  private void findRows() throws IOException {
    if (options.headerLine != UNSET) {
      header = rows.getFirst();
      if (header.line() != options.headerLine) {
        throw source.line(options.headerLine).error("is blank, so it cannot be the headerLine.");
      }
      start = 1;
    } else if (options.firstLine == UNSET && options.header) {
      start = firstData();
      header = headerAbove(start - 1);
      if (header == null && start < rows.size()) {
        refuseIfHeader(rows.get(start));
      }
    }
  }

  private int firstData() {
    int first = 0;
    while (first < rows.size() && !isData(rows.get(first))) {
      first++;
    }
    if (first == rows.size()) {
      return afterHeaderOfText();
    }
    while (first > 0 && mayBeData(rows.get(first - 1))) {
      first--;
    }
    return first;
  }

  /** With no number to go by, the first full row is the header. */
  private int afterHeaderOfText() {
    int widest =
        rows.stream()
            .filter(row -> row.count() == sample.width())
            .mapToInt(Row::used)
            .max()
            .orElse(0);
    int full = 0;
    while (rows.get(full).used() < widest) {
      full++;
    }
    return rows.get(full).has(Cell.NUMBER) ? full : full + 1;
  }

  /** Notes such as "Rows,3" start with text, so a row that starts with a number counts. */
  private boolean isData(Row row) {
    if (row.filled() == 1 && row.count() < numeric.length) {
      return false;
    }
    return !row.has(Cell.TEXT)
        || (row.count() >= numeric.length
            && row.has(Cell.NUMBER)
            && (row.kinds().getFirst() == Cell.NUMBER || !hasTextForNumber(row)));
  }

  /** A faulty row stays with the data, where it is refused by name. */
  private boolean mayBeData(Row row) {
    boolean title = row.count() == 1 && row.has(Cell.TEXT) && numeric.length > 1;
    boolean sentence = separator() == ' ' && row.has(Cell.TEXT) && row.count() != numeric.length;
    return !title
        && !sentence
        && (row.has(Cell.NUMBER) || (row.count() >= numeric.length && !hasTextForNumber(row)));
  }

  private boolean hasTextForNumber(Row row) {
    return IntStream.range(0, Math.min(row.count(), numeric.length))
        .anyMatch(i -> numeric[i] && row.kinds().get(i) == Cell.TEXT);
  }

  /** Returns the header, given the last row above the data, or null if that is a title. */
  private @Nullable Row headerAbove(int last) throws IOException {
    if (last < 0) {
      return null;
    }
    Row row = rows.get(last);
    if (last > 0 && !row.afterBlank() && competes(rows.get(last - 1), row)) {
      if (isUnits(row)) {
        return rows.get(last - 1);
      }
      throw twoHeaders(rows.get(last - 1), row);
    }
    if (start == rows.size() || numeric.length == 1) {
      return start == rows.size() || row.used() == 1 || !rows.get(start).afterBlank() ? row : null;
    }
    Row data = rows.get(start);
    if (row.used() == 1 && data.used() > 1) {
      refuseSplitDecimals(row, data);
      return null;
    }
    boolean misfit = row.count() < data.used() || row.used() > data.count();
    boolean title =
        isSentence(row, data) || (data.afterBlank() && (row.spaced() || separator() == ' '));
    return misfit && title ? null : row;
  }

  /** Returns whether a row is written as prose, unlike the one below it. */
  private boolean isSentence(Row row, Row below) {
    return numeric.length == 1
        ? row.texts().getFirst().contains(" ") && !below.texts().getFirst().contains(" ")
        : row.spaced()
            && !below.spaced()
            && row.texts().stream().anyMatch(text -> text.contains(" "));
  }

  /** Returns whether a row could be the header as well as the one below it could. */
  private boolean competes(Row upper, Row lower) {
    return !isSentence(upper, lower)
        && upper.filled() >= lower.filled()
        && (upper.count() == numeric.length || upper.used() == numeric.length)
        && (upper.filled() > 1 || numeric.length == 1)
        && upper.texts().stream().noneMatch(text -> text.matches("\\d.*+"));
  }

  private static boolean isUnits(Row row) {
    return row.texts().stream().allMatch(text -> text.matches("|\\(.*\\)|\\[.*]"));
  }

  private IOException twoHeaders(Row upper, Row lower) {
    return source
        .line(lower.line())
        .error(
            ("%s is text, as is line %s, so either may be the header. If this line is, set"
                    + " CsvOptions.headerLine(%s). If it holds units or a note, set"
                    + " headerLine(%s).firstDataLine(%s).")
                .formatted(
                    Entries.list(lower.texts()),
                    upper.line(),
                    lower.line(),
                    upper.line(),
                    lower.line() + 1));
  }

  /** One name above "1,5" and "2,25" may be a title of two columns, or the header of one. */
  private void refuseSplitDecimals(Row title, Row data) throws IOException {
    String joint = String.valueOf(separator());
    if ((separator() == ',' || separator() == ' ')
        && options.separator == UNSET
        && options.decimalMark != '.'
        && title.count() == 1
        && !data.afterBlank()
        && rows.stream()
            .skip(start)
            .allMatch(row -> ONE_NUMBER.matcher(String.join(joint, row.texts())).matches())) {
      throw source
          .line(data.line())
          .error(
              ("%s is ambiguous: it may be several columns, or one number. For columns, set"
                      + " CsvOptions.separator('%s'). For one number, set separator(';').decimalMark(',').")
                  .formatted(Source.quote(String.join(joint, data.texts())), joint));
    }
  }

  private void refuseIfHeader(Row row) throws IOException {
    List<List<String>> below = rows.stream().skip(start + 1L).map(Row::texts).toList();
    if (row.texts().stream().noneMatch(options.missing::contains)
        && CsvHeaders.mayBeHeader(row.texts(), below)) {
      throw source
          .line(row.line())
          .error(
              "%s may be data or a header. Set CsvOptions.headerLine(%s) or withoutHeader()."
                  .formatted(Entries.list(row.texts()), row.line()));
    }
  }

  /** Leaves out the unnamed, empty columns that a spreadsheet saves around a table. */
  private void findColumns(Path file) throws IOException {
    List<Row> data = rows.subList(start, rows.size());
    Row first = header != null ? header : data.getFirst();
    int used = Math.max(first.used(), data.stream().mapToInt(Row::used).max().orElse(0));
    endColumn = Math.min(first.count(), used);
    if (header == null && endColumn < first.count() && !sample.isWhole()) {
      endColumn = Math.min(first.count(), widestRow(file));
    }
    while (header != null && firstColumn < endColumn - 1 && isEmptyColumn(firstColumn, header)) {
      firstColumn++;
    }
    List<String> written =
        header != null ? header.texts().subList(firstColumn, endColumn) : commentedNames(first);
    names = written.stream().map(CsvNames::unguard).toList();
  }

  private boolean isEmptyColumn(int column, Row names) {
    return names.texts().get(column).isEmpty()
        && rows.stream()
            .skip(start)
            .allMatch(row -> row.count() <= column || row.texts().get(column).isEmpty());
  }

  /** NumPy's savetxt writes its header as a comment. */
  private List<String> commentedNames(Row first) {
    List<String> comment = first.comment();
    return options.header
            && comment.size() == endColumn
            && comment.stream().noneMatch(CsvNumbers::looksLikeNumber)
        ? comment
        : List.of();
  }

  private int widestRow(Path file) throws IOException {
    int widest = 1;
    try (CsvRows lines = new CsvRows(file, options, separator(), firstLine())) {
      for (CsvRows.Kind kind = lines.next(); kind != CsvRows.Kind.END; kind = lines.next()) {
        widest = Math.max(widest, kind == CsvRows.Kind.ROW ? lines.cells().used() : 0);
      }
    }
    return widest;
  }
}
