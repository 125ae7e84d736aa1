package dev.balboa;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.balboa.internal.tensor.ByteStrings;
import java.util.List;

/**
 * An immutable array of strings of bytes, which only a loaded graph computes with. Text is held as
 * UTF-8.
 *
 * {@snippet :
 * serve.evaluate(Map.of("city", Strings.of("Oslo", "Lima").reshape(-1, 1))).strings("label").toList();
 * }
 */
public sealed interface Strings extends GraphValue permits ByteStrings {
  /** Returns a vector of texts. */
  static Strings of(String... texts) {
    return of(List.of(texts));
  }

  /** Returns a vector of texts. */
  static Strings of(List<String> texts) {
    return ofBytes(texts.stream().map(text -> text.getBytes(UTF_8)).toList());
  }

  /**
   * Returns a vector with copies of some bytes, such as those of images or of serialised examples.
   */
  static Strings ofBytes(List<byte[]> strings) {
    return ByteStrings.vector(
        strings.stream().map(bytes -> new String(bytes, ISO_8859_1)).toList());
  }

  /**
   * Returns the same strings under other sizes, of which one may be -1. With none, it is a scalar.
   */
  Strings reshape(long... sizes);

  /** Returns the texts, in row-major order. Bytes that are not UTF-8 become U+FFFD. */
  default List<String> toList() {
    return toBytes().stream().map(bytes -> new String(bytes, UTF_8)).toList();
  }

  /** Returns copies of the strings' bytes, in row-major order. */
  List<byte[]> toBytes();
}
