package dev.balboa.tensorflow.text;

import static dev.balboa.DType.BOOL;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.ByteStrings;
import dev.balboa.internal.tensor.text.Words;
import java.util.function.UnaryOperator;

/**
 * A regular expression in RE2's syntax, on strings of UTF-8 bytes. A search takes time in
 * proportion to the text.
 */
final class Regex {
  /** RE2 too refuses a pattern whose program is huge, as nested counts make it. */
  private static final long LARGEST_EXPANSION = 1_000_000;

  private static final Pattern COUNT = Pattern.compile("\\)?\\{(\\d{1,4})(?:,(\\d{0,4}))?\\}");

  private final Pattern pattern;

  Regex(String source) {
    String text = ByteStrings.decode(source);
    try {
      requireSmall(text);
      this.pattern = Pattern.compile(text);
    } catch (PatternSyntaxException | StackOverflowError e) {
      throw new IllegalArgumentException(
          "the pattern \"%s\" is not valid: %s"
              .formatted(
                  Words.oneLine(text, 80), Words.oneLine(String.valueOf(e.getMessage()), 200)),
          e);
    }
  }

  /** Only counts on groups can nest, and so multiply. */
  private static void requireSmall(String text) {
    double nested = 1;
    double single = 1;
    for (Matcher count = COUNT.matcher(text); count.find(); ) {
      int times =
          Integer.parseInt(
              count.group(2) == null || count.group(2).isEmpty() ? count.group(1) : count.group(2));
      if (count.group().startsWith(")")) {
        nested *= Math.max(1, times);
      } else {
        single = Math.max(single, times);
      }
    }
    if (nested > 1 && nested * single > LARGEST_EXPANSION) {
      throw new PatternSyntaxException("its counts repeat too much");
    }
  }

  Tensor matches(ByteStrings strings) {
    return strings
        .mapToLong(element -> pattern.matches(element.getBytes(ISO_8859_1)) ? 1 : 0)
        .cast(BOOL);
  }

  /** In the rewrite, a backslash and a digit stand for a group. */
  UnaryOperator<String> replacing(String rewrite, boolean replacesAll) {
    return element -> {
      Matcher match = pattern.matcher(element.getBytes(ISO_8859_1));
      StringBuilder result = new StringBuilder();
      int copied = 0;
      int lastEnd = -1;
      for (int from = 0;
          from <= element.length() && (replacesAll || lastEnd < 0) && match.find(from); ) {
        // An empty match straight after another does not count.
        if (match.end() > lastEnd) {
          appendRewrite(result.append(element, copied, match.start()), rewrite, element, match);
          copied = match.end();
          lastEnd = copied;
        }
        from = match.end() > match.start() ? match.end() : nextCharacter(element, match.end());
      }
      return result.append(element, copied, element.length()).toString();
    };
  }

  private static int nextCharacter(String element, int at) {
    int next = at + 1;
    while (next < element.length() && (element.charAt(next) & 0xc0) == 0x80) {
      next++;
    }
    return next;
  }

  private static void appendRewrite(
      StringBuilder result, String rewrite, String element, Matcher match) {
    for (int i = 0; i < rewrite.length(); i++) {
      char next = i + 1 < rewrite.length() ? rewrite.charAt(i + 1) : ' ';
      if (rewrite.charAt(i) != '\\' || next == '\\') {
        result.append(rewrite.charAt(i));
      } else if (next < '0' || next > '0' + Math.min(9, match.groupCount())) {
        throw new IllegalArgumentException(
            "a backslash in the rewrite names no group of the pattern.");
      } else if (match.start(next - '0') >= 0) {
        result.append(element, match.start(next - '0'), match.end(next - '0'));
      }
      i += rewrite.charAt(i) == '\\' ? 1 : 0;
    }
  }
}
