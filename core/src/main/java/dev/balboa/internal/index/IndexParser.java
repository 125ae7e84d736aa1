package dev.balboa.internal.index;

import dev.balboa.Index;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads what NumPy users write between square brackets, in one pass.
 *
 * <pre>
 * indices = [index {"," index} [","]]
 * index   = "..." | integer | none | [bound] ":" [bound] [":" [bound]]
 * bound   = integer | none
 * none    = "None" | "newaxis" | "np.newaxis"
 * </pre>
 *
 * <p>Only the syntax is checked. Whether the indices suit a tensor, and hold at most one ellipsis,
 * is for the caller, which must check typed indices in the same way.
 */
public final class IndexParser {
  private final String text;
  private int at;

  private IndexParser(String text) {
    this.text = text;
  }

  /**
   * Returns the indices in text such as {@code "1:, ::-1"}; blank text has none.
   *
   * @throws IllegalArgumentException if the text is malformed, a step is 0, or a number does not
   *     fit a {@code long}
   */
  public static List<Index> parse(String text) {
    return new IndexParser(text).indices();
  }

  private List<Index> indices() {
    List<Index> indices = new ArrayList<>();
    while (hasMore()) {
      indices.add(index());
      if (hasMore() && !accept(',')) {
        throw expected("a comma", at);
      }
    }
    return indices;
  }

  private Index index() {
    if (accept("...")) {
      return new Ellipsis();
    }
    int begin = at;
    Long start = bound();
    boolean omitted = at == begin;
    if (accept(':')) {
      return rangeFrom(start);
    }
    if (omitted) {
      throw expected("an integer, a slice, '...' or 'None'", at);
    }
    return start == null ? new NewAxis() : new At(start);
  }

  /** Reads what follows a slice's first colon. */
  private Range rangeFrom(@Nullable Long start) {
    Long stop = bound();
    if (!accept(':')) {
      return new Range(start, stop, 1);
    }
    skipSpaces();
    int begin = at;
    Long step = bound();
    if (step != null && step == 0) {
      throw expected("a step other than 0", begin);
    }
    return new Range(start, stop, step == null ? 1 : step);
  }

  /** Reads an integer, or returns null for one that is omitted or is {@code None}. */
  private @Nullable Long bound() {
    if (!hasMore()) {
      return null;
    }
    char next = text.charAt(at);
    if (isDigit(next) || next == '-' || next == '+') {
      return integer();
    }
    if (!accept("None")
        && !accept("newaxis")
        && !accept("np.newaxis")
        && Character.isLetter(next)) {
      throw expected("an integer or 'None'", at);
    }
    return null;
  }

  private long integer() {
    int begin = at;
    boolean negative = accept('-');
    if (!negative) {
      accept('+');
    }
    if (!hasMore() || !isDigit(text.charAt(at))) {
      throw expected("a digit", at);
    }
    try {
      // Summed below zero, where a long reaches one further.
      long negated = 0;
      for (; at < text.length() && isDigit(text.charAt(at)); at++) {
        negated = Math.subtractExact(Math.multiplyExact(negated, 10), text.charAt(at) - '0');
      }
      return negative ? negated : Math.negateExact(negated);
    } catch (ArithmeticException overflow) {
      throw expected("an integer that fits a long", begin);
    }
  }

  private boolean accept(char symbol) {
    boolean found = hasMore() && text.charAt(at) == symbol;
    if (found) {
      at++;
    }
    return found;
  }

  private boolean accept(String word) {
    boolean found = hasMore() && text.startsWith(word, at);
    if (found) {
      at += word.length();
    }
    return found;
  }

  /** Moves past any spaces, and returns whether something follows them. */
  private boolean hasMore() {
    skipSpaces();
    return at < text.length();
  }

  private void skipSpaces() {
    while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
      at++;
    }
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  private IllegalArgumentException expected(String what, int position) {
    String where = position < text.length() ? "column " + (position + 1) : "the end";
    return new IllegalArgumentException(
        "cannot read the index \"%s\": expected %s at %s.".formatted(text, what, where));
  }
}
