package dev.balboa.tensorflow.text;

import static dev.balboa.DType.BOOL;
import static dev.balboa.DType.FLOAT64;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;
import static dev.balboa.DType.UINT64;

import dev.balboa.DType;
import dev.balboa.GraphValue;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.ByteStrings;
import dev.balboa.tensorflow.nodes.NodeView;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;

/** Writes numbers as C's {@code printf} does, which rounds the exact value, and a tie to even. */
final class NumberFormat implements TextOperation {
  private static final int DEFAULT_PRECISION = 6;
  private static final int WIDEST = 10_000;

  private final char conversion;
  private final int precision;
  private final int width;
  private final String fill;

  NumberFormat(NodeView node) {
    conversion = node.bool("shortest", false) ? 'g' : node.bool("scientific", false) ? 'e' : 'f';
    precision =
        node.integer("precision", -1) < 0
            ? DEFAULT_PRECISION
            : (int) Math.min(WIDEST, node.integer("precision"));
    width = Math.clamp(node.integer("width", -1), 0, WIDEST);
    fill = node.has("fill") ? node.choice("fill", "", "", " ", "0", "-", "+") : "";
    if (node.type("T").isComplex()) {
      throw node.unsupported("T");
    }
  }

  /** Returns values as a message shows them. */
  static ByteStrings shortest(GraphValue value) {
    return value instanceof Tensor numbers
        ? written(
            numbers.dtype() == BOOL ? numbers.cast(INT32) : numbers,
            x -> general(x, numbers.dtype() == FLOAT64 ? 17 : 9))
        : ((ByteStrings) value)
            .map(element -> value.shape().rank() == 0 ? element : '"' + element + '"');
  }

  @Override
  public List<GraphValue> apply(Operands in) {
    ByteStrings plain =
        written(
            in.tensor(0),
            x ->
                switch (conversion) {
                  case 'g' -> general(x, Math.max(1, precision));
                  case 'e' -> scientific(x, precision, /* trims= */ false);
                  default -> x.setScale(precision, RoundingMode.HALF_EVEN).toPlainString();
                });
    return List.of(in.tensor(0).dtype() == BOOL ? plain : plain.map(this::padded));
  }

  private static ByteStrings written(Tensor numbers, Function<BigDecimal, String> magnitude) {
    DType type = numbers.dtype();
    Stream<String> texts =
        type.isFloating()
            ? numbers
                .doubles()
                .mapToObj(x ->
                    (Math.copySign(1, x) < 0 && !Double.isNaN(x) ? "-" : "")
                        + (Double.isNaN(x)
                            ? "nan"
                            : Double.isInfinite(x)
                                ? "inf"
                                : magnitude.apply(new BigDecimal(Math.abs(x)))))
            : numbers
                .cast(INT64)
                .longs()
                .mapToObj(x ->
                    type == BOOL
                        ? String.valueOf(x != 0)
                        : type == UINT64 ? Long.toUnsignedString(x) : Long.toString(x));
    return new ByteStrings(numbers.shape(), texts.toList());
  }

  private static int exponent(BigDecimal x) {
    return x.signum() == 0 ? 0 : x.precision() - x.scale() - 1;
  }

  private static String scientific(BigDecimal x, int decimals, boolean trims) {
    BigDecimal rounded = x.round(new MathContext(decimals + 1, RoundingMode.HALF_EVEN));
    BigDecimal digits =
        rounded.scaleByPowerOfTen(-exponent(rounded)).setScale(decimals, RoundingMode.HALF_EVEN);
    return String.format(
        Locale.ROOT,
        "%se%+03d",
        (trims ? digits.stripTrailingZeros() : digits).toPlainString(),
        exponent(rounded));
  }

  private static String general(BigDecimal x, int digits) {
    BigDecimal rounded = x.round(new MathContext(digits, RoundingMode.HALF_EVEN));
    return exponent(rounded) < -4 || exponent(rounded) >= digits
        ? scientific(x, digits - 1, /* trims= */ true)
        : rounded.stripTrailingZeros().toPlainString();
  }

  private String padded(String number) {
    String signed =
        number.startsWith("-")
            ? number
            : (fill.equals("+") || fill.equals(" ") ? fill : "") + number;
    int missing = Math.max(0, width - signed.length());
    int sign = signed.startsWith("-") ? 1 : 0;
    return switch (fill) {
      case "0" -> signed.substring(0, sign) + "0".repeat(missing) + signed.substring(sign);
      case "-" -> signed + " ".repeat(missing);
      default -> " ".repeat(missing) + signed;
    };
  }
}
