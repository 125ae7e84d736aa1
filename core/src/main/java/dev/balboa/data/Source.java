package dev.balboa.data;

import java.util.Optional;

/** Makes batches, for one thread at a time. */
@FunctionalInterface
interface Source<T> {
  /**
   * Returns a batch, or nothing past its epoch's end. It is quickest for the one after the last.
   */
  Optional<T> at(Place place);
}
