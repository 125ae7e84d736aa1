package dev.balboa.io;

import static dev.balboa.DType.UINT8;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.balboa.Shape;
import dev.balboa.internal.tensor.ByteStrings;
import dev.balboa.internal.tensor.Dense;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** NumPy's arrays of strings, which are all padded with zeros to one width. */
final class NpyStrings {
  private NpyStrings() {}

  /** Takes uint8 bytes or uint32 code points, with a string along the last axis. */
  static ByteStrings decode(Source source, Dense units, boolean isFortranOrder) throws IOException {
    Shape shape = units.shape().slice(0, units.rank() - 1);
    int width = (int) units.size(-1);
    List<String> elements = new ArrayList<>();
    for (long start = 0; start < units.shape().numElements(); start += width) {
      StringBuilder element = new StringBuilder();
      int length = width;
      while (length > 0 && units.bitsAt(start + length - 1) == 0) {
        length--;
      }
      for (int i = 0; i < length; i++) {
        if (units.bitsAt(start + i) > Character.MAX_CODE_POINT) {
          throw source.error(
              "string %s holds a number that is no character.".formatted(elements.size()));
        }
        element.appendCodePoint((int) units.bitsAt(start + i));
      }
      elements.add(
          units.dtype() == UINT8 ? element.toString() : ByteStrings.encode(element.toString()));
    }
    ByteStrings strings = new ByteStrings(shape, elements);
    return isFortranOrder
        ? strings.rearranged(x -> x.reshape(x.transpose().shape()).transpose())
        : strings;
  }

  static void write(WritableByteChannel out, ByteStrings strings) throws IOException {
    if (strings.elements().stream().anyMatch(element -> element.endsWith("\0"))) {
      throw new IllegalArgumentException(
          "Npy.write: a string ends in a zero byte, which NumPy takes for padding.");
    }
    int width = strings.elements().stream().mapToInt(String::length).reduce(1, Math::max);
    TensorBytes.write(out, NpyHeader.encode("|S" + width, strings.shape()));
    OutputStream bytes = new BufferedOutputStream(Channels.newOutputStream(out));
    for (String element : strings.elements()) {
      bytes.write(Arrays.copyOf(element.getBytes(ISO_8859_1), width));
    }
    bytes.flush();
  }
}
