package dev.balboa;

/**
 * How tensors are printed, with the meanings of NumPy's {@code set_printoptions}. Options are
 * immutable: each method that takes a value returns a changed copy.
 *
 * {@snippet :
 * setPrintOptions(printOptions().precision(3).lineWidth(120));
 * }
 */
public final class PrintOptions {
  private static final PrintOptions DEFAULTS = new PrintOptions(8, 1000, 3, 75);

  private final int precision;
  private final long threshold;
  private final int edgeItems;
  private final int lineWidth;

  private PrintOptions(int precision, long threshold, int edgeItems, int lineWidth) {
    requireAtLeast("precision", precision, 0);
    requireAtLeast("threshold", threshold, 0);
    requireAtLeast("edgeItems", edgeItems, 1);
    requireAtLeast("lineWidth", lineWidth, 1);
    this.precision = precision;
    this.threshold = threshold;
    this.edgeItems = edgeItems;
    this.lineWidth = lineWidth;
  }

  /** Returns NumPy's defaults. */
  public static PrintOptions defaults() {
    return DEFAULTS;
  }

  /** Returns the most digits after a float's point. A scalar always shows all of its digits. */
  public int precision() {
    return precision;
  }

  /** Returns these options with another precision. */
  public PrintOptions precision(int digits) {
    return new PrintOptions(digits, threshold, edgeItems, lineWidth);
  }

  /** Returns the most elements that a tensor may have and still be shown whole. */
  public long threshold() {
    return threshold;
  }

  /** Returns these options with another threshold. */
  public PrintOptions threshold(long elements) {
    return new PrintOptions(precision, elements, edgeItems, lineWidth);
  }

  /** Returns how many entries a larger tensor shows at each end of each axis. */
  public int edgeItems() {
    return edgeItems;
  }

  /** Returns these options with another number of edge items. */
  public PrintOptions edgeItems(int entries) {
    return new PrintOptions(precision, threshold, entries, lineWidth);
  }

  /** Returns the column at which rows wrap. */
  public int lineWidth() {
    return lineWidth;
  }

  /** Returns these options with another line width. */
  public PrintOptions lineWidth(int columns) {
    return new PrintOptions(precision, threshold, edgeItems, columns);
  }

  @Override
  public String toString() {
    return "PrintOptions[precision=%s, threshold=%s, edgeItems=%s, lineWidth=%s]"
        .formatted(precision, threshold, edgeItems, lineWidth);
  }

  private static void requireAtLeast(String name, long value, long least) {
    if (value < least) {
      throw new IllegalArgumentException(
          "%s must be at least %s, but is %s.".formatted(name, least, value));
    }
  }
}
