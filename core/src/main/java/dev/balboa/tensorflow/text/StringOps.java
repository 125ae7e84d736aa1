package dev.balboa.tensorflow.text;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.broadcastArrays;
import static dev.balboa.DType.INT32;
import static dev.balboa.tensorflow.text.TextOperation.each;
import static dev.balboa.tensorflow.text.TextOperation.single;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.indexing.InRange;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.ByteStrings;
import dev.balboa.internal.tensor.Size;
import dev.balboa.tensorflow.nodes.NodeView;
import java.util.List;
import java.util.Locale;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Case, lengths, parts, joins, hashes and regular expressions. */
final class StringOps {
  private StringOps() {}

  static @Nullable TextLoader find(String op) {
    return switch (op) {
      case "StringLower" -> node -> recase(node, text -> text.toLowerCase(Locale.ROOT));
      case "StringUpper" -> node -> recase(node, text -> text.toUpperCase(Locale.ROOT));
      case "StringStrip" -> _ -> each(StringOps::stripped);
      case "StringLength" ->
          node -> {
            boolean isUtf8 = countsCharacters(node);
            return single(in ->
                in.strings(0)
                    .mapToLong(element -> starts(element, isUtf8).length - 1L)
                    .cast(INT32));
          };
      case "Substr" -> node -> substr(countsCharacters(node));
      case "StringJoin" -> node -> join(bytes(node, "separator"));
      case "ReduceJoin" ->
          node -> reduceJoin(bytes(node, "separator"), node.bool("keep_dims", false));
      case "UnsortedSegmentJoin" -> node -> segmentJoin(bytes(node, "separator"));
      case "StringToHashBucketFast" -> node -> buckets(node, FarmHash::fingerprint);
      case "StringToHashBucket" -> node -> buckets(node, Hashes::murmur);
      case "StringToHashBucketStrong" -> node -> buckets(node, Hashes.sip(node.integers("key")));
      case "StaticRegexReplace" ->
          node ->
              each(
                  new Regex(bytes(node, "pattern"))
                      .replacing(bytes(node, "rewrite"), node.bool("replace_global", true)));
      case "RegexReplace" ->
          node ->
              single(in ->
                  in.strings(0)
                      .map(
                          new Regex(in.string(1))
                              .replacing(in.string(2), node.bool("replace_global", true))));
      case "StaticRegexFullMatch" ->
          node -> {
            Regex regex = new Regex(bytes(node, "pattern"));
            return single(in -> regex.matches(in.strings(0)));
          };
      case "RegexFullMatch" -> _ -> single(in -> new Regex(in.string(1)).matches(in.strings(0)));
      default -> null;
    };
  }

  /** Returns a string attribute, with a char for each byte. It is empty by default. */
  static String bytes(NodeView node, String attribute) {
    return node.string(attribute, "").isEmpty()
        ? ""
        : node.def().getAttrOrThrow(attribute).getS().toString(ISO_8859_1);
  }

  static boolean isSpace(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
  }

  static String stripped(String element) {
    int start = 0;
    int end = element.length();
    while (start < end && isSpace(element.charAt(start))) {
      start++;
    }
    while (start < end && isSpace(element.charAt(end - 1))) {
      end--;
    }
    return element.substring(start, end);
  }

  /** Without an encoding, only ASCII letters change. */
  private static TextOperation recase(NodeView node, UnaryOperator<String> change) {
    if (!node.string("encoding", "").isEmpty()) {
      var _ = node.choice("encoding", "", "utf-8");
      return each(element -> ByteStrings.encode(change.apply(ByteStrings.decode(element))));
    }
    String ascii = change.apply(new String(IntStream.range(0, 0x80).toArray(), 0, 0x80));
    return each(element -> {
      char[] chars = element.toCharArray();
      for (int i = 0; i < chars.length; i++) {
        chars[i] = chars[i] < 0x80 ? ascii.charAt(chars[i]) : chars[i];
      }
      return new String(chars);
    });
  }

  private static boolean countsCharacters(NodeView node) {
    return node.choice("unit", "BYTE", "BYTE", "UTF8_CHAR").equals("UTF8_CHAR");
  }

  /** Returns where each byte or character starts, and then the length. */
  static int[] starts(String element, boolean isUtf8) {
    return IntStream.rangeClosed(0, element.length())
        .filter(i -> i == element.length() || !isUtf8 || (element.charAt(i) & 0xc0) != 0x80)
        .toArray();
  }

