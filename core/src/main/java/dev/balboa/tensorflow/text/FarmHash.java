package dev.balboa.tensorflow.text;

import static dev.balboa.tensorflow.text.Hashes.mixed;
import static java.lang.Long.rotateRight;

/** FarmHash's 64-bit fingerprint, which has a formula for each range of lengths. */
final class FarmHash {
  private static final long K0 = 0xc3a5c85c97cb3127L;
  private static final long K1 = 0xb492b66fbe98f273L;
  private static final long K2 = 0x9ae16a3b2f90404fL;
  private static final int BLOCK = 64;

  private record Pair(long first, long second) {}

  private final String bytes;
  private final int length;
  private final long factor;

  private FarmHash(String bytes) {
    this.bytes = bytes;
    this.length = bytes.length();
    this.factor = K2 + 2L * length;
  }

  static long fingerprint(String bytes) {
    FarmHash hash = new FarmHash(bytes);
    return hash.length <= 16
        ? hash.ofShort()
        : hash.length <= BLOCK ? hash.ofMiddling() : hash.ofLong();
  }

  private long at(int start) {
    return Hashes.word(bytes, start, Long.BYTES);
  }

  private static long folded(long u, long v, long factor) {
    return mixed((v ^ mixed((u ^ v) * factor)) * factor) * factor;
  }

  private long ofShort() {
    if (length >= 8) {
      long a = at(0) + K2;
      long b = at(length - 8);
      return folded(rotateRight(b, 37) * factor + a, (rotateRight(a, 25) + b) * factor, factor);
    } else if (length >= 4) {
      return folded(
          length + (Hashes.word(bytes, 0, 4) << 3), Hashes.word(bytes, length - 4, 4), factor);
    } else if (length > 0) {
      long y = bytes.charAt(0) + ((long) bytes.charAt(length / 2) << 8);
      long z = length + ((long) bytes.charAt(length - 1) << 2);
      return mixed(y * K2 ^ z * K0) * K2;
    }
    return K2;
  }

  private long ofMiddling() {
    long a = at(0) * (length <= 32 ? K1 : K2);
    long b = at(8);
    long c = at(length - 8) * factor;
    long y = rotateRight(a + b, 43) + rotateRight(c, 30) + at(length - 16) * K2;
    long z = folded(y, a + rotateRight(b + K2, 18) + c, factor);
    if (length <= 32) {
      return z;
    }
    long e = at(16) * factor;
    long f = at(24);
    long g = (y + at(length - 32)) * factor;
    long h = (z + at(length - 24)) * factor;
    return folded(
        rotateRight(e + f, 43) + rotateRight(g, 30) + h, e + rotateRight(f + a, 18) + g, factor);
  }

  /** The last block overlaps the one before it, and has multipliers of its own. */
  @SuppressWarnings("ConstantOverflow") // A hash wraps.
  private long ofLong() {
    long x = 81 * K2 + at(0);
    long y = 81 * K1 + 113;
    long z = mixed(y * K2 + 113) * K2;
    Pair v = new Pair(0, 0);
    Pair w = v;
    long times = K1;
    for (int next = 0; next < length; next += BLOCK) {
      boolean isLast = length - next <= BLOCK;
      int start = isLast ? length - BLOCK : next;
      if (isLast) {
        times = K1 + ((z & 0xff) << 1);
        long shifted = w.first() + (length - 1) % BLOCK;
        v = new Pair(v.first() + shifted, v.second());
        w = new Pair(shifted + v.first(), w.second());
      }
      long weight = isLast ? 9 : 1;
      long turned =
          rotateRight(x + y + v.first() + at(start + 8), 37) * times ^ w.second() * weight;
      y =
          rotateRight(y + v.second() + at(start + 48), 42) * times
              + v.first() * weight
              + at(start + 40);
      x = rotateRight(z + w.first(), 33) * times;
      z = turned;
      v = ofHalfBlock(start, v.second() * times, z + w.first());
      w = ofHalfBlock(start + 32, x + w.second(), y + at(start + 16));
    }
    return folded(
        folded(v.first(), w.first(), times) + mixed(y) * K0 + z,
        folded(v.second(), w.second(), times) + x,
        times);
  }

  private Pair ofHalfBlock(int start, long firstSeed, long secondSeed) {
    long a = firstSeed + at(start);
    long sum = a + at(start + 8) + at(start + 16);
    return new Pair(
        sum + at(start + 24),
        rotateRight(secondSeed + a + at(start + 24), 21) + rotateRight(sum, 44) + a);
  }
}
