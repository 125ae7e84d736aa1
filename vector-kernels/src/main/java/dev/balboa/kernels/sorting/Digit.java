package dev.balboa.kernels.sorting;

/**
 * The bits of a key's distance from the least one that a pass of a radix sort looks at.
 *
 * @param least that key
 * @param most the greatest key
 * @param shift how many bits lie below them
 * @param values how many values they can take
 */
record Digit(long least, long most, int shift, int values) {
  /** Returns the highest so many bits in which keys between two can differ. */
  static Digit of(long least, long most, int bits) {
    int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(most - least) - bits);
    return new Digit(least, most, shift, (int) ((most - least) >>> shift) + 1);
  }

  int in(long key) {
    return (int) ((key - least) >>> shift);
  }
}
