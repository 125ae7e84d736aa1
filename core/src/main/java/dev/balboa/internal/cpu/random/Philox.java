package dev.balboa.internal.cpu.random;

import dev.balboa.kernels.Copies;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.TileKernel;
import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Lane;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Scratch;
import dev.balboa.kernels.machine.SlowLoops;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** The Philox 4x32-10 generator of Salmon, Moraes, Dror and Shaw (2011). */
public final class Philox {
  /** The bytes that one counter gives. */
  public static final int BLOCK_BYTES = 16;

  private static final long MULTIPLIER_0 = 0xD2511F53L;
  private static final long MULTIPLIER_1 = 0xCD9E8D57L;
  private static final int KEY_STEP_0 = 0x9E3779B9;
  private static final int KEY_STEP_1 = 0xBB67AE85;
  private static final int ROUNDS = 10;

  /** So many blocks are made one by one in less time than the kernels take to start. */
  private static final int FEW = 16;

  /**
   * A JVM makes its first so many blocks one by one too. That small method is compiled at once,
   * where the kernels would take a short program longer than all its draws.
   */
  private static final long EARLY_BLOCKS = 1 << 22;

  private static final AtomicLong BLOCKS_MADE = new AtomicLong();

  /** The most blocks that {@link #generateMany} makes at once. They stay in the level 1 cache. */
  static final int CHUNK = 512;

  /** In a class of their own, which a draw of a few blocks does not load. */
  private static final class Vectors {
    static final Matrix NUMBERS = new Matrix(Memory.permanent(CHUNK * Long.BYTES), 0, Long.BYTES);
    static final TileKernel COUNTERS =
        TileKernel.of(
            "counters",
            Codelet.of(Collections.nCopies(3, Element.UINT64), Element.UINT32, Philox::counters));

    /** All ten rounds would be a loop too long for C2. */
    static final TileKernel HALF =
        TileKernel.of(
            "philox",
            Codelet.of(
                Collections.nCopies(6, Element.UINT32),
                Element.UINT32,
                x -> rounds(ROUNDS / 2, x)));

    static {
      Copies.count(Long.BYTES, NUMBERS.address(), CHUNK, 0, 1);
    }
  }

  private Philox() {}

  /** Writes the four words of the counter whose halves are {@code block} and {@code draw}. */
  public static void generate(long key, long draw, long block, long address) {
    generate(key, draw, block, address, Integer.BYTES);
  }

  private static void generate(long key, long draw, long block, long address, long stride) {
    int c0 = (int) block;
    int c1 = (int) (block >>> 32);
    int c2 = (int) draw;
    int c3 = (int) (draw >>> 32);
    int k0 = (int) key;
    int k1 = (int) (key >>> 32);
    for (int round = 0; round < ROUNDS; round++) {
      long first = MULTIPLIER_0 * Integer.toUnsignedLong(c0);
      long second = MULTIPLIER_1 * Integer.toUnsignedLong(c2);
      c0 = (int) (second >>> 32) ^ c1 ^ k0;
      c1 = (int) second;
      c2 = (int) (first >>> 32) ^ c3 ^ k1;
      c3 = (int) first;
      k0 += KEY_STEP_0;
      k1 += KEY_STEP_1;
    }
    Memory.setInt(address, c0);
    Memory.setInt(address + stride, c1);
    Memory.setInt(address + 2 * stride, c2);
    Memory.setInt(address + 3 * stride, c3);
  }

  /** Writes so many blocks from one on, a block to each column of four rows of words. */
  static void generateMany(long key, long draw, long block, int count, Matrix words) {
    if (count <= FEW || isEarly(count)) {
      for (int i = 0; i < count; i++) {
        long low = block + i;
        generate(
            key,
            Long.compareUnsigned(low, block) < 0 ? draw + 1 : draw,
            low,
            words.from(0, i).address(),
            words.rowStride());
      }
      return;
    }
    try (Scratch scratch = Scratch.open()) {
      Matrix first = repeated(scratch, Long.BYTES, block);
      Matrix upper = repeated(scratch, Long.BYTES, draw);
      Matrix[] c = {words, words.from(1, 0), words.from(2, 0), words.from(3, 0)};
      Vectors.COUNTERS.run(1, count, c[0], c[1], c[2], c[3], Vectors.NUMBERS, first, upper);
      for (int round = 0; round < ROUNDS; round += ROUNDS / 2) {
        Matrix k0 = repeated(scratch, Integer.BYTES, key + (long) round * KEY_STEP_0);
        Matrix k1 = repeated(scratch, Integer.BYTES, (key >>> 32) + (long) round * KEY_STEP_1);
        Vectors.HALF.run(1, count, c[0], c[1], c[2], c[3], c[0], c[1], c[2], c[3], k0, k1);
      }
    }
  }

  private static boolean isEarly(int count) {
    return SlowLoops.ARE_AVOIDED
        && BLOCKS_MADE.get() < EARLY_BLOCKS
        && BLOCKS_MADE.getAndAdd(count) < EARLY_BLOCKS;
  }

  private static Matrix repeated(Scratch scratch, int size, long bits) {
    long address = scratch.allocate(size);
    Memory.setBits(address, size, bits);
    return new Matrix(address, 0, 0);
  }

  /** Takes a block's number, the first block and the draw to the four words of their sum. */
  private static List<Expr> counters(List<Expr> x) {
    Expr low = x.get(0).add(x.get(1));
    Expr high = low.lt(x.get(1)).select(x.get(2).add(1), x.get(2));
    return List.of(low, low.shiftRight(32), high, high.shiftRight(32));
  }

  /** Returns the four words that {@link #generate} writes, each in the lower half of a long. */
  static List<Expr> unrolled(Expr key, Expr draw, int block) {
    return rounds(
        ROUNDS,
        List.of(key.like(block), key.like(0), draw, draw.shiftRight(32), key, key.shiftRight(32)));
  }

  /** Takes four words and the key's two. Only the lower half of each lane counts. */
  private static List<Expr> rounds(int count, List<Expr> x) {
    List<Expr> c = x.stream().map(word -> word.as(Lane.UNSIGNED_LONG)).toList();
    Expr k0 = c.get(4);
    Expr k1 = c.get(5);
    for (int round = 0; round < count; round++) {
      Expr first = wideProduct(c.get(0), MULTIPLIER_0);
      Expr second = wideProduct(c.get(2), MULTIPLIER_1);
      c =
          List.of(
              second.shiftRight(32).xor(c.get(1)).xor(k0),
              second,
              first.shiftRight(32).xor(c.get(3)).xor(k1),
              first);
      k0 = k0.add(KEY_STEP_0);
      k1 = k1.add(KEY_STEP_1);
    }
    return c;
  }

  /** C2 takes one instruction for this, and not seven, only if it sees a mask on both factors. */
  private static Expr wideProduct(Expr word, long multiplier) {
    return word.and(0xffff_ffffL).mul(word.like(multiplier).and(0xffff_ffffL));
  }
}
