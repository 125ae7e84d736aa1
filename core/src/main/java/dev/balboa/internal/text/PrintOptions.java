package dev.balboa.internal.text;

/**
 * How arrays are printed, with the meanings of NumPy's {@code set_printoptions}.
 *
 * @param precision the most digits after a float's point
 * @param threshold the most elements that an array may have and still be shown whole
 * @param edgeItems how many entries a larger array shows at each end of each axis
 * @param lineWidth the column at which rows wrap
 */
public record PrintOptions(int precision, long threshold, int edgeItems, int lineWidth) {
  /** NumPy's defaults. */
  public static final PrintOptions DEFAULT = new PrintOptions(8, 1000, 3, 75);

  /** Refuses options that are out of range. */
  public PrintOptions {
    requireAtLeast("precision", precision, 0);
    requireAtLeast("threshold", threshold, 0);
    requireAtLeast("edgeItems", edgeItems, 1);
    requireAtLeast("lineWidth", lineWidth, 1);
  }

  private static void requireAtLeast(String name, long value, long least) {
    if (value < least) {
      throw new IllegalArgumentException(
          "%s must be at least %s, but is %s.".formatted(name, least, value));
    }
  }
}
