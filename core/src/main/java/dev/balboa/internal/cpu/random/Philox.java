package dev.balboa.internal.cpu.random;

import dev.balboa.kernels.machine.Memory;

/** The Philox 4x32-10 generator of Salmon, Moraes, Dror and Shaw (2011). */
public final class Philox {
  /** The bytes that one counter gives. */
  public static final int BLOCK_BYTES = 16;

  private static final long MULTIPLIER_0 = 0xD2511F53L;
  private static final long MULTIPLIER_1 = 0xCD9E8D57L;
  private static final int KEY_STEP_0 = 0x9E3779B9;
  private static final int KEY_STEP_1 = 0xBB67AE85;
  private static final int ROUNDS = 10;

  private Philox() {}

  /** Writes the four words of the counter whose halves are {@code block} and {@code draw}. */
  public static void generate(long key, long draw, long block, long address) {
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
    Memory.setInt(address + 4, c1);
    Memory.setInt(address + 8, c2);
    Memory.setInt(address + 12, c3);
  }
}
