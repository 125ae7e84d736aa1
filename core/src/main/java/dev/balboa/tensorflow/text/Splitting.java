package dev.balboa.tensorflow.text;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.INT64;
import static dev.balboa.tensorflow.text.TextOperation.each;
import static dev.balboa.tensorflow.text.TextOperation.single;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.ByteStrings;
import dev.balboa.tensorflow.nodes.NodeView;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Cuts strings into words, n-grams and characters. */
final class Splitting {
  private static final int REPLACEMENT = 0xfffd;

  private Splitting() {}

  static @Nullable TextLoader find(String op) {
    return switch (op) {
      case "StringSplit" ->
          node -> {
            boolean skipsEmpty = node.bool("skip_empty", true);
            return split((element, delimiters) -> atAnyOf(element, delimiters, skipsEmpty));
          };
      case "StringSplitV2" ->
          node -> {
            long most =
                node.integer("maxsplit", -1) > 0 ? node.integer("maxsplit") : Long.MAX_VALUE;
            return split((element, separator) ->
                separator.isEmpty() ? words(element, most) : at(element, separator, most));
          };
      case "StringNGrams" -> NGrams::new;
      case "UnicodeDecode", "UnicodeDecodeWithOffsets" -> Splitting::decode;
      case "UnicodeEncode" -> Splitting::encode;
      default -> null;
    };
  }

  private static TextOperation split(BiFunction<String, String, List<String>> cut) {
    return in -> {
      in.strings(0).shape().assertHasRank(1);
      String separator = in.string(1);
      Rows<String> rows =
          new Rows<>(
              in.strings(0).elements().stream()
                  .map(element -> cut.apply(element, separator))
                  .toList());
      return rows.asSparse(ByteStrings.vector(rows.values()));
    };
  }

  private static List<String> atAnyOf(String element, String delimiters, boolean skipsEmpty) {
    if (element.isEmpty() || delimiters.isEmpty()) {
      return element.chars().mapToObj(Character::toString).toList();
    }
    List<String> parts = new ArrayList<>();
    for (int start = 0, end = 0; end <= element.length(); end++) {
      if (end == element.length() || delimiters.indexOf(element.charAt(end)) >= 0) {
        if (end > start || !skipsEmpty) {
          parts.add(element.substring(start, end));
        }
        start = end + 1;
      }
    }
    return parts;
  }

  /** After the last cut that is allowed comes the rest, even if that is empty. */
  private static List<String> words(String element, long mostCuts) {
    List<String> words = new ArrayList<>();
    int start = skip(element, 0, /* spaces= */ true);
    while (start < element.length() && words.size() < mostCuts) {
      int end = skip(element, start, /* spaces= */ false);
      words.add(element.substring(start, end));
      start = skip(element, end, /* spaces= */ true);
    }
    if (words.size() == mostCuts) {
      words.add(element.substring(start));
    }
    return words;
  }

  private static int skip(String element, int start, boolean spaces) {
    int end = start;
    while (end < element.length() && StringOps.isSpace(element.charAt(end)) == spaces) {
      end++;
    }
    return end;
  }

  private static List<String> at(String element, String separator, long mostCuts) {
    List<String> parts = new ArrayList<>();
    int start = 0;
    for (int end;
        parts.size() < mostCuts && (end = element.indexOf(separator, start)) >= 0;
        start = end + separator.length()) {
      parts.add(element.substring(start, end));
    }
    parts.add(element.substring(start));
    return parts;
  }

  /** A character, and the byte at which it starts. */
  private record Decoded(int codePoint, long offset) {}

  private static TextOperation decode(NodeView node) {
    if (!node.string("input_encoding").matches("(?i)utf-?8")) {
      throw node.unsupported("input_encoding");
    }
    DType splitType = node.type("Tsplits", INT64);
    IntFunction<IntStream> repair = repair(node);
    int leastPlain = node.bool("replace_control_characters", false) ? ' ' : 0;
    return in -> {
      Rows<Decoded> rows =
          new Rows<>(
              in.strings(0).elements().stream()
                  .map(element -> characters(element, leastPlain, repair))
                  .toList());
      List<Tensor> outputs =
          List.of(
              rows.splits(splitType),
              tensor(rows.values().stream().mapToInt(Decoded::codePoint).toArray()),
              tensor(rows.values().stream().mapToLong(Decoded::offset).toArray()));
      return outputs.subList(0, node.op().endsWith("Offsets") ? 3 : 2);
    };
  }

  private static List<Decoded> characters(
      String element, int leastPlain, IntFunction<IntStream> repair) {
    List<Decoded> characters = new ArrayList<>();
    ByteBuffer bytes = ByteBuffer.wrap(element.getBytes(ISO_8859_1));
    CharBuffer text = CharBuffer.allocate(element.length());
    CharsetDecoder decoder = UTF_8.newDecoder();
    while (bytes.hasRemaining()) {
      int offset = bytes.position();
      CoderResult end = decoder.reset().decode(bytes, text.clear(), /* endOfInput= */ true);
      for (int codePoint : text.flip().codePoints().toArray()) {
        long start = offset;
        (codePoint < leastPlain ? repair.apply(offset) : IntStream.of(codePoint))
            .forEach(each -> characters.add(new Decoded(each, start)));
        offset += Character.toString(codePoint).getBytes(UTF_8).length;
      }
      if (end.isError()) {
        repair.apply(offset).forEach(each -> characters.add(new Decoded(each, bytes.position())));
        bytes.position(offset + end.length());
      }
    }
    return characters;
  }

  /** Returns what stands for a character that is not valid, given its position. */
  private static IntFunction<IntStream> repair(NodeView node) {
    int replacement = Math.toIntExact(node.integer("replacement_char", REPLACEMENT));
    return switch (node.choice("errors", "replace", "replace", "ignore", "strict")) {
      case "replace" -> _ -> IntStream.of(replacement);
      case "ignore" -> _ -> IntStream.empty();
      default ->
          position -> {
            throw new IllegalArgumentException(
                "a string has no valid character at " + position + ".");
          };
    };
  }

  private static TextOperation encode(NodeView node) {
    var _ = node.choice("output_encoding", "", "UTF-8");
    IntFunction<IntStream> repair = repair(node);
    return single(in ->
        ByteStrings.vector(
            Rows.ragged(in.tensor(0).longs().boxed().toList(), in.tensor(1)).rows().stream()
                .map(row -> {
                  int[] codePoints =
                      IntStream.range(0, row.size())
                          .flatMap(i ->
                              isCharacter(row.get(i).intValue())
                                  ? IntStream.of(row.get(i).intValue())
                                  : repair.apply(i))
                          .toArray();
                  return ByteStrings.encode(new String(codePoints, 0, codePoints.length));
                })
                .toList()));
  }

  /** Surrogates are none, nor are the code points that Unicode keeps for programs' own use. */
  private static boolean isCharacter(int code) {
    return Character.isValidCodePoint(code)
        && (code < 0xd800 || code > 0xdfff)
        && (code < 0xfdd0 || code > 0xfdef)
        && (code & 0xfffe) != 0xfffe;
  }
}
