package dev.balboa.io;

import dev.balboa.Tensor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Tables of numbers as text, as programs, spreadsheets and people write them.
 *
 * {@snippet :
 * Tensor all = Csv.read(path);
 * Tensor sizes = Csv.read(path, CsvOptions.defaults().columns("width", "height"));
 * List<String> dates = Csv.readText(path, "date");
 * Csv.write(other, sizes, List.of("width", "height"));
 * }
 *
 * <p>The reader finds the separator, the decimal mark and the header, and skips titles, comments
 * and empty rows. Text is UTF-8, unless a byte-order mark or an option says otherwise. Where a file
 * can be read in two ways, the {@link IOException} names the line and the {@linkplain CsvOptions
 * option} that settles it.
 */
public final class Csv {
  private Csv() {}

  /**
   * Reads every column into a float64 matrix. Empty cells, and ones such as NA, give NaN. True and
   * False give 1 and 0. An integer that float64 would round is refused: see {@link
   * CsvOptions#dtype}.
   */
  public static Tensor read(Path file) throws IOException {
    return read(file, CsvOptions.defaults());
  }

  /**
   * Reads the columns that the options pick into a matrix, of float64 unless they say otherwise.
   */
  public static Tensor read(Path file, CsvOptions options) throws IOException {
    return new CsvTable(file, options).numbers();
  }

  /** Returns the columns' names, or an empty list if the file has no header. */
  public static List<String> columnNames(Path file) throws IOException {
    return columnNames(file, CsvOptions.defaults());
  }

  /** Returns the names of the columns that the options pick, if the file has a header. */
  public static List<String> columnNames(Path file, CsvOptions options) throws IOException {
    return new CsvTable(file, options).names();
  }

  /** Reads a column as text, with one string for each row that {@link #read} gives. */
  public static List<String> readText(Path file, String column) throws IOException {
    return readText(file, column, CsvOptions.defaults());
  }

  /** Reads a column as text, whichever columns the options pick. */
  public static List<String> readText(Path file, String column, CsvOptions options)
      throws IOException {
    return new CsvTable(file, options.columns(column)).texts();
  }

  /** Reads the column at a position, from 0, as text. */
  public static List<String> readText(Path file, int column) throws IOException {
    return readText(file, column, CsvOptions.defaults());
  }

  /** Reads the column at a position among all the file's, whichever columns the options pick. */
  public static List<String> readText(Path file, int column, CsvOptions options)
      throws IOException {
    return new CsvTable(file, options.columns(column)).texts();
  }

  /**
   * Reads a column of dates, with or without times, as float64 seconds since 1970. A time with no
   * offset counts as UTC, and an empty cell gives NaN.
   *
   * @throws IOException if a cell is no date, or the column does not show whether its days or its
   *     months come first
   */
  public static Tensor readDates(Path file, String column) throws IOException {
    return readDates(file, column, CsvOptions.defaults());
  }

  /** As {@link #readDates(Path, String)}, with options such as {@link CsvOptions#dateFormat}. */
  public static Tensor readDates(Path file, String column, CsvOptions options) throws IOException {
    return CsvDates.read(
        Source.of(file).column(column), readText(file, column, options), options.settings());
  }

  /**
   * Reads a column of labels as numbers, which count its different labels in alphabetical order.
   *
   * @throws IOException if a cell is empty, or two labels differ only in case or a last full stop
   */
  public static Labels readLabels(Path file, String column) throws IOException {
    return readLabels(file, column, CsvOptions.defaults());
  }

  /**
   * As {@link #readLabels(Path, String)}. With {@link CsvOptions#labels}, several files get the
   * same numbers.
   */
  public static Labels readLabels(Path file, String column, CsvOptions options) throws IOException {
    return CsvLabels.read(
        Source.of(file).column(column), readText(file, column, options), options.settings().labels);
  }

  /**
   * Writes a matrix, or a vector as one column, with commas and decimal points. Reading the file
   * gives exactly the tensor's values. Integers past 2^53 need {@link CsvOptions#dtype} for that.
   *
   * @throws IllegalArgumentException if the tensor has another rank, or is empty
   */
  public static void write(Path file, Tensor table) throws IOException {
    write(file, table, List.of());
  }

  /**
   * Writes a matrix or a vector below a header. A name that a spreadsheet would take for a formula,
   * a number or a date gets an apostrophe before it, which {@link #columnNames} removes.
   *
   * @throws IllegalArgumentException if the tensor has another rank, or not one name a column
   */
  public static void write(Path file, Tensor table, List<String> names) throws IOException {
    CsvOutput.write(file, table, names);
  }
}
