package dev.balboa.io;

import static dev.balboa.DType.UINT32;
import static dev.balboa.DType.UINT8;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Spec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ReadableByteChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The start of an npy file: a magic string, a version, and a Python dictionary, which is matched
 * and never evaluated.
 *
 * @param spec the array's type and shape
 * @param order its elements' byte order
 * @param fortranOrder whether the first axis varies fastest
 * @param length where the data starts
 * @param isText whether it holds strings, whose bytes or code points then lie along a further axis
 */
record NpyHeader(Spec spec, ByteOrder order, boolean fortranOrder, long length, boolean isText) {
  private static final Pattern TEXT = Pattern.compile("[<>|=]?([SU])([1-9]\\d{0,8})");
  private static final String MAGIC = "\u0093NUMPY";
  private static final int LONGEST = 1 << 20;
  private static final int ALIGNMENT = 64;

  private static final Pattern DESCR = field("descr", "(?:['\"]([^'\"]*+)['\"]|\\[)");
  private static final Pattern FORTRAN_ORDER = field("fortran_order", "(True|False)");
  private static final Pattern SHAPE = field("shape", "\\(([^()]*+)\\)");

  /** Python 2 wrote an L after a long. */
  private static final Pattern SIZE = Pattern.compile("(-?\\d++)[lL]?");

  static NpyHeader read(Source source, ReadableByteChannel in) throws IOException {
    ByteBuffer start = TensorBytes.read(source, in, MAGIC.length() + 2, "the header");
    requireMagic(source, ISO_8859_1.decode(start).toString());
    int major = Byte.toUnsignedInt(start.get(MAGIC.length()));
    int minor = Byte.toUnsignedInt(start.get(MAGIC.length() + 1));
    if (major < 1 || major > 3 || minor != 0) {
      throw source.error(
          "the header's version is %s.%s, not 1.0, 2.0 or 3.0.".formatted(major, minor));
    }
    ByteBuffer count = TensorBytes.read(source, in, major == 1 ? 2 : 4, "the header");
    long length =
        major == 1
            ? Short.toUnsignedLong(count.getShort())
            : Integer.toUnsignedLong(count.getInt());
    if (length > LONGEST) {
      throw source.error(
          "the header claims to be %s bytes long, and the limit is %s.".formatted(length, LONGEST));
    }
    ByteBuffer text = TensorBytes.read(source, in, (int) length, "the header");
    String dictionary = (major == 3 ? UTF_8 : ISO_8859_1).decode(text).toString().strip();
    return parse(source, dictionary, start.capacity() + count.capacity() + length);
  }

  /** Returns a header of version 1.0, which has room for any rank within the limit. */
  static ByteBuffer encode(Spec spec) {
    return encode((spec.dtype().byteSize() == 1 ? "|" : "<") + code(spec.dtype()), spec.shape());
  }

  /** As the other {@code encode}, for any of NumPy's type strings. */
  static ByteBuffer encode(String descr, Shape shape) {
    String sizes =
        Arrays.stream(shape.toArray())
            .mapToObj(Long::toString)
            .collect(Collectors.joining(", ", "(", shape.rank() == 1 ? ",)" : ")"));
    String text = "{'descr': '%s', 'fortran_order': False, 'shape': %s, }".formatted(descr, sizes);
    int before = MAGIC.length() + 4;
    text += " ".repeat(Math.floorMod(-(before + text.length() + 1), ALIGNMENT)) + "\n";
    return ByteBuffer.allocate(before + text.length())
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(MAGIC.getBytes(ISO_8859_1))
        .put(new byte[] {1, 0})
        .putShort((short) text.length())
        .put(text.getBytes(ISO_8859_1))
        .flip();
  }

  private static void requireMagic(Source source, String start) throws IOException {
    if (start.startsWith("PK")) {
      throw source.error("is a zip archive, not an npy file. Read an npz file with Npz.read.");
    }
    if (start.charAt(0) == 0x80) {
      throw source.error("starts like a pickle of Python objects, which is never loaded.");
    }
    if (!start.startsWith(MAGIC)) {
      throw source.error("is not an npy file: its header lacks the magic string \\x93NUMPY.");
    }
  }

