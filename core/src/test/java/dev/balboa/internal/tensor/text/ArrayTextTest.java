package dev.balboa.internal.tensor.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.balboa.DType;
import dev.balboa.PrintOptions;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ArrayTextTest {
  static Stream<Arguments> numpyOutputs() throws IOException {
    try (InputStream in = ArrayTextTest.class.getResourceAsStream("numpy-str.txt")) {
      String file = new String(requireNonNull(in).readAllBytes(), UTF_8).replace("\r", "").strip();
      return Arrays.stream(file.split("\n> ", -1))
          .skip(1)
          .map(entry -> entry.split("\n", 2))
          .map(parts -> Arguments.of(parts[0], parts[1]));
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("numpyOutputs")
  void printsAsNumpyDoes(String array, String expected) {
    String[] fields = array.split("; ", -1);
    DType dtype = DType.valueOf(fields[0].toUpperCase(Locale.ROOT));
    long[] bits = numbers(fields[2], 16);
    PrintOptions options = fields.length > 3 ? options(fields[3]) : PrintOptions.defaults();
    assertThat(
            ArrayText.format(
                dtype, numbers(fields[1], 10), at -> bits[(int) (at % bits.length)], options))
        .isEqualTo(expected);
  }

  @Test
  void readsOnlyWhatItShows() {
    List<Long> read = new ArrayList<>();
    String text =
        ArrayText.format(
            DType.INT64,
            new long[] {5_000_000_000L},
            at -> {
              read.add(at);
              return at;
            });
    assertThat(read).containsExactly(0L, 1L, 2L, 4_999_999_997L, 4_999_999_998L, 4_999_999_999L);
    assertThat(text)
        .isEqualTo("[         0          1          2 ... 4999999997 4999999998 4999999999]");
  }

  @Test
  void givesBfloat16ItsOwnShortestDigits() {
    // 0.10009765625 with neighbours 2^-11 away, and 3.140625 with neighbours 2^-6 away.
    long[] bits = {0x3dcd, 0x4049, 0xff80};
    assertThat(ArrayText.format(DType.BFLOAT16, new long[] {3}, at -> bits[(int) at]))
        .isEqualTo("[0.1  3.14 -inf]");
  }

  @Test
  void everyFiniteBfloat16ReadsBack() {
    for (int bits = 0; bits < 0x7f80; bits++) {
      int nearestFloat = Float.floatToRawIntBits(Float.parseFloat(scalar(DType.BFLOAT16, bits)));
      assertThat((nearestFloat + 0x7fff + ((nearestFloat >> 16) & 1)) >> 16).isEqualTo(bits);
    }
  }

  @Property(seed = "1")
  void float64ReadsBack(@ForAll long bits) {
    String text = scalar(DType.FLOAT64, bits).replace("nan", "NaN").replace("inf", "Infinity");
    assertThat(Double.doubleToLongBits(Double.parseDouble(text)))
        .isEqualTo(Double.doubleToLongBits(Double.longBitsToDouble(bits)));
  }

  @Test
  void ignoresTheLocale() {
    Locale before = Locale.getDefault();
    Locale.setDefault(Locale.forLanguageTag("ar-EG"));
    try {
      assertThat(scalar(DType.FLOAT64, Double.doubleToLongBits(-1.5e-7))).isEqualTo("-1.5e-07");
    } finally {
      Locale.setDefault(before);
    }
  }

  @Test
  void refusesMoreTextThanItsLimit() {
    long[] sizes = new long[40];
    Arrays.fill(sizes, 2);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ArrayText.format(DType.BOOL, sizes, at -> 0))
        .withMessageContaining("1099511627776 elements");
  }

  @Test
  void refusesOptionsOutOfRange() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> options("8 1000 0 75"))
        .withMessageContaining("edgeItems");
  }

  private static String scalar(DType dtype, long bits) {
    return ArrayText.format(dtype, new long[0], at -> bits);
  }

  private static PrintOptions options(String text) {
    long[] values = numbers(text, 10);
    return PrintOptions.defaults()
        .precision((int) values[0])
        .threshold(values[1])
        .edgeItems((int) values[2])
        .lineWidth((int) values[3]);
  }

  private static long[] numbers(String text, int radix) {
    return Arrays.stream(text.split(" ", -1))
        .filter(word -> !word.isEmpty())
        .mapToLong(word -> Long.parseUnsignedLong(word, radix))
        .toArray();
  }
}
