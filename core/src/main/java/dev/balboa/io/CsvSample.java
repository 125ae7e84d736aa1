package dev.balboa.io;

import static dev.balboa.io.CsvOptions.UNSET;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The first rows of a file, split at some separator. The best such split shows the file's own. */
final class CsvSample {
  private static final int MOST_ROWS = 100;

  /** Of very wide rows, a few are enough. */
  private static final int ENOUGH_CELLS = 20_000;

  private static final int FEWEST_ROWS = 4;

  /** Commas come last: beside any of the others, they are more likely decimal marks or text. */
  private static final List<Character> SEPARATORS = List.of(';', '\t', '|', ',');

  /** Excel's first line, perhaps padded by another program. */
  private static final Pattern SEP_LINE = Pattern.compile("(?i)sep=([^\"\\x00]?)[,;\\s]*+");

  /** What a cell holds. */
  enum Cell {
    NUMBER,
    MISSING,
    TEXT
  }

  /**
   * A line with something on it.
   *
   * @param line its number
   * @param texts its cells
   * @param kinds what they hold
   * @param spaced whether a blank follows one of its separators
   * @param afterBlank whether a blank line lies between it and the row above
   * @param comment the cells of the last comment between it and the row above
   */
  record Row(
      long line,
      List<String> texts,
      List<Cell> kinds,
      boolean spaced,
      boolean afterBlank,
      List<String> comment) {
    int count() {
      return texts.size();
    }

    int count(Cell kind) {
      return (int) kinds.stream().filter(kind::equals).count();
    }

    boolean has(Cell kind) {
      return kinds.contains(kind);
    }

    int filled() {
      return (int) texts.stream().filter(text -> !text.isEmpty()).count();
    }

    /** Returns how many cells there are up to the last one with something in it. */
    int used() {
      int used = count();
      while (used > 1 && texts.get(used - 1).isEmpty()) {
        used--;
      }
      return used;
    }
  }

  private final char separator;
  private final long firstLine;
  private final List<Row> rows = new ArrayList<>();
  private boolean whole;
  private boolean quotedComma;
  private @Nullable IOException failure;
  private final int width;

  private CsvSample(Path file, CsvOptions.Settings options, char separator, long firstLine) {
    this.separator = separator;
    this.firstLine = firstLine;
    try (CsvRows lines = new CsvRows(file, options, separator, firstLine)) {
      collect(lines, options);
    } catch (IOException e) {
      // Under a wrong separator quotes are misplaced, so this counts only if the sample wins.
      failure = e;
    }
    this.width = commonWidth(rows);
  }

  /** Samples a file at the separator that the options or its first line give, or that fits best. */
  static CsvSample of(Path file, CsvOptions.Settings options) throws IOException {
    char declared = declaredSeparator(file, options);
    long start = options.headerLine != UNSET ? options.headerLine : options.firstLine;
    long firstLine = Math.max(start, declared == UNSET ? 1 : 2);
    char given = options.separator != UNSET ? options.separator : declared;
    CsvSample sample =
        given != UNSET
            ? new CsvSample(file, options, given, firstLine)
            : best(file, options, firstLine);
    if (sample.failure != null) {
      throw sample.failure;
    }
    return sample;
  }

  char separator() {
    return separator;
  }

  /** Returns the line on which sampling started. */
  long firstLine() {
    return firstLine;
  }

  List<Row> rows() {
    return rows;
  }

  /** Returns whether the file has no more rows than these. */
  boolean isWhole() {
    return whole;
  }

  /** Returns how many cells most rows of numbers have. */
  int width() {
    return width;
  }

  private static char declaredSeparator(Path file, CsvOptions.Settings options) {
    // At this separator, which no text has, the whole line is one cell.
    try (CsvRows lines = new CsvRows(file, options, '\uffff', 1)) {
      if (lines.next() != CsvRows.Kind.ROW) {
        return UNSET;
      }
      Matcher line = SEP_LINE.matcher(lines.cells().text(0));
      // Blanks are trimmed from a cell, and cells that blanks divide may be empty only at tabs.
      return !line.matches() ? UNSET : line.group(1).isEmpty() ? '\t' : line.group(1).charAt(0);
    } catch (IOException _) {
      return UNSET; // Sampling meets the same fault, if it is one.
    }
  }

