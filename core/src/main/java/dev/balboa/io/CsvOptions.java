package dev.balboa.io;

import dev.balboa.DType;
import java.nio.charset.Charset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What to read of a CSV file, and what the reader cannot tell from the file itself. Options are
 * immutable: each method returns a changed copy. Lines count from 1, as in an editor, and columns
 * from 0, as in a tensor.
 *
 * {@snippet :
 * Csv.read(path, CsvOptions.defaults().decimalMark(',').columns("width", "height"))
 * }
 */
public final class CsvOptions {
  /** Stands for a character or a line that is left to the reader. */
  static final char UNSET = 0;

  private static final CsvOptions DEFAULTS = new CsvOptions(new Settings());

  /** The values, which never change once options hold them. */
  static final class Settings {
    char separator = UNSET;
    char decimalMark = UNSET;
    char comment = UNSET;
    boolean comments = true;
    boolean header = true;
    long headerLine = UNSET;
    long firstLine = UNSET;
    long lastLine = Long.MAX_VALUE;
    List<String> missing = List.of();
    @Nullable Charset charset;
    @Nullable DType dtype;
    @Nullable DateTimeFormatter dateFormat;
    List<String> labels = List.of();

    /** Names or positions. None stands for all. */
    List<?> columns = List.of();

    private Settings copy() {
      Settings copy = new Settings();
      copy.separator = separator;
      copy.decimalMark = decimalMark;
      copy.comment = comment;
      copy.comments = comments;
      copy.header = header;
      copy.headerLine = headerLine;
      copy.firstLine = firstLine;
      copy.lastLine = lastLine;
      copy.missing = missing;
      copy.charset = charset;
      copy.dtype = dtype;
      copy.dateFormat = dateFormat;
      copy.labels = labels;
      copy.columns = columns;
      return copy;
    }
  }

  private final Settings settings;

  private CsvOptions(Settings settings) {
    this.settings = settings;
  }

  /** Returns the options that read every column, and leave the file's form to the reader. */
  public static CsvOptions defaults() {
    return DEFAULTS;
  }

  /**
   * Picks columns by name, in this order. The others may hold anything. A name that no column has
   * exactly is matched without regard to case and surrounding spaces.
   */
  public CsvOptions columns(String... names) {
    require(names.length > 0, "columns: name at least one column.");
    return with(changed -> changed.columns = List.of(names));
  }

  /** Picks columns by position, in this order. Negative positions count from the end. */
  public CsvOptions columns(int... positions) {
    require(positions.length > 0, "columns: give at least one column.");
    return with(changed -> changed.columns = Arrays.stream(positions).boxed().toList());
  }

  /**
   * Sets the type of the result. {@code INT64} and {@code UINT64} read whole numbers exactly, and
   * refuse any other cell. {@code FLOAT64} rounds the integers past 2^53, which are otherwise
   * refused.
   *
   * {@snippet :
   * Tensor ids = Csv.read(path, CsvOptions.defaults().columns("id").dtype(INT64));
   * }
   */
  public CsvOptions dtype(DType dtype) {
    require(
        dtype == DType.FLOAT64 || dtype == DType.INT64 || dtype == DType.UINT64,
        "dtype: use FLOAT64, INT64 or UINT64, not %s. Then cast the result.".formatted(dtype));
    return with(changed -> changed.dtype = dtype);
  }

  /**
   * Sets the character set of a file that has no byte-order mark. It is UTF-8 by default.
   *
   * {@snippet :
   * Csv.readText(path, "name", CsvOptions.defaults().charset(Charset.forName("windows-1252")));
   * }
   */
  public CsvOptions charset(Charset charset) {
    Objects.requireNonNull(charset, "charset");
    return with(changed -> changed.charset = charset);
  }

  /** Sets what divides cells. A space stands for any run of spaces and tabs. */
  public CsvOptions separator(char separator) {
    requireControl("separator", separator);
    return with(changed -> changed.separator = separator);
  }

  /** Sets the decimal mark, a point or a comma. The other one may then group thousands. */
  public CsvOptions decimalMark(char mark) {
    require(mark == '.' || mark == ',', "decimalMark: use '.' or ',', not '" + mark + "'.");
    return with(changed -> changed.decimalMark = mark);
  }

  /** Sets the line that holds the columns' names. Everything above it is skipped. */
  public CsvOptions headerLine(long line) {
    requireLine("headerLine", line);
    return with(changed -> {
      changed.header = true;
      changed.headerLine = line;
    });
  }

  /** Says that the columns have no names, so that the first row is data. */
  public CsvOptions withoutHeader() {
    return with(changed -> {
      changed.header = false;
      changed.headerLine = UNSET;
    });
  }

  /**
   * Sets the line on which the data starts. Columns then have names only by {@link #headerLine}.
   */
  public CsvOptions firstDataLine(long line) {
    requireLine("firstDataLine", line);
    return with(changed -> changed.firstLine = line);
  }

  /** Sets the last line to read, which leaves out totals or notes below the data. */
  public CsvOptions lastDataLine(long line) {
    requireLine("lastDataLine", line);
    return with(changed -> changed.lastLine = line);
  }

  /** Adds to the cells that are read as NaN, such as {@code "?"} or {@code "-999"}. */
  public CsvOptions missing(String... cells) {
    return with(changed -> changed.missing = List.of(cells));
  }

  /**
   * Sets how {@link Csv#readDates} reads every date.
   *
   * {@snippet :
   * CsvOptions.defaults().dateFormat(DateTimeFormatter.ofPattern("d/M/yy"));
   * }
   */
  public CsvOptions dateFormat(DateTimeFormatter format) {
    Objects.requireNonNull(format, "dateFormat");
    return with(changed -> changed.dateFormat = format);
  }

  /**
   * Sets the labels that {@link Csv#readLabels} accepts, in the order of their numbers. A cell that
   * is none of them exactly is matched without regard to case.
   */
  public CsvOptions labels(List<String> names) {
    require(
        !names.isEmpty() && Set.copyOf(names).size() == names.size(),
        "labels: give at least one, and each once.");
    return with(changed -> changed.labels = List.copyOf(names));
  }

  /** Sets the character that starts a comment line. It is {@code #} by default. */
  public CsvOptions comment(char start) {
    requireControl("comment", start);
    return with(changed -> {
      changed.comments = true;
      changed.comment = start;
    });
  }

  /** Says that no line is a comment, for a file whose labels may start with {@code #}. */
  public CsvOptions withoutComments() {
    return with(changed -> {
      changed.comments = false;
      changed.comment = UNSET;
    });
  }

  Settings settings() {
    return settings;
  }

  private CsvOptions with(Consumer<Settings> change) {
    Settings changed = settings.copy();
    change.accept(changed);
    require(
        changed.separator == UNSET || changed.separator != changed.comment,
        "the separator and the comment character must differ.");
    require(
        changed.firstLine == UNSET || changed.headerLine < changed.firstLine,
        "headerLine must come before firstDataLine.");
    require(
        Math.max(changed.headerLine, changed.firstLine) <= changed.lastLine,
        "lastDataLine must not come before headerLine or firstDataLine.");
    return new CsvOptions(changed);
  }

  private static void requireControl(String option, char character) {
    require("\0\r\n\"".indexOf(character) < 0, option + ": cannot be a quote, a line end or NUL.");
  }

  private static void requireLine(String option, long line) {
    require(line >= 1, option + ": lines count from 1, so there is no line " + line + ".");
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw new IllegalArgumentException(problem);
    }
  }
}
