package dev.balboa.shell;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How long a call takes. Times are in seconds.
 *
 * @param median the time of one call, once warm
 * @param fastest the least such time among the batches of calls that were measured
 * @param slowest the greatest
 * @param first the time of the very first call, with its class loading and compiling
 * @param calls how many calls were measured after the warm-up
 */
public record Timing(double median, double fastest, double slowest, double first, long calls) {
  private static final String[] UNITS = {"s", "ms", "us", "ns"};

  /**
   * Warms a call up for 3 seconds, and then measures it for 1, or at least three times.
   *
   * {@snippet :
   * time(() -> a.matmul(b))
   * }
   */
  public static Timing time(Supplier<? extends @Nullable Object> call) {
    return new Stopwatch(System::nanoTime, call).measure();
  }

  /** Times a call that returns nothing, as {@link #time(Supplier)} does. */
  public static Timing time(Runnable call) {
    return time(() -> {
      call.run();
      return call;
    });
  }

  @Override
  public String toString() {
    return "%s a call (%s to %s, over %s calls); the first took %s"
        .formatted(text(median), text(fastest), text(slowest), calls, text(first));
  }

  private static String text(double seconds) {
    BigDecimal value = BigDecimal.valueOf(seconds).round(new MathContext(3));
    int unit = 0;
    while (unit < UNITS.length - 1 && value.compareTo(BigDecimal.ONE) < 0) {
      value = value.movePointRight(3);
      unit++;
    }
    return value.stripTrailingZeros().toPlainString() + " " + UNITS[unit];
  }
}
