package dev.balboa.internal.tensor.index;

import dev.balboa.Balboa;
import dev.balboa.Index;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Axes;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads what NumPy users write between square brackets, in one pass.
 *
 * <pre>
 * indices = [index {"," index} [","]]
 * index   = "..." | integer | none | [bound] ":" [bound] [":" [bound]] | "?" | list
 * list    = "[" [item {"," item} [","]] "]"
 * item    = integer | "True" | "False" | list
 * bound   = integer | none
 * none    = "None" | "newaxis" | "np.newaxis"
 * </pre>
 *
 * <p>Only the syntax is checked. Whether the indices suit a tensor, and hold at most one ellipsis,
 * is for the caller, which must check typed indices in the same way.
 */
public final class IndexParser {
  private final String text;
  private final Iterator<Tensor> tensors;
  private int at;

  private IndexParser(String text, List<Tensor> tensors) {
    this.tensors = tensors.iterator();
    this.text = text;
  }

  /**
   * Returns the indices in text such as {@code "1:, ::-1"}; blank text has none. Each {@code ?}
   * stands for the next of the tensors.
   *
   * @throws IllegalArgumentException if the text is malformed, a step is 0, or a number does not
   *     fit a {@code long}
   */
  public static List<Index> parse(String text, Tensor... tensors) {
    return new IndexParser(text, List.of(tensors)).indices();
  }

  private List<Index> indices() {
    List<Index> indices = new ArrayList<>();
    while (hasMore()) {
      indices.add(index());
      if (hasMore() && !accept(',')) {
        throw expected("a comma", at);
      }
    }
    if (tensors.hasNext()) {
      throw expected("a ? for each tensor", at);
    }
    return indices;
  }

  private Index index() {
    if (accept("...")) {
      return new Ellipsis();
    }
    if (accept('?')) {
      if (!tensors.hasNext()) {
        throw expected("a tensor for the ?", at - 1);
      }
      return new Pick(tensors.next());
    }
    if (accept('[')) {
      return new Pick(listFrom(1));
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

  /** Reads what follows a list's opening bracket. */
  private Tensor listFrom(int depth) {
    List<Tensor> items = new ArrayList<>();
    while (!accept(']')) {
      int begin = at;
      items.add(item(depth));
      if (!items.getLast().shape().equals(items.getFirst().shape())) {
        throw expected("an item of the same length as the first", begin);
      }
      if (!accept(',') && !text.startsWith("]", at)) {
        throw expected("a comma or ]", at);
      }
    }
    return items.isEmpty() ? Balboa.arange(0) : Balboa.stack(items, 0);
  }

  private Tensor item(int depth) {
    if (accept('[')) {
      if (depth == Axes.MAX_RANK) {
        throw expected("lists nested at most " + Axes.MAX_RANK + " deep", at - 1);
      }
      return listFrom(depth + 1);
    } else if (accept("True") || accept("true")) {
      return Balboa.tensor(true);
    } else if (accept("False") || accept("false")) {
      return Balboa.tensor(false);
    }
    return Balboa.tensor(integer());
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
