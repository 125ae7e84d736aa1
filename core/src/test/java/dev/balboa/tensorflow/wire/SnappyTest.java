package dev.balboa.tensorflow.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SnappyTest {
  private static String expand(String hex) throws IOException {
    byte[] bytes = HexFormat.of().parseHex(hex.replace(" ", ""));
    return new String(Snappy.expand(bytes, 0, bytes.length), StandardCharsets.UTF_8);
  }

  @Test
  void eachKindOfElementIsExpanded() throws IOException {
    assertThat(expand("07 08786162 0102")).isEqualTo("xababab");
    assertThat(expand("07 f0016162 0a0100 0705000000")).isEqualTo("abbbbab");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "07 08786162",
        "07 08786162 0104",
        "07 08786162 0100",
        "02 08786162",
        "ffffff7f 00"
      })
  void damageIsRefused(String hex) {
    assertThatIOException().isThrownBy(() -> expand(hex));
  }
}
