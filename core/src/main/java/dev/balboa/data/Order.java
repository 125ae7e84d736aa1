package dev.balboa.data;

import static dev.balboa.Balboa.rng;

import dev.balboa.Rng;
import java.util.SplittableRandom;

/**
 * How examples are dealt into batches.
 *
 * @param size how many a full batch has
 * @param isShuffled whether each epoch has an order of its own
 * @param seed decides those orders, and each batch's generator
 * @param dropsLast whether a batch that is not full is left out
 */
record Order(int size, boolean isShuffled, long seed, boolean dropsLast) {
  static final String OP = "Batches";

  Order {
    if (size < 1) {
      throw new IllegalArgumentException(OP + ": the size must be 1 or more, not " + size + ".");
    }
  }

  Order(int size) {
    this(size, /* isShuffled= */ false, 0, /* dropsLast= */ false);
  }

  boolean isBatch(long examples) {
    return examples >= (dropsLast ? size : 1);
  }

  /** Returns the generator of an epoch's order. */
  Rng random(long epoch) {
    return random(epoch, -1);
  }

  /** Returns a batch's generator. */
  Rng random(long epoch, long batch) {
    return rng(scrambled(scrambled(scrambled(seed) + epoch) + batch));
  }

  private static long scrambled(long number) {
    return new SplittableRandom(number).nextLong();
  }
}
