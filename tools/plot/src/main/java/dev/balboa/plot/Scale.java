package dev.balboa.plot;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** How an axis turns values into the coordinates that are drawn evenly. */
enum Scale {
  LINEAR,
  LOGARITHMIC,
  /** The values are seconds since 1970 in UTC, and the coordinates milliseconds. */
  DATES;

  /** From the year 1 to the year 9999. */
  private static final Span CALENDAR = new Span(-62_135_596_800.0, 253_402_300_799.0);

  private static final double SECOND = 1000;
  private static final double DAY = 86_400 * SECOND;

  /** Returns a value's coordinate, or NaN if it cannot be shown. */
  double coordinate(double value) {
    return switch (this) {
      case LINEAR -> Span.canShow(value) ? value : Double.NaN;
      case LOGARITHMIC -> value > 0 && Span.canShow(value) ? Math.log10(value) : Double.NaN;
      case DATES -> CALENDAR.contains(value) ? value * SECOND : Double.NaN;
    };
  }

  /** Returns the text of a coordinate, with the digits that matter on a span. */
  String text(Span span, double coordinate) {
    return switch (this) {
      case LINEAR -> span.text(coordinate);
      case LOGARITHMIC -> span.powerText(coordinate);
      case DATES ->
          DateTimeFormatter.ofPattern(datePattern(span), Locale.ROOT)
              .format(Instant.ofEpochMilli(Math.round(coordinate)).atZone(ZoneOffset.UTC));
    };
  }

  /** Returns a pattern that tells the ticks of a span of dates apart. */
  static String datePattern(Span span) {
    if (span.length() > 8 * DAY) {
      return "yyyy-MM-dd";
    }
    return span.length() > DAY / 24
        ? "yyyy-MM-dd HH:mm"
        : span.length() > 20 * SECOND ? "HH:mm:ss" : "HH:mm:ss.SSS";
  }
}
