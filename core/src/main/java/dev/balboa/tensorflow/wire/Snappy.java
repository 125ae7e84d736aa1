package dev.balboa.tensorflow.wire;

import dev.balboa.relocated.protobuf.CodedInputStream;
import java.io.IOException;

/**
 * Expands a block in Snappy's raw format, which some builds of TensorFlow use in a checkpoint's
 * index: the expanded length, and then literals and copies of earlier output.
 */
final class Snappy {
  /** The best element copies 64 bytes, and takes 3. */
  private static final int MOST_EXPANSION = 22;

  /** A literal's length from here on says how many further bytes hold the length. */
  private static final int LONG_LITERAL = 60;

  private Snappy() {}

  static int expandedSize(byte[] bytes, int offset, int size) throws IOException {
    long total = CodedInputStream.newInstance(bytes, offset, size).readUInt64();
    if (total < 0 || total > Math.min((long) size * MOST_EXPANSION, 1 << 30)) {
      throw damaged();
    }
    return (int) total;
  }

  static byte[] expand(byte[] bytes, int offset, int size) throws IOException {
    byte[] out = new byte[expandedSize(bytes, offset, size)];
    CodedInputStream in = CodedInputStream.newInstance(bytes, offset, size);
    in.readUInt64();
    int at = 0;
    while (at < out.length) {
      int tag = Byte.toUnsignedInt(in.readRawByte());
      int upper = tag >> 2;
      at +=
          switch (tag & 3) {
            case 0 ->
                literal(
                    in,
                    1 + (upper < LONG_LITERAL ? upper : number(in, upper - LONG_LITERAL + 1)),
                    out,
                    at);
            case 1 -> copy(4 + (upper & 7), (upper >> 3) * 256L + number(in, 1), out, at);
            case 2 -> copy(1 + upper, number(in, 2), out, at);
            default -> copy(1 + upper, number(in, 4), out, at);
          };
    }
    return out;
  }

  private static int literal(CodedInputStream in, long length, byte[] out, int at)
      throws IOException {
    if (length > out.length - at) {
      throw damaged();
    }
    System.arraycopy(in.readRawBytes((int) length), 0, out, at, (int) length);
    return (int) length;
  }

  private static int copy(int length, long distance, byte[] out, int at) throws IOException {
    if (length > out.length - at || distance == 0 || distance > at) {
      throw damaged();
    }
    // A copy may overlap its own output, which repeats a pattern.
    for (int i = at; i < at + length; i++) {
      out[i] = out[i - (int) distance];
    }
    return length;
  }

  private static long number(CodedInputStream in, int bytes) throws IOException {
    long number = 0;
    for (int i = 0; i < bytes; i++) {
      number |= Byte.toUnsignedLong(in.readRawByte()) << (i * Byte.SIZE);
    }
    return number;
  }

  private static IOException damaged() {
    return new IOException("a compressed block is damaged.");
  }
}
