package dev.balboa.plot;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.DoubleSummaryStatistics;
import java.util.stream.DoubleStream;

/** The values that an axis covers. Its length is always finite and above zero. */
record Span(double low, double high) {
  /** Past this, a length with its margins could overflow. */
  private static final double LARGEST = 1e300;

  /** In a span shorter than this part of its values, ticks and bins would round onto each other. */
  private static final double SHORTEST = 1e-12;

  static boolean canShow(double value) {
    return Math.abs(value) <= LARGEST;
  }

  /** Returns the span of the values that can be shown, widened if they are all but equal. */
  static Span of(DoubleStream values) {
    DoubleSummaryStatistics all = values.filter(Span::canShow).summaryStatistics();
    if (all.getCount() == 0) {
      return new Span(0, 1);
    }
    Span span = new Span(all.getMin(), all.getMax());
    double size = Math.abs(span.high);
    if (span.isLongEnough()) {
      return span;
    }
    double margin = size > 1 / LARGEST ? size / 20 : 0.5;
    return new Span(span.low - margin, span.high + margin);
  }

  double length() {
    return high - low;
  }

  boolean isLongEnough() {
    return length() > Math.max(Math.abs(high) * SHORTEST, 1 / LARGEST);
  }

  boolean contains(double value) {
    return low <= value && value <= high;
  }

  /** Returns where a value lies: 0 at the low end and 1 at the high end. */
  double fraction(double value) {
    return (value - low) / length();
  }

  Span withMargins() {
    return new Span(low - length() / 30, high + length() / 30);
  }

  /** Returns the least of 1, 2 or 5 times a power of ten that gives at most so many steps. */
  double step(int steps) {
    double least = length() / steps;
    double power = Math.pow(10, Math.floor(Math.log10(least)));
    return DoubleStream.of(1, 2, 5)
        .map(m -> m * power)
        .filter(s -> s >= least)
        .findFirst()
        .orElse(10 * power);
  }

  /** Returns a value with the digits that matter on this span. */
  String text(double value) {
    return text(BigDecimal.valueOf(value).setScale(decimals(), RoundingMode.HALF_EVEN));
  }

  /** Returns ten to a power, where this is a span of powers. */
  String powerText(double power) {
    int whole = (int) Math.floor(power);
    BigDecimal value = BigDecimal.valueOf(Math.pow(10, power - whole)).scaleByPowerOfTen(whole);
    return text(value.round(new MathContext(Math.max(3, decimals()))));
  }

  private int decimals() {
    return 2 - (int) Math.floor(Math.log10(length()));
  }

  private static String text(BigDecimal rounded) {
    BigDecimal value = rounded.stripTrailingZeros();
    int exponent = value.precision() - value.scale() - 1;
    return exponent >= -4 && exponent < 7
        ? value.toPlainString()
        : value.scaleByPowerOfTen(-exponent).toPlainString() + "e" + exponent;
  }
}
