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

  /** What {@link #argsort} takes for a whole sort. */
  public static final int ALL_RANKS = -1;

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
   * @param rank the one place that must get its position, with those of lesser keys before it; or
   *     {@link #ALL_RANKS}
   */
  public void argsort(long result, long keys, boolean areWide, long spare, int rank) {
    long positionBits = length < 2 ? 0 : -1L >>> Long.numberOfLeadingZeros(length - 1L);
    long[] sizes = {lines, length};
    Operand words = Operand.dense(result, sizes, Long.BYTES);
    try (Scratch scratch = Scratch.open()) {
      Operand mask = new Operand(scratch.allocate(Long.BYTES), new long[2]);
      Memory.setLong(mask.address(), positionBits);
      Copies.count(Long.BYTES, spare, lines == 0 ? 0 : length, 0, 1);
      PACK.run(
          sizes,
          words,
          new Operand(keys, words.strides()),
          new Operand(spare, new long[] {0, Long.BYTES}),
          mask);
      sort(Long.BYTES, result, spare, _ -> rank == ALL_RANKS ? null : new int[] {rank});
      if (areWide) {
        forEachLine((_, offset, sorter) ->
            new Ties(result + offset, keys + offset, spare + offset, length, positionBits)
                .settle(rank, sorter));
      }
      UNPACK.run(sizes, words, words, mask);
    }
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
          try (ArraySorter sorter = ArraySorter.open(fractionBits)) {
            for (long line = start; line < end; line++) {
              task.run(line, line * length * Long.BYTES, sorter);
            }
          }
        });
  }
}
