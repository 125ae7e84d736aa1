package dev.balboa.internal.tensor.text;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.function.ToIntFunction;

/** Writes floats as NumPy does, alone or as the elements of one array. */
final class FloatText {
  /** Magnitudes below this call for scientific notation. */
  private static final double SMALL = 1e-4;

  /** So does a greater ratio than this between an array's magnitudes. */
  private static final double WIDE_RATIO = 1000;

  private FloatText() {}

  /** Returns a rank-0 value, which NumPy prints with all its digits whatever the precision. */
  static String scalar(FloatType type, double value) {
    if (!Double.isFinite(value)) {
      return nonFinite(value);
    }
    double magnitude = Math.abs(value);
    if (magnitude == 0 || (magnitude >= SMALL && magnitude < type.scalarCutoff)) {
      DecimalDigits digits = DecimalDigits.positional(type, value, DecimalDigits.UNLIMITED);
      return digits.whole() + "." + (digits.fraction().isEmpty() ? "0" : digits.fraction());
    }
    DecimalDigits digits = DecimalDigits.scientific(type, value, 0, DecimalDigits.UNLIMITED);
    String fraction = digits.fraction().isEmpty() ? "" : "." + digits.fraction();
    return digits.whole() + fraction + digits.exponentText(digits.exponentWidth());
  }

  /** Returns the values in one notation, with points that line up once they are right-aligned. */
  static List<String> elements(FloatType type, double[] values, int precision) {
    double[] finite = Arrays.stream(values).filter(Double::isFinite).toArray();
    DoubleFunction<String> notation =
        needsScientific(type, finite)
            ? scientific(type, finite, precision)
            : positional(type, finite, precision);
    return Arrays.stream(values)
        .mapToObj(value -> Double.isFinite(value) ? notation.apply(value) : nonFinite(value))
        .toList();
  }

  private static boolean needsScientific(FloatType type, double[] finite) {
    DoubleSummaryStatistics magnitudes =
        Arrays.stream(finite).filter(value -> value != 0).map(Math::abs).summaryStatistics();
    // NumPy compares and divides in the array's own type, which decides cases on the boundary.
    return magnitudes.getCount() > 0
        && (magnitudes.getMax() >= type.arrayCutoff
            || magnitudes.getMin() < type.round(SMALL)
            || type.round(magnitudes.getMax() / magnitudes.getMin()) > WIDE_RATIO);
  }

  private static DoubleFunction<String> positional(FloatType type, double[] finite, int precision) {
    DoubleFunction<DecimalDigits> digitsOf =
        value -> DecimalDigits.positional(type, value, precision);
    int width = widest(Arrays.stream(finite).mapToObj(digitsOf).toList(), FloatText::fractionWidth);
    return value -> {
      DecimalDigits digits = digitsOf.apply(value);
      return digits.whole() + "." + paddedFraction(digits, width, " ");
    };
  }

  private static DoubleFunction<String> scientific(FloatType type, double[] finite, int precision) {
    List<DecimalDigits> shortest =
        Arrays.stream(finite)
            .mapToObj(value -> DecimalDigits.scientific(type, value, 0, precision))
            .toList();
    int width = widest(shortest, FloatText::fractionWidth);
    int exponentWidth = widest(shortest, DecimalDigits::exponentWidth);
    return value -> {
      DecimalDigits digits = DecimalDigits.scientific(type, value, width, width);
      String exponent = digits.exponentText(Math.max(exponentWidth, digits.exponentWidth()));
      return digits.whole() + "." + paddedFraction(digits, width, "0") + exponent;
    };
  }

  private static int widest(List<DecimalDigits> all, ToIntFunction<DecimalDigits> width) {
    return all.stream().mapToInt(width).max().orElse(0);
  }

  private static int fractionWidth(DecimalDigits digits) {
    return digits.fraction().length();
  }

  private static String paddedFraction(DecimalDigits digits, int width, String filler) {
    return digits.fraction() + filler.repeat(width - fractionWidth(digits));
  }

  private static String nonFinite(double value) {
    if (Double.isNaN(value)) {
      return "nan";
    }
    return value < 0 ? "-inf" : "inf";
  }
}
