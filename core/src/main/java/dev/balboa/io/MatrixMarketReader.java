package dev.balboa.io;

import static dev.balboa.Balboa.complex;
import static dev.balboa.Balboa.tensor;

import dev.balboa.Tensor;
import dev.balboa.internal.cpu.sparse.SparsePattern;
import dev.balboa.sparse.SparseMatrix;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.Locale;
import java.util.Objects;
import java.util.StringTokenizer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Reads one Matrix Market file. It takes memory only for the entries that have arrived. */
final class MatrixMarketReader {
  private static final Pattern BANNER =
      Pattern.compile(
          "(?i)(?:\u00ef\u00bb\u00bf)?\\s*+%%?MatrixMarket\\s++matrix\\s++(coordinate|array)\\s++(real|double|integer|unsigned-integer|complex|pattern)\\s++(general|symmetric|skew-symmetric|hermitian)\\s*+");

  private final Source source;
  private final BufferedReader lines;
  private final IntStream.Builder rowOf = IntStream.builder();
  private final IntStream.Builder columnOf = IntStream.builder();
  private final DoubleStream.Builder real = DoubleStream.builder();
  private final DoubleStream.Builder imag = DoubleStream.builder();
  private final boolean hasCoordinates;
  private final String field;
  private final String symmetry;
  private StringTokenizer words = new StringTokenizer("");
  private long line = 1;

  MatrixMarketReader(Source source, BufferedReader lines) throws IOException {
    this.source = source;
    this.lines = lines;
    String first = Objects.requireNonNullElse(lines.readLine(), "");
    for (; first.isBlank() && lines.ready(); line++) {
      first = lines.readLine();
    }
    Matcher banner = BANNER.matcher(first);
    if (!banner.matches()) {
      throw source.error(
          first.startsWith("\u001f\u008b")
              ? "is compressed. Unpack it with gunzip."
              : "does not start like \"%%MatrixMarket matrix coordinate real general\", but with "
                  + Source.quote(first)
                  + ".");
    }
    this.hasCoordinates = banner.group(1).equalsIgnoreCase("coordinate");
    this.field = banner.group(2).toLowerCase(Locale.ROOT);
    this.symmetry = banner.group(3).toLowerCase(Locale.ROOT);
  }

  SparseMatrix read() throws IOException {
    requireLine("the sizes");
    int rows = integer("number of rows", 0, SparsePattern.MOST);
    int columns = integer("number of columns", 0, SparsePattern.MOST);
    if (!symmetry.equals("general") && rows != columns) {
      throw source.line(line).error("a %s matrix must be square.".formatted(symmetry));
    }
    Limits.requireRowsFit(source, rows);
    if (hasCoordinates) {
      readCoordinates(rows, columns);
    } else {
      readArray(rows, columns);
    }
    if (nextLine()) {
      throw source.line(line).error("is one entry more than the sizes announce.");
    }
    Tensor values =
        field.equals("complex")
            ? complex(tensor(real.build()), tensor(imag.build()))
            : tensor(real.build());
    return SparseMatrix.fromTriplets(
        tensor(rowOf.build()), tensor(columnOf.build()), values, rows, columns);
  }

  private void readCoordinates(int rows, int columns) throws IOException {
    int count = integer("number of entries", 0, SparsePattern.MOST / 2);
    String last = "the last of its " + count + " entries";
    int sides = 0;
    for (int i = 0; i < count; i++) {
      requireLine(last);
      int row = integer("row", 1, rows) - 1;
      int column = integer("column", 1, columns) - 1;
      sides |= row < column ? 1 : row > column ? 2 : 0;
      if (sides == 3 && !symmetry.equals("general")) {
        throw source
            .line(line)
            .error(
                "a %s matrix lists one triangle, but this lists both. If it is whole, call it general."
                    .formatted(symmetry));
      }
      readValue(row, column);
    }
  }

  private void readArray(int rows, int columns) throws IOException {
    for (int column = 0; column < columns && rows > 0; column++) {
      for (int row =
              symmetry.equals("general") ? 0 : symmetry.startsWith("skew") ? column + 1 : column;
          row < rows;
          row++) {
        requireLine("its last element");
        readValue(row, column);
      }
    }
  }

  private void readValue(int row, int column) throws IOException {
    double x = field.equals("pattern") ? 1 : number();
    double y = field.equals("complex") ? number() : 0;
    if (hasCoordinates || x != 0 || y != 0) {
      add(row, column, x, y);
      if (row != column && !symmetry.equals("general")) {
        add(
            column,
            row,
            symmetry.startsWith("skew") ? -x : x,
            symmetry.equals("symmetric") ? y : -y);
      }
    }
  }

  private void add(int row, int column, double x, double y) {
    rowOf.add(row);
    columnOf.add(column);
    real.add(x);
    if (field.equals("complex")) {
      imag.add(y);
    }
  }

  private void requireLine(String wanted) throws IOException {
    if (!nextLine()) {
      throw source.error("is cut short: it ends before " + wanted + ".");
    }
  }

  /** Moves past blank lines and comments. */
  private boolean nextLine() throws IOException {
    if (words.hasMoreTokens()) {
      throw source
          .line(line)
          .error(
              "has %s left over, for a %s matrix."
                  .formatted(Source.quote(words.nextToken()), field));
    }
    for (String text = lines.readLine(); text != null; text = lines.readLine()) {
      line++;
      if (!text.isBlank() && !text.stripLeading().startsWith("%")) {
        words = new StringTokenizer(text);
        return true;
      }
    }
    return false;
  }

  private int integer(String subject, int least, int most) throws IOException {
    double value = number();
    if (!(value >= least && value <= most && value == Math.rint(value))) {
      throw source
          .line(line)
          .error(
              "the %s must be a whole number from %s to %s, not %s."
                  .formatted(subject, least, most, value));
    }
    return (int) value;
  }

  /** Fortran writes an exponent with a D, and C an infinity as inf. */
  private double number() throws IOException {
    if (!words.hasMoreTokens()) {
      throw source.line(line).error("has too few numbers, for a %s matrix.".formatted(field));
    }
    String word = words.nextToken();
    try {
      return switch (word.toLowerCase(Locale.ROOT)) {
        case "inf", "+inf" -> Double.POSITIVE_INFINITY;
        case "-inf" -> Double.NEGATIVE_INFINITY;
        case "nan", "-nan" -> Double.NaN;
        default -> Double.parseDouble(word.replace('D', 'e').replace('d', 'e'));
      };
    } catch (NumberFormatException e) {
      throw source.line(line).error(Source.quote(word) + " is not a number.", e);
    }
  }
}