  private static TextOperation substr(boolean isUtf8) {
    return single(in -> {
      Shape shape = Axes.broadcast("Substr", in.strings(0).mapToLong(_ -> 0), in.tensor(1));
      List<String> elements = in.strings(0).rearranged(x -> x.broadcastTo(shape)).elements();
      long[] positions = in.tensor(1).broadcastTo(shape).toLongArray();
      long[] lengths = in.tensor(2).broadcastTo(shape).toLongArray();
      return new ByteStrings(
          shape,
          IntStream.range(0, positions.length)
              .mapToObj(i -> part(elements.get(i), positions[i], lengths[i], isUtf8))
              .toList());
    });
  }

  private static String part(String element, long position, long length, boolean isUtf8) {
    int[] starts = starts(element, isUtf8);
    int count = starts.length - 1;
    if (position < -count || position > count) {
      throw new IndexOutOfBoundsException(
          "the position %s lies outside a string of %s.".formatted(position, count));
    }
    int first = (int) (position < 0 ? position + count : position);
    return element.substring(
        starts[first], starts[length < 0 || length > count - first ? count : first + (int) length]);
  }

  static TextOperation join(String separator) {
    return single(in -> {
      List<ByteStrings> parts = IntStream.range(0, in.count()).mapToObj(in::strings).toList();
      Shape shape =
          broadcastArrays(parts.stream().map(part -> part.mapToLong(_ -> 0)).toArray(Tensor[]::new))
              .getFirst()
              .shape();
      List<ByteStrings> spread =
          parts.stream().map(part -> part.rearranged(x -> x.broadcastTo(shape))).toList();
      return new ByteStrings(
          shape,
          IntStream.range(0, (int) shape.numElements())
              .mapToObj(i ->
                  spread.stream()
                      .map(part -> part.elements().get(i))
                      .collect(Collectors.joining(separator)))
              .toList());
    });
  }

  /** The first of the axes is joined first. */
  private static TextOperation reduceJoin(String separator, boolean keepsAxes) {
    return single(in -> {
      ByteStrings all = in.strings(0);
      Tensor like = all.mapToLong(_ -> 0);
      List<Integer> joined =
          in.tensor(1)
              .longs()
              .mapToObj(axis -> Axes.resolve("ReduceJoin", like, Math.toIntExact(axis)))
              .toList()
              .reversed();
      int[] order =
          Stream.concat(
                  IntStream.range(0, like.rank()).boxed().filter(axis -> !joined.contains(axis)),
                  joined.stream())
              .mapToInt(axis -> axis)
              .toArray();
      List<String> runs = all.rearranged(x -> x.permuteDims(order)).elements();
      Shape shape =
          Shape.of(
              IntStream.range(0, like.rank())
                  .filter(axis -> keepsAxes || !joined.contains(axis))
                  .mapToLong(axis -> joined.contains(axis) ? 1 : like.size(axis))
                  .toArray());
      int count = Math.toIntExact(shape.numElements());
      return new ByteStrings(
          shape,
          IntStream.range(0, count)
              .mapToObj(i ->
                  String.join(
                      separator,
                      runs.subList(i * (runs.size() / count), (i + 1) * (runs.size() / count))))
              .toList());
    });
  }

  private static TextOperation segmentJoin(String separator) {
    return single(in -> {
      ByteStrings all = in.strings(0);
      Tensor ids = in.tensor(1);
      Shape rest = all.shape().slice(ids.rank(), all.shape().rank());
      Tensor places =
          arange(in.number(2) * rest.numElements())
              .reshape(Shape.vector(in.number(2)).concatenateWith(rest));
      long[] targets =
          places
              .take(new InRange("UnsortedSegmentJoin", "id").apply(ids, Size.of(places, 0)), 0)
              .reshape(all.shape())
              .toLongArray();
      List<StringBuilder> joined =
          Stream.generate(StringBuilder::new).limit(places.shape().numElements()).toList();
      for (int i = 0; i < targets.length; i++) {
        StringBuilder segment = joined.get((int) targets[i]);
        segment.append(segment.isEmpty() ? "" : separator).append(all.elements().get(i));
      }
      return new ByteStrings(places.shape(), joined.stream().map(StringBuilder::toString).toList());
    });
  }

  private static TextOperation buckets(NodeView node, ToLongFunction<String> hash) {
    long count = node.integer("num_buckets");
    if (count < 1) {
      throw node.unsupported("num_buckets");
    }
    return single(in ->
        in.strings(0)
            .mapToLong(element -> Long.remainderUnsigned(hash.applyAsLong(element), count)));
  }
}