  private static NpyHeader parse(Source source, String dictionary, long length) throws IOException {
    if (!dictionary.startsWith("{") || !dictionary.endsWith("}")) {
      throw source.error("the header is not a dictionary: " + Source.quote(dictionary));
    }
    String descr = find(source, dictionary, DESCR, "descr");
    ByteOrder order =
        descr.startsWith(">")
            ? ByteOrder.BIG_ENDIAN
            : descr.startsWith("<") ? ByteOrder.LITTLE_ENDIAN : ByteOrder.nativeOrder();
    Matcher text = TEXT.matcher(descr);
    boolean isText = text.matches();
    DType dtype = !isText ? dtype(source, descr) : text.group(1).equals("S") ? UINT8 : UINT32;
    List<Long> sizes = sizes(source, find(source, dictionary, SHAPE, "shape"));
    boolean fortran = find(source, dictionary, FORTRAN_ORDER, "fortran_order").equals("True");
    if (isText) {
      sizes.add(Long.parseLong(text.group(2)));
    }
    return new NpyHeader(Limits.spec(source, dtype, sizes), order, fortran, length, isText);
  }

  private static Pattern field(String key, String value) {
    return Pattern.compile("['\"]" + key + "['\"]\\s*+:\\s*+u?" + value);
  }

  private static String find(Source source, String dictionary, Pattern field, String key)
      throws IOException {
    Matcher match = field.matcher(dictionary);
    if (!match.find()) {
      throw source.error(
          "the header has no valid '%s': %s".formatted(key, Source.quote(dictionary)));
    }
    String value = match.group(1);
    if (value == null) {
      throw source.error(
          "holds a structured dtype%s, which no tensor has. Save each field as an array."
              .formatted(dictionary.contains("|O") ? " with pickled objects" : ""));
    }
    if (match.find()) {
      throw source.error("the header gives '%s' twice.".formatted(key));
    }
    return value;
  }

  private static List<Long> sizes(Source source, String tuple) throws IOException {
    List<Long> sizes = new ArrayList<>();
    String[] parts = tuple.split(",", Axes.MAX_RANK + 1);
    int rank = parts[parts.length - 1].isBlank() ? parts.length - 1 : parts.length;
    if (rank > Axes.MAX_RANK) {
      throw Limits.tooManyAxes(source);
    }
    for (int axis = 0; axis < rank; axis++) {
      Matcher size = SIZE.matcher(parts[axis].strip());
      try {
        sizes.add(Long.parseLong(size.matches() ? size.group(1) : parts[axis]));
      } catch (NumberFormatException e) {
        throw source.error(
            "the header's shape holds %s, which is not a size."
                .formatted(Source.quote(parts[axis])),
            e);
      }
    }
    return sizes;
  }

  private static DType dtype(Source source, String descr) throws IOException {
    String code = descr.replaceFirst("^[<>|=]", "");
    for (DType dtype : DType.values()) {
      if (dtype != DType.BFLOAT16 && code(dtype).equals(code.equals("?") ? "b1" : code)) {
        return dtype;
      }
    }
    String content =
        switch (code.isEmpty() ? ' ' : code.charAt(0)) {
          case 'O' -> "pickled Python objects, which are never loaded";

          case 'M', 'm' -> "datetimes or timedeltas, which are not supported";
          case 'V' -> "raw bytes, as a saved bfloat16 array does. Use safetensors for those";
          default -> "an unsupported type";
        };
    throw source.error("the header's dtype %s holds %s.".formatted(Source.quote(descr), content));
  }

  private static String code(DType dtype) {
    String kind =
        dtype == DType.BOOL
            ? "b"
            : dtype.isComplex() ? "c" : dtype.isFloating() ? "f" : dtype.isUnsigned() ? "u" : "i";
    return kind + dtype.byteSize();
  }
}
