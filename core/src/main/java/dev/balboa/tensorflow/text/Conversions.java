package dev.balboa.tensorflow.text;

import static dev.balboa.DType.FLOAT32;
import static dev.balboa.tensorflow.text.TextOperation.each;
import static dev.balboa.tensorflow.text.TextOperation.single;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.ByteStrings;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.RawBytes;
import dev.balboa.internal.tensor.text.Words;
import dev.balboa.relocated.proto.DataType;
import dev.balboa.tensorflow.nodes.NodeView;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Numbers to strings and back, base64, and lines of CSV. */
final class Conversions {
  private Conversions() {}

  static @Nullable TextLoader find(String op) {
    return switch (op) {
      case "AsString" ->
          node ->
              node.dataType("T") == DataType.DT_STRING
                  ? each(element -> element)
                  : new NumberFormat(node);
      case "StringToNumber" ->
          node -> {
            DType type = node.type("out_type", FLOAT32);
            return single(in -> numbers(in.strings(0), type));
          };
      case "StringFormat" -> Conversions::format;
      case "DecodeRaw" ->
          node ->
              raw(
                  node.type("out_type"),
                  node.bool("little_endian", true)
                      ? ByteOrder.LITTLE_ENDIAN
                      : ByteOrder.BIG_ENDIAN);
      case "EncodeBase64" ->
          node -> {
            Base64.Encoder encoder =
                node.bool("pad", false)
                    ? Base64.getUrlEncoder()
                    : Base64.getUrlEncoder().withoutPadding();
            return each(element -> encoder.encodeToString(element.getBytes(ISO_8859_1)));
          };
      case "DecodeBase64" ->
          _ -> each(element -> new String(Base64.getUrlDecoder().decode(element), ISO_8859_1));
      case "DecodeCSV" -> CsvLines::new;
      default -> null;
    };
  }

  static Tensor numbers(ByteStrings strings, DType type) {
    return Dense.ofBits(type, strings.shape(), i -> bits(strings.elements().get((int) i), type));
  }

  private static long bits(String element, DType type) {
    String text = StringOps.stripped(element);
    try {
      return switch (type) {
        case INT32 -> Integer.parseInt(text);
        case INT64 -> Long.parseLong(text);
        case UINT32 -> Integer.parseUnsignedInt(text);
        case UINT64 -> Long.parseUnsignedLong(text);
        case FLOAT32 -> Float.floatToRawIntBits(Float.parseFloat(inJavasSpelling(text)));
        case FLOAT64 -> Double.doubleToRawLongBits(Double.parseDouble(inJavasSpelling(text)));
        default -> throw new IllegalArgumentException("strings cannot be read as " + type + ".");
      };
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          "\"%s\" is no %s.".formatted(Words.oneLine(ByteStrings.decode(element), 80), type), e);
    }
  }

  /** Java would also take a last {@code f} or {@code d}. */
  private static String inJavasSpelling(String text) {
    String lower = text.toLowerCase(Locale.ROOT).replace("infinity", "inf");
    return lower.endsWith("inf") || lower.endsWith("nan")
        ? lower.replace("inf", "Infinity").replace("nan", "NaN")
        : lower.endsWith("f") || lower.endsWith("d") ? "" : text;
  }

  private static TextOperation raw(DType type, ByteOrder order) {
    return single(in -> {
      ByteStrings strings = in.strings(0);
      int length = strings.elements().isEmpty() ? 0 : strings.elements().getFirst().length();
      if (length % type.byteSize() != 0
          || strings.elements().stream().anyMatch(element -> element.length() != length)) {
        throw new IllegalArgumentException(
            "the strings must all have one length, of a whole number of %s.".formatted(type));
      }
      MemorySegment bytes =
          MemorySegment.ofArray(String.join("", strings.elements()).getBytes(ISO_8859_1));
      return RawBytes.toTensor(
          bytes,
          order,
          type,
          strings.shape().concatenateWith(Shape.vector(length / type.byteSize())).toArray());
    });
  }

  /** Graphs use it for the messages of assertions. */
  private static TextOperation format(NodeView node) {
    String template = node.has("template") ? StringOps.bytes(node, "template") : "%s";
    String[] parts = template.split(Pattern.quote(node.string("placeholder", "%s")), -1);
    List<DataType> types = node.list("T").getTypeList();
    long edge = node.integer("summarize", 3);
    if (parts.length != types.size() + 1) {
      throw node.unsupported("template");
    }
    return single(in -> {
      StringBuilder text = new StringBuilder(parts[0]);
      for (int i = 1; i < parts.length; i++) {
        text.append(listed(NumberFormat.shortest(in.value(i - 1, types.get(i - 1))), edge, 1))
            .append(parts[i]);
      }
      return new ByteStrings(Shape.scalar(), List.of(text.toString()));
    });
  }

  private static String listed(ByteStrings strings, long edge, int depth) {
    int rank = strings.shape().rank();
    if (rank == 0) {
      return strings.single();
    }
    long size = strings.shape().size(0);
    return LongStream.range(0, size)
        .filter(i -> edge < 0 || i <= edge || i >= size - edge)
        .mapToObj(i ->
            i == edge && size > 2 * edge
                ? "..."
                : listed(strings.rearranged(x -> x.get(i)), edge, depth + 1))
        .collect(
            Collectors.joining(
                rank == 1 ? " " : "\n".repeat(rank - 1) + " ".repeat(depth), "[", "]"));
  }
}
