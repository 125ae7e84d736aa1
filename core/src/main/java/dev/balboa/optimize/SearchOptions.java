package dev.balboa.optimize;

/**
 * When a search in {@link Optimize} stops. Each method returns a changed copy.
 *
 * {@snippet :
 * Optimize.minimize(f, start, SearchOptions.defaults().tolerance(1e-10).maxIterations(500));
 * }
 */
public final class SearchOptions {
  private static final SearchOptions DEFAULTS = new SearchOptions(0, 0);

  private final double tolerance;
  private final long maxIterations;

  private SearchOptions(double tolerance, long maxIterations) {
    this.tolerance = tolerance;
    this.maxIterations = maxIterations;
  }

  /** Returns the options that leave both to the method. */
  public static SearchOptions defaults() {
    return DEFAULTS;
  }

  /** Sets the tolerance, whose meaning each method gives. */
  public SearchOptions tolerance(double value) {
    if (!(value > 0 && value < 1)) {
      throw new IllegalArgumentException("tolerance must lie between 0 and 1, not " + value + ".");
    }
    return new SearchOptions(value, maxIterations);
  }

  /** Sets after how many iterations to give up. */
  public SearchOptions maxIterations(long most) {
    if (most < 1) {
      throw new IllegalArgumentException("maxIterations must be 1 or more, not " + most + ".");
    }
    return new SearchOptions(tolerance, most);
  }

  double toleranceOr(double usual) {
    return tolerance > 0 ? tolerance : usual;
  }

  long limitOr(long usual) {
    return maxIterations > 0 ? maxIterations : usual;
  }

  @Override
  public String toString() {
    return "SearchOptions[tolerance=%s, maxIterations=%s]"
        .formatted(
            tolerance > 0 ? tolerance : "usual", maxIterations > 0 ? maxIterations : "usual");
  }
}
