package dev.balboa.tensorflow.text;

import java.util.function.ToLongFunction;

/** The hashes of TensorFlow's string ops, but for {@link FarmHash}. */
final class Hashes {
  private static final long MURMUR = 0xc6a4a7935bd1e995L;

  /** TensorFlow's seed for a hash of its own. */
  static final long SEED = 0xDECAFCAFFEL;

  private Hashes() {}

  /** Reads up to eight bytes, little-endian. */
  static long word(String bytes, int start, int count) {
    long word = 0;
    for (int i = count - 1; i >= 0; i--) {
      word = word << Byte.SIZE | bytes.charAt(start + i);
    }
    return word;
  }

  static long mixed(long x) {
    return x ^ x >>> 47;
  }

  /** MurmurHash64A. */
  static long murmur(String bytes) {
    long hash = SEED ^ bytes.length() * MURMUR;
    int whole = bytes.length() & -Long.BYTES;
    for (int at = 0; at < whole; at += Long.BYTES) {
      hash = (hash ^ mixed(word(bytes, at, Long.BYTES) * MURMUR) * MURMUR) * MURMUR;
    }
    if (whole < bytes.length()) {
      hash = (hash ^ word(bytes, whole, bytes.length() - whole)) * MURMUR;
    }
    return mixed(mixed(hash) * MURMUR);
  }

  /** Joins two fingerprints, as a cross does. */
  static long joined(long first, long second) {
    return mixed(mixed((first ^ MURMUR ^ mixed(second * MURMUR) * MURMUR) * MURMUR) * MURMUR);
  }

  /** Returns SipHash-2-4 under a key. */
  static ToLongFunction<String> sip(long[] key) {
    if (key.length != 2) {
      throw new IllegalArgumentException("the key must be two numbers, not " + key.length + ".");
    }
    return bytes -> {
      long[] v = {
        key[0] ^ 0x736f6d6570736575L,
        key[1] ^ 0x646f72616e646f6dL,
        key[0] ^ 0x6c7967656e657261L,
        key[1] ^ 0x7465646279746573L
      };
      for (int at = 0; at <= bytes.length(); at += Long.BYTES) {
        int left = bytes.length() - at;
        long word =
            left >= Long.BYTES
                ? word(bytes, at, Long.BYTES)
                : word(bytes, at, left) | (long) bytes.length() << 56;
        v[3] ^= word;
        sipRounds(v, 2);
        v[0] ^= word;
      }
      v[2] ^= 0xff;
      sipRounds(v, 4);
      return v[0] ^ v[1] ^ v[2] ^ v[3];
    };
  }

  private static void sipRounds(long[] v, int rounds) {
    for (int i = 0; i < rounds; i++) {
      addAndTurn(v, 0, 1, 13);
      addAndTurn(v, 2, 3, 16);
      v[0] = Long.rotateLeft(v[0], 32);
      addAndTurn(v, 2, 1, 17);
      addAndTurn(v, 0, 3, 21);
      v[2] = Long.rotateLeft(v[2], 32);
    }
  }

  private static void addAndTurn(long[] v, int sum, int turned, int bits) {
    v[sum] += v[turned];
    v[turned] = Long.rotateLeft(v[turned], bits) ^ v[sum];
  }
}
