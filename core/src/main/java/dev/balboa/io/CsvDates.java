package dev.balboa.io;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a column of dates and times as seconds since 1970. */
final class CsvDates {
  /**
   * These can be read in one way only. Dashes and commas have become spaces where the month is a
   * word.
   */
  private static final List<DateTimeFormatter> PLAIN =
      formats(
          "uuuu-M-d",
          "uuuu/M/d",
          "uuuu.M.d",
          "uuuuMMdd",
          "d.M.uuuu",
          "d MMM uuuu",
          "d MMMM uuuu",
          "MMM d uuuu",
          "MMMM d uuuu",
          "uuuu MMM d");

  private static final List<DateTimeFormatter> DAY_FIRST = formats("d/M/uuuu", "d-M-uuuu");
  private static final List<DateTimeFormatter> MONTH_FIRST = formats("M/d/uuuu", "M-d-uuuu");

  /** A date whose month is a word, and then the rest. */
  private static final Pattern WORDY =
      Pattern.compile(
          "((?:\\d++[-. ]++)?\\p{L}{3,}+[-., ]++(?:\\d{1,2}+(?:st|nd|rd|th)?[-, ]++)?\\d++)(.*)");

  private final Source source;
  private final List<String> cells;
  private final CsvOptions.Settings options;

  private CsvDates(Source source, List<String> cells, CsvOptions.Settings options) {
    this.source = source;
    this.cells = cells;
    this.options = options;
  }

  static Tensor read(Source source, List<String> cells, CsvOptions.Settings options)
      throws IOException {
    CsvDates dates = new CsvDates(source, cells, options);
    return Balboa.tensor(
        options.dateFormat == null
            ? dates.bySpelling()
            : dates.whole(dates.parse(List.of(options.dateFormat), UnaryOperator.identity())));
  }

  private static List<DateTimeFormatter> formats(String... dates) {
    return Stream.of(dates)
        .map(date ->
            new DateTimeFormatterBuilder()
                .parseCaseInsensitive()
                .appendPattern(date)
                .appendPattern("[[,]['T'][ ][h:mm[:ss][ ]a][H:mm[:ss]")
                .optionalStart()
                .appendFraction(ChronoField.NANO_OF_SECOND, 1, 9, true)
                .optionalEnd()
                .appendPattern("][ ][XXX][XX][X]['UTC']]")
                .toFormatter(Locale.ENGLISH)
                .withResolverStyle(ResolverStyle.STRICT))
        .toList();
  }

  /**
   * The order of day and month is the same throughout a column, so one date such as 13/01 settles
   * it.
   */
  private double[] bySpelling() throws IOException {
    double[] dayFirst =
        parse(Stream.concat(PLAIN.stream(), DAY_FIRST.stream()).toList(), CsvDates::tidied);
    boolean mayDiffer = cells.stream().anyMatch(cell -> cell.matches("\\s*+\\d{1,2}+[-/]\\d.*"));
    double[] monthFirst =
        mayDiffer
            ? parse(Stream.concat(PLAIN.stream(), MONTH_FIRST.stream()).toList(), CsvDates::tidied)
            : dayFirst;
    int differing = Arrays.mismatch(dayFirst, monthFirst);
    if (differing >= 0 && dayFirst.length == cells.size() && monthFirst.length == cells.size()) {
      throw source.error(
          "%s is ambiguous: the day or the month may come first. Set CsvOptions.dateFormat."
              .formatted(Source.quote(cells.get(differing))));
    }
    return whole(dayFirst.length >= monthFirst.length ? dayFirst : monthFirst);
  }

  private static String tidied(String cell) {
    Matcher wordy = WORDY.matcher(cell);
    return wordy.matches()
        ? wordy.group(1).replaceAll("(?<=\\d)(st|nd|rd|th)", "").replaceAll("[-., ]++", " ")
            + wordy.group(2)
        : cell;
  }

  private double[] whole(double[] seconds) throws IOException {
    if (seconds.length < cells.size()) {
      throw source.error(
          "row %s has %s, which is no date%s. If it stands for no value, list it in CsvOptions.missing."
              .formatted(
                  seconds.length + 1,
                  Source.quote(cells.get(seconds.length)),
                  options.dateFormat == null
                      ? " with a four-digit year, in the others' order. For another spelling, set CsvOptions.dateFormat"
                      : " in the given dateFormat"));
    }
    return seconds;
  }

  /**
   * Returns the cells' values up to the first that no format fits. The latest to fit is tried
   * first.
   */
  private double[] parse(List<DateTimeFormatter> formats, UnaryOperator<String> tidy) {
    List<DateTimeFormatter> order = new ArrayList<>(formats);
    double[] seconds = new double[cells.size()];
    for (int row = 0; row < seconds.length; row++) {
      String cell = cells.get(row).strip();
      seconds[row] = Double.NaN;
      if (!CsvNumbers.isMissing(cell) && !options.missing.contains(cell)) {
        OptionalDouble value = firstFit(order, tidy.apply(cell));
        if (value.isEmpty()) {
          return Arrays.copyOf(seconds, row);
        }
        seconds[row] = value.getAsDouble();
      }
    }
    return seconds;
  }

  private static OptionalDouble firstFit(List<DateTimeFormatter> order, String text) {
    for (int i = 0; i < order.size(); i++) {
      try {
        Instant instant = order.get(i).parse(text, CsvDates::instant);
        Collections.swap(order, 0, i);
        return OptionalDouble.of(instant.getEpochSecond() + instant.getNano() / 1e9);
      } catch (DateTimeParseException _) {
        // The next format may fit.
      }
    }
    return OptionalDouble.empty();
  }

  private static Instant instant(TemporalAccessor parsed) {
    LocalTime time =
        Objects.requireNonNullElse(parsed.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT);
    return LocalDate.from(parsed)
        .atTime(time)
        .atZone(Objects.requireNonNullElse(parsed.query(TemporalQueries.zone()), ZoneOffset.UTC))
        .toInstant();
  }
}
