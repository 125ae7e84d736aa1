package dev.balboa.io;

import static dev.balboa.io.CsvOptions.UNSET;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.balboa.DType;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the numbers of one file, and learns its decimal mark from them. {@code 1,5} shows the mark.
 * {@code 1,234} does not, and is taken as a fraction until the end, when {@link #settle} judges it.
 */
final class CsvNumbers {
  private static final Set<String> MISSING =
      Set.of("", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "+nan", "null", "none");

  /** Longer cells are not matched, which keeps the patterns quick. */
  private static final int LONGEST = 1500;

  /** A double holds every integer below this. */
  private static final double EXACT_INTEGERS = 0x1p53;

  /** Up to 10^15: any 15 digits fit a double. */
  private static final double[] POWERS_OF_TEN = {
    1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15
  };

  /** The shape of a number in any notation, those that we refuse included. */
  private static final Pattern ANY_NOTATION =
      Pattern.compile(
          "[-+−(\\p{Sc} ]{0,3}+[.,]?+\\p{Nd}[\\p{Nd}.,'’\\h]*+(?:[eEdD][-+−]?\\d++)?[-)%\\p{Sc}]?");

  private static final Pattern INFINITY = Pattern.compile("(?i)[-+−]?(?:inf|infinity|∞)");
  private static final Pattern WITH_POINT = notation('.');
  private static final Pattern WITH_COMMA = notation(',');

  /** A cell that bears on the decimal mark. */
  private record Witness(long line, String text) {}

  private final Source source;
  private final char separator;
  private final List<String> missing;
  private final @Nullable DType dtype;
  private char mark;
  private @Nullable Witness proof;
  private @Nullable Witness doubtfulPoint;
  private @Nullable Witness doubtfulComma;
  private boolean sawThousands;

  CsvNumbers(Source source, char separator, char mark, CsvOptions.Settings options) {
    this.source = source;
    this.separator = separator;
    this.mark = mark;
    this.missing = options.missing;
    this.dtype = options.dtype;
  }

  static boolean looksLikeNumber(String cell) {
    return cell.length() <= LONGEST
        && (ANY_NOTATION.matcher(cell).matches() || INFINITY.matcher(cell).matches());
  }

  static boolean isMissing(String cell) {
    return MISSING.contains(cell.toLowerCase(Locale.ROOT));
  }

  static boolean isBoolean(String cell) {
    return cell.equalsIgnoreCase("true") || cell.equalsIgnoreCase("false");
  }

  /**
   * Returns the bits of a cell's element, or throws a {@link NumberFormatException} if it holds no
   * number.
   */
  long read(CsvCells cells, int cell, long line) throws IOException {
    double value = readRounded(cells, cell, line);
    if (dtype == DType.INT64 || dtype == DType.UINT64) {
      return integer(dtype, value, cells.text(cell).strip(), line);
    }
    if (dtype == null && Math.abs(value) >= EXACT_INTEGERS && Double.isFinite(value)) {
      refuseIfRounded(value, cells.text(cell).strip(), line);
    }
    return Double.doubleToRawLongBits(value);
  }

  private long integer(DType type, double rounded, String text, long line) throws IOException {
    if (Math.abs(rounded) <= 0x1p64 && text.length() <= LONGEST) {
      BigDecimal exact =
          Math.abs(rounded) < EXACT_INTEGERS ? new BigDecimal(rounded) : exactly(text);
      BigInteger whole = exact.toBigInteger();
      if (exact.compareTo(new BigDecimal(whole)) == 0
          && (type == DType.INT64
              ? whole.bitLength() < Long.SIZE
              : whole.signum() >= 0 && whole.bitLength() <= Long.SIZE)) {
        return whole.longValue();
      }
    }
    throw source
        .line(line)
        .error(
            "%s is not a whole number that %s holds. Pick other columns, or set CsvOptions.decimalMark if a mark groups its thousands."
                .formatted(Source.quote(text), type));
  }

  /** Digits with no exponent are all meant, as those of an id are. */
  private void refuseIfRounded(double value, String text, long line) throws IOException {
    if (text.length() <= LONGEST
        && text.chars().noneMatch(Character::isLetter)
        && exactly(text).compareTo(new BigDecimal(value)) != 0) {
      throw source
          .line(line)
          .error(
              "%s has more digits than float64 holds. Set CsvOptions.dtype to INT64 or UINT64 to keep them, or to FLOAT64 to round them."
                  .formatted(Source.quote(text)));
    }
  }

  /** Takes a huge number, which has therefore shown the mark if it has one. */
  private BigDecimal exactly(String number) {
    return new BigDecimal(plain(number.replace('−', '-'), mark == UNSET ? '.' : mark));
  }

  private double readRounded(CsvCells cells, int cell, long line) throws IOException {
    if (cells.start(cell) == cells.end(cell)
        || (!missing.isEmpty() && missing.contains(cells.text(cell)))) {
      return Double.NaN;
    }
    double value = readPlain(cells.characters(), cells.start(cell), cells.end(cell));
    return Double.isNaN(value) ? readOther(cells.text(cell).strip(), line) : value;
  }

  /**
   * Returns the mark with which the file must be read again, if any, or throws if it is unclear.
   */
  char settle() throws IOException {
    Witness doubt = mark == '.' ? doubtfulComma : doubtfulPoint;
    if (mark == UNSET) {
      // A program's 1.234 is a fraction. Semicolons go with places where it is a thousand.
      doubt = doubtfulComma != null || separator != ';' ? doubtfulComma : doubtfulPoint;
    }
    if (doubt == null) {
      return UNSET;
    }
    // One mistyped 1,5 among fractions such as 1.234 must not multiply them all by a thousand.
    if (mark != UNSET && (sawThousands || separator == (mark == '.' ? ',' : ';'))) {
      return mark;
    }
    throw source
        .line(doubt.line())
        .error(
            "%s is ambiguous: its mark may set off decimals or thousands. Set CsvOptions.decimalMark to ',' or '.'."
                .formatted(Source.quote(doubt.text())));
  }

  /** The common case, without allocation. Gives NaN for a cell that needs a closer look. */
  private double readPlain(char[] text, int from, int to) {
    int first = from < to && text[from] == '-' ? from + 1 : from;
    int markAt = -1;
    long digits = 0;
    boolean onlyDigits = true;
    for (int at = first; at < to; at++) {
      char c = text[at];
      if (c >= '0' && c <= '9') {
        digits = digits * 10 + (c - '0');
      } else if (markAt < 0 && (c == '.' || c == ',')) {
        markAt = at;
      } else if (c == '-' || c == '+' || c == 'e' || c == 'E') {
        onlyDigits = false;
      } else {
        return Double.NaN;
      }
    }
    int count = to - first - (markAt < 0 ? 0 : 1);
    if (count == 0 || (markAt >= 0 && !isTakenAsMark(text, from, markAt, to))) {
      return Double.NaN;
    }
    if (!onlyDigits || count >= POWERS_OF_TEN.length) {
      return parseInPlace(text, from, markAt, to);
    }
    // Both numbers are exact doubles, so their quotient is correctly rounded.
    double size = markAt < 0 ? (double) digits : digits / POWERS_OF_TEN[to - markAt - 1];
    return first > from ? -size : size;
  }

  private static double parseInPlace(char[] text, int from, int markAt, int to) {
    char written = markAt < 0 ? '.' : text[markAt];
    try {
      if (written == ',') {
        text[markAt] = '.';
      }
      return NumberInput.parseDouble(text, from, to - from, true);
    } catch (NumberFormatException _) {
      return Double.NaN;
    } finally {
      if (written == ',') {
        text[markAt] = ',';
      }
    }
  }

  /** Returns whether a cell's mark is the file's, or is in doubt as an earlier one's already is. */
  private boolean isTakenAsMark(char[] text, int from, int at, int to) {
    if (text[at] == mark) {
      return true;
    }
    int first = text[from] == '-' || text[from] == '+' ? from + 1 : from;
    return (text[at] == '.' ? doubtfulPoint : doubtfulComma) != null
        && to - at == 4
        && at > first
        && at - first <= 3
        && text[first] != '0'
        && Character.isDigit(text[at + 1])
        && Character.isDigit(text[at + 2]);
  }

  private double readOther(String cell, long line) throws IOException {
    if (isMissing(cell)) {
      return Double.NaN;
    }
    if (isBoolean(cell)) {
      return cell.equalsIgnoreCase("true") ? 1 : 0;
    }
    String text = cell.replace('−', '-');
    if (INFINITY.matcher(text).matches()) {
      return text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
    }
    boolean point = text.length() <= LONGEST && WITH_POINT.matcher(text).matches();
    boolean comma = text.length() <= LONGEST && WITH_COMMA.matcher(text).matches();
    if (!point && !comma) {
      throw new NumberFormatException(cell);
    }
    Witness witness = new Witness(line, cell);
    char taken = point && comma ? doubt(witness) : prove(point ? '.' : ',', witness);
    return NumberInput.parseDouble(plain(text, taken), true);
  }

  /** Returns the mark for a cell that is a number under both. */
  private char doubt(Witness cell) {
    char written = cell.text().contains(",") ? ',' : cell.text().contains(".") ? '.' : UNSET;
    if (mark != UNSET && (proof == null || written == mark)) {
      return mark;
    }
    if (written == '.' && doubtfulPoint == null) {
      doubtfulPoint = cell;
    } else if (written == ',' && doubtfulComma == null) {
      doubtfulComma = cell;
    }
    return written == UNSET ? '.' : written;
  }

  /** Notes the mark of a cell that is a number under only one. */
  private char prove(char shown, Witness cell) throws IOException {
    if (mark == UNSET) {
      mark = shown;
      proof = cell;
    } else if (mark != shown) {
      String reason =
          proof == null
              ? "CsvOptions.decimalMark is '%s'".formatted(mark)
              : "%s on line %s has '%s'".formatted(Source.quote(proof.text()), proof.line(), mark);
      throw source
          .line(cell.line())
          .error(
              "%s needs the decimal mark '%s', but %s."
                  .formatted(Source.quote(cell.text()), shown, reason));
    }
    sawThousands |= cell.text().indexOf(other(shown)) >= 0;
    return shown;
  }

  private static String plain(String number, char mark) {
    StringBuilder plain = new StringBuilder();
    for (int at = 0; at < number.length(); at++) {
      char c = number.charAt(at);
      if (c == mark) {
        plain.append('.');
      } else if (Character.isLetter(c)) {
        plain.append('e');
      } else if (Character.isDigit(c) || c == '-') {
        plain.append(c);
      }
    }
    return plain.toString();
  }

  /** Digits, perhaps in threes, then a fraction, then an exponent, which Fortran marks with D. */
  private static Pattern notation(char mark) {
    String grouped = "[1-9]\\d{0,2}([" + other(mark) + "'’\\h])\\d{3}(?:\\1\\d{3})*+";
    String fraction = "[" + mark + "]\\d*+";
    String plain = "(?:\\d++(?:" + fraction + ")?|[" + mark + "]\\d++)(?:[eEdD][-+]?\\d++)?";
    return Pattern.compile("[-+]?(?:" + grouped + "(?:" + fraction + ")?|" + plain + ")");
  }

  private static char other(char mark) {
    return mark == '.' ? ',' : '.';
  }
}