  private static CsvSample best(Path file, CsvOptions.Settings options, long firstLine) {
    List<CsvSample> samples = new ArrayList<>();
    CsvSample best = null;
    for (char separator : SEPARATORS) {
      CsvSample sample = new CsvSample(file, options, separator, firstLine);
      if (separator == ',' && options.decimalMark == ',' && !sample.quotedComma) {
        continue;
      }
      samples.add(sample);
      if (sample.width > 1 && (best == null || sample.beats(best))) {
        best = sample;
      }
    }
    if (best != null && best.isAllNumbers()) {
      return best;
    }
    // Labels and dates hold spaces too, so spaces must make more sense than anything else does.
    CsvSample spaced = new CsvSample(file, options, ' ', firstLine);
    if (spaced.width > 1 && spaced.numbers() > 0 && (best == null || spaced.isAllNumbers())) {
      return spaced;
    }
    // In a single column, a stray comma should show as a cell too many.
    return best != null ? best : samples.getLast();
  }

  private void collect(CsvRows lines, CsvOptions.Settings options) throws IOException {
    boolean afterBlank = false;
    String comment = "";
    long cells = 0;
    while (!whole && rows.size() < (cells < ENOUGH_CELLS ? MOST_ROWS : FEWEST_ROWS)) {
      switch (lines.next()) {
        case END -> whole = true;
        case BLANK -> afterBlank = true;
        case COMMENT -> comment = lines.comment();
        case ROW -> {
          if (rows.isEmpty() || lines.line() >= options.firstLine) {
            cells += add(lines, options, afterBlank, comment).count();
          }
          afterBlank = false;
          comment = "";
        }
      }
    }
  }

  private Row add(CsvRows lines, CsvOptions.Settings options, boolean afterBlank, String comment) {
    lines.dropRemark();
    List<String> texts = lines.cells().texts();
    for (int cell = 0; cell < texts.size(); cell++) {
      quotedComma |= lines.cells().isQuoted(cell) && texts.get(cell).contains(",");
    }
    List<Cell> kinds = texts.stream().map(text -> kind(text.strip(), options)).toList();
    List<String> above = comment.isEmpty() ? List.of() : lines.split(comment);
    rows.add(new Row(lines.line(), texts, kinds, lines.cells().isSpaced(), afterBlank, above));
    return rows.getLast();
  }

  private static Cell kind(String text, CsvOptions.Settings options) {
    if (CsvNumbers.isMissing(text) || options.missing.contains(text)) {
      return Cell.MISSING;
    }
    // An error stands where a number should, and must not make its row pass for a header.
    return CsvNumbers.looksLikeNumber(text)
            || CsvNumbers.isBoolean(text)
            || (text.startsWith("#") && CsvCells.isError(text))
        ? Cell.NUMBER
        : Cell.TEXT;
  }

  private static int commonWidth(List<Row> rows) {
    List<Row> numeric = rows.stream().filter(row -> row.has(Cell.NUMBER)).toList();
    Map<Integer, Integer> votes = new LinkedHashMap<>();
    (numeric.isEmpty() ? rows : numeric).forEach(row -> votes.merge(row.count(), 1, Integer::sum));
    return votes.entrySet().stream()
        .max(Map.Entry.<Integer, Integer>comparingByValue().thenComparing(Map.Entry::getKey))
        .map(Map.Entry::getKey)
        .orElse(0);
  }

  /** Counts the numbers that the split yields, in rows that it divides. */
  private int numbers() {
    return rows.stream()
        .filter(row -> row.count() > 1)
        .mapToInt(row -> row.count(Cell.NUMBER))
        .sum();
  }

  private long fullRows() {
    return rows.stream().filter(row -> row.count() == width).count();
  }

  private boolean beats(CsvSample other) {
    return numbers() != other.numbers()
        ? numbers() > other.numbers()
        : fullRows() > other.fullRows();
  }

  /** Returns whether the rows below any title and header are an even table of numbers. */
  private boolean isAllNumbers() {
    List<Row> table = rows.stream().dropWhile(row -> row.has(Cell.TEXT)).toList();
    return !table.isEmpty()
        && table.stream().allMatch(row -> row.count() == width && !row.has(Cell.TEXT))
        && table.stream().flatMap(row -> row.texts().stream()).noneMatch(this::isBadlySplit);
  }

  /** Splitting "1, 2" at spaces leaves "1,", and splitting "1,5 2,5" at commas leaves "5 2". */
  private boolean isBadlySplit(String cell) {
    return cell.endsWith(",")
        || (cell.contains(" ") && !cell.matches("-?\\d{1,3}( \\d{3})+([.,]\\d+)?"));
  }
}
