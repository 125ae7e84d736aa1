package dev.balboa.shell.tool;

import java.io.PrintStream;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Takes jshell's feedback. It drops a value whose line ended in a semicolon, and shortens a long
 * collection or string.
 */
final class Echo extends PrintStream {
  private static final int LONGEST_VALUE = 1000;

  /**
   * What {@code feedback.jsh} writes before a value, and how the values that may be shortened
   * start. Tensors and plots shorten themselves.
   */
  private static final Pattern VALUE =
      Pattern.compile("\\S+ ==>\\R(?<collection>(?=[\\[{\"]|\\w+\\[[^\\n]*\\] \\{))?");

  private static final Pattern ENDS_IN_SEMICOLON = Pattern.compile(";\\s*(//[^\"\\n]*)?$");

  private final PrintStream target;
  private final Supplier<String> lastTyped;

  Echo(PrintStream out, Supplier<String> lastTyped) {
    super(out, /* autoFlush= */ true, out.charset());
    this.target = out;
    this.lastTyped = lastTyped;
  }

  @Override
  public void print(String text) {
    Matcher value = VALUE.matcher(text);
    if (!value.lookingAt()) {
      target.print(text);
    } else if (!ENDS_IN_SEMICOLON.matcher(lastTyped.get()).find()) {
      target.print(
          value.group("collection") == null ? text : shortened(text, value.end() + LONGEST_VALUE));
    }
  }

  /** Cuts after an element, if one ends near the limit. */
  private static String shortened(String text, int limit) {
    if (text.stripTrailing().length() <= limit) {
      return text;
    }
    int comma = text.lastIndexOf(", ", limit);
    int end =
        comma > limit - LONGEST_VALUE / 10 ? comma + 1 : text.offsetByCodePoints(limit + 1, -1);
    return "%s ... (IO.println shows it whole)%n".formatted(text.substring(0, end));
  }
}
