package dev.balboa.plot;

/** What lies between a plot's axes. */
sealed interface Content permits Chart, Picture {
  /** Returns how many points or elements cannot be shown. */
  long leftOut();

  /** Returns the line that owns up to what is left out, or nothing. */
  default String note() {
    long count = leftOut();
    return count == 0 ? "" : count + " left out: not finite, or off the scale";
  }
}
