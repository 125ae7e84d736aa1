package dev.balboa.kernels.sorting;

import dev.balboa.kernels.Copies;
import dev.balboa.kernels.Elementwise;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.machine.Cpu;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Scratch;
import dev.balboa.kernels.machine.Workers;
import java.util.Collections;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Sorts dense lines of signed integer keys in place, on the workers.
 *
 * @param lines how many lines there are
 * @param length the keys in each
 * @param fractionBits for keys that stand for floats, how many of their bits lie below the
 *     exponent; for others 0
 */
public record Sorts(long lines, int length, int fractionBits) {
  /** The longest line. */
  public static final int LONGEST = Integer.MAX_VALUE - 8;

  private static final double NANOS_PER_KEY = 6;

  /** Takes a key, a position, and the mask of the position's bits. */
  private static final Elementwise PACK =
      Elementwise.of(
          "pack",
          Collections.nCopies(3, Element.INT64),
          Element.INT64,
          x -> x.get(0).and(x.get(2).not()).or(x.get(1)));

  private static final Elementwise UNPACK =
      Elementwise.of(
          "unpack",
          Collections.nCopies(2, Element.INT64),
          Element.INT64,
          x -> x.get(0).and(x.get(1)));

  /** Returns whether the lines are many and short. Their keys may then be ints. */
  public boolean runAcross() {
    return Cpu.VECTOR_BITS >= 256
        && lines >= SortingNetwork.FEWEST_LINES
        && length <= SortingNetwork.LONGEST;
  }

  /**
   * Sorts keys of some size.
   *
   * @param spare room for as many keys again
   * @param ranks gives for a line the places that must get their keys, in order, or null for all
   */
  public void sort(int size, long keys, long spare, LongFunction<int @Nullable []> ranks) {
    if (length < 2) {
      return;
    } else if (runAcross()) {
      SortingNetwork.sort(size, lines, length, keys);
      return;
    }
    forEachLine((line, offset, sorter) ->
        new RadixSort(keys + offset, spare + offset, ranks.apply(line)).sort(0, length, sorter));
  }

  /**
   * Writes, for each line of long keys, the positions that sort it. Equal keys keep their order.
   *
   * <p>It sorts words that hold a key's upper bits above its position. Keys that differ only in the
   * bits which that displaces are then sorted among themselves.
   *
   * @param areWide whether keys may differ in their lower halves
   */
  public void argsort(long result, long keys, boolean areWide, long spare) {
    long positionBits = length < 2 ? 0 : -1L >>> Long.numberOfLeadingZeros(length - 1L);
    long[] sizes = {lines, length};
    Operand words = Operand.dense(result, sizes, Long.BYTES);
    try (Scratch scratch = Scratch.open()) {
      Operand mask = new Operand(scratch.allocate(Long.BYTES), new long[2]);
      Memory.setLong(mask.address(), positionBits);
      Copies.count(spare, lines == 0 ? 0 : length, 0, 1);
      PACK.run(
          sizes,
          words,
          new Operand(keys, words.strides()),
          new Operand(spare, new long[] {0, Long.BYTES}),
          mask);
      sort(Long.BYTES, result, spare, _ -> null);
      if (areWide) {
        forEachLine((_, offset, sorter) ->
            settleTies(result + offset, keys + offset, spare + offset, positionBits, sorter));
      }
      UNPACK.run(sizes, words, words, mask);
    }
  }

  /** Orders each run of equal upper bits by the lower ones. */
  private void settleTies(
      long words, long keys, long spare, long positionBits, ArraySorter sorter) {
    for (int start = nextChange(words, 1, positionBits, true) - 1; start < length - 1; ) {
      int end = nextChange(words, start + 2, positionBits, false);
      if (!withLowerBits(words, keys, start, end, positionBits)) {
        new RadixSort(words, spare, null).sort(start, end, sorter);
      }
      start = nextChange(words, end + 1, positionBits, true) - 1;
    }
  }

  /** Returns the first word from one on that ties with the one before it, or that does not. */
  private int nextChange(long words, int first, long positionBits, boolean toTie) {
    long before = first < length ? Memory.getLong(words + (first - 1L) * Long.BYTES) : 0;
    for (int i = first; i < length; i++) {
      long word = Memory.getLong(words + (long) i * Long.BYTES);
      if ((((word ^ before) & ~positionBits) == 0) == toTie) {
        return i;
      }
      before = word;
    }
    return length;
  }

  /**
   * Puts the keys' lower bits above the positions, and returns whether that leaves them in order.
   */
  private static boolean withLowerBits(
      long words, long keys, int start, int end, long positionBits) {
    boolean inOrder = true;
    long last = 0;
    for (long at = (long) start * Long.BYTES; at < (long) end * Long.BYTES; at += Long.BYTES) {
      long position = Memory.getLong(words + at) & positionBits;
      long word =
          (Memory.getLong(keys + position * Long.BYTES) & positionBits) << Integer.SIZE | position;
      Memory.setLong(words + at, word);
      inOrder &= last <= word;
      last = word;
    }
    return inOrder;
  }

  private interface LineTask {
    void run(long line, long byteOffset, ArraySorter sorter);
  }

  /** A few long lines are taken in turn, so that each can have all the workers. */
  private void forEachLine(LineTask task) {
    Workers.split(
        lines,
        lines < Workers.count() ? 0 : NANOS_PER_KEY * length,
        (start, end) -> {
          ArraySorter sorter = new ArraySorter(fractionBits);
          for (long line = start; line < end; line++) {
            task.run(line, line * length * Long.BYTES, sorter);
          }
        });
  }
}
