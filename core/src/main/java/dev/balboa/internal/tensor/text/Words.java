package dev.balboa.internal.tensor.text;

import java.util.List;
import java.util.regex.Pattern;

/** Keeps names and lists short, and on one line. */
public final class Words {
  private static final int MOST_ITEMS = 8;
  private static final int LONGEST_NAME = 80;

  /** A name that cannot be taken for a constant, a numbered value or punctuation. */
  private static final Pattern PLAIN =
      Pattern.compile("(?!True$|False$|nan$|inf$)[A-Za-z][\\w./]*");

  private Words() {}

  /** Returns a user's name, in quotes unless it is plain. */
  public static String name(String name) {
    return PLAIN.matcher(name).matches()
        ? oneLine(name, LONGEST_NAME)
        : '"' + oneLine(name.replace("\\", "\\\\").replace("\"", "\\\""), LONGEST_NAME) + '"';
  }

  /** Joins some items with commas, and counts those that are too many. */
  public static String list(List<?> items) {
    List<String> shown = items.stream().limit(MOST_ITEMS).map(String::valueOf).toList();
    int more = items.size() - shown.size();
    return String.join(", ", shown) + (more == 0 ? "" : ", ... " + more + " more");
  }

  /** Cuts a text after so many characters, and spells out those that cannot be seen. */
  public static String oneLine(String text, int longest) {
    StringBuilder line = new StringBuilder();
    text.codePoints()
        .limit(longest)
        .forEach(c -> {
          if (isVisible(c)) {
            line.appendCodePoint(c);
          } else {
            line.append("\\u%04x".formatted(c));
          }
        });
    return text.codePointCount(0, text.length()) > longest ? line + "..." : line.toString();
  }

  private static boolean isVisible(int c) {
    return switch (Character.getType(c)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.UNASSIGNED,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          false;
      default -> true;
    };
  }
}
