package dev.balboa.kernels.sorting;

import dev.balboa.kernels.machine.Memory;
import org.jspecify.annotations.Nullable;

/**
 * A line of words, each of which has a key's upper bits above its position. Those with the same
 * upper bits are still to be ordered by the lower ones.
 *
 * @param words the address of the words
 * @param keys that of the whole keys, by position
 * @param spare room for as many again
 * @param length how many there are
 * @param positionBits the mask of a word's position
 */
record Ties(long words, long keys, long spare, int length, long positionBits) {
  /** Orders the ties of a line that is sorted, or that is partitioned at a rank. */
  void settle(int rank, ArraySorter sorter) {
    if (rank != Sorts.ALL_RANKS) {
      order(gather(rank, -1), gather(rank, 1) + 1, new int[] {rank}, sorter);
      return;
    }
    for (int start = nextChange(1, true) - 1; start < length - 1; ) {
      int end = nextChange(start + 2, false);
      order(start, end, null, sorter);
      start = nextChange(end + 1, true) - 1;
    }
  }

  /**
   * Moves the words on one side of a rank that tie with it next to it, and returns the furthest.
   */
  private int gather(int rank, int step) {
    long pivot = word(rank);
    int furthest = rank;
    for (int i = rank + step; i >= 0 && i < length; i += step) {
      long word = word(i);
      if (tie(word, pivot)) {
        furthest += step;
        setWord(i, word(furthest));
        setWord(furthest, word);
      }
    }
    return furthest;
  }

  /** Returns the first word from one on that ties with the one before it, or that does not. */
  private int nextChange(int first, boolean toTie) {
    long before = first < length ? word(first - 1) : 0;
    for (int i = first; i < length; i++) {
      long word = word(i);
      if (tie(word, before) == toTie) {
        return i;
      }
      before = word;
    }
    return length;
  }

  /** Puts the keys' lower bits above the positions of a run, and sorts it unless it is in order. */
  private void order(int start, int end, int @Nullable [] ranks, ArraySorter sorter) {
    boolean inOrder = true;
    long last = 0;
    for (int i = start; i < end; i++) {
      long position = word(i) & positionBits;
      long word =
          (Memory.getLong(keys + position * Long.BYTES) & positionBits) << Integer.SIZE | position;
      setWord(i, word);
      inOrder &= last <= word;
      last = word;
    }
    if (!inOrder) {
      new RadixSort(words, spare, ranks).sort(start, end, sorter);
    }
  }

  private boolean tie(long one, long other) {
    return ((one ^ other) & ~positionBits) == 0;
  }

  private long word(int index) {
    return Memory.getLong(words + (long) index * Long.BYTES);
  }

  private void setWord(int index, long word) {
    Memory.setLong(words + (long) index * Long.BYTES, word);
  }
}
