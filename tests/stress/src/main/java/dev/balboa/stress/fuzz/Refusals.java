package dev.balboa.stress.fuzz;

/** Tells an exception that a check threw from one that bad input caused by accident. */
final class Refusals {
  private Refusals() {}

  /** These have a documented supertype, but show that a check is missing. */
  static void requireDeliberate(RuntimeException refusal) {
    if (refusal instanceof ArrayIndexOutOfBoundsException
        || refusal instanceof StringIndexOutOfBoundsException
        || refusal instanceof NumberFormatException
        || refusal.getMessage() == null) {
      throw refusal;
    }
  }

  /** Runs what may throw the exceptions that are documented for running a graph. */
  static void running(Runnable run) {
    Meter.run(() -> {
      try {
        run.run();
      } catch (IllegalArgumentException
          | IndexOutOfBoundsException
          | IllegalStateException
          | ArithmeticException refusal) {
        requireDeliberate(refusal);
      }
    });
  }
}
