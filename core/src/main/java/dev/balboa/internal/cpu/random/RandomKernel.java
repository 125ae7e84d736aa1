package dev.balboa.internal.cpu.random;

import dev.balboa.DType;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Workers;

/**
 * Turns blocks of Philox's bits into random numbers. A block depends on its position alone, so the
 * number of threads changes nothing.
 *
 * @param kind the distribution
 * @param type float32 or float64, or int32 or int64 for plain bits
 */
public record RandomKernel(Distribution kind, DType type) {
  /** Blocks are made so many at a time, which stay in the level 1 cache. */
  private static final int CHUNK_BLOCKS = 256;

  private static final int CHUNK_BYTES = CHUNK_BLOCKS * Philox.BLOCK_BYTES;

  private static final double NANOS_PER_CHUNK = 20.0 * CHUNK_BLOCKS;

  /**
   * Fills a new tensor from a state: the key, the number of the draw, and perhaps the first block.
   */
  public Dense run(Dense state, Spec spec) {
    Dense result = Dense.allocate(spec);
    Blocks blocks =
        new Blocks(state.bitsAt(0), state.bitsAt(1), state.size(0) > 2 ? state.bitsAt(2) : 0);
    long bytes = Dense.byteSize(type, spec.shape());
    try (Workspace work = new Workspace()) {
      long output = work.output(result);
      Workers.split(
          Math.ceilDiv(bytes, CHUNK_BYTES),
          NANOS_PER_CHUNK,
          (start, end) -> {
            for (long at = start * CHUNK_BYTES; at < end * CHUNK_BYTES; at += CHUNK_BYTES) {
              int length = (int) Math.min(CHUNK_BYTES, bytes - at);
              fill(blocks, at / Philox.BLOCK_BYTES, output + at, length);
            }
          });
    }
    return result;
  }

  /** The blocks of random bits from some 128-bit counter on. */
  private record Blocks(long key, long draw, long first) {
    void write(long number, long address) {
      long low = first + number;
      Philox.generate(key, Long.compareUnsigned(low, first) < 0 ? draw + 1 : draw, low, address);
    }
  }

  /** Writes a chunk by way of scratch memory, since its last block may not fit the result. */
  private void fill(Blocks blocks, long firstBlock, long output, int bytes) {
    try (Workspace work = new Workspace()) {
      long words = work.temporary(CHUNK_BYTES);
      long spare = work.temporary(CHUNK_BYTES);
      for (int at = 0; at < bytes; at += Philox.BLOCK_BYTES) {
        long block = firstBlock + at / Philox.BLOCK_BYTES;
        if (kind == Distribution.TRUNCATED_NORMAL) {
          fillTruncated(blocks, block, words + at, spare);
        } else {
          blocks.write(block, words + at);
        }
      }
      switch (kind) {
        case BITS, TRUNCATED_NORMAL -> Memory.copy(words, output, bytes);
        case UNIFORM -> toUniform(words, output, bytes);
        case NORMAL -> toNormal(words, spare, output, bytes);
      }
    }
  }

  /** Draws normal numbers until a block is full. As in TensorFlow, each number has 64 blocks. */
  private void fillTruncated(Blocks blocks, long block, long output, long words) {
    int size = type.byteSize();
    int count = Philox.BLOCK_BYTES / size;
    int filled = 0;
    for (long next = block * count * 64; filled < count; next++) {
      blocks.write(next, words);
      for (int i = 0; i < count && filled < count; i++) {
        long pair = words + (long) (i - i % 2) * size;
        double radius = Math.sqrt(-2 * Math.log(Math.max(uniform(pair), BoxMuller.LEAST_UNIFORM)));
        double normal = radius * Math.sin(Math.TAU * (uniform(pair + size) + i % 2 * 0.25));
        if (Math.abs(normal) < 2) {
          store(output + (long) filled++ * size, normal);
        }
      }
    }
  }

  private void toUniform(long words, long output, int bytes) {
    for (int at = 0; at < bytes; at += type.byteSize()) {
      store(output + at, uniform(words + at));
    }
  }

  /** Each pair of uniform numbers gives a sine and a cosine, which is a sine a quarter turn on. */
  private void toNormal(long words, long turns, long output, int bytes) {
    int size = type.byteSize();
    for (int at = 0; at < bytes; at += 2 * size) {
      double first = uniform(words + at);
      double turn = uniform(words + at + size);
      store(words + at, first);
      store(words + at + size, first);
      store(turns + at, turn);
      store(turns + at + size, turn + 0.25);
    }
    long[] count = {bytes / size};
    BoxMuller.KERNELS
        .get(type)
        .run(
            count,
            Operand.dense(output, count, size),
            Operand.dense(words, count, size),
            Operand.dense(turns, count, size));
  }

  /** Reads one word, or two with the high one first, as the fraction of a float. */
  private double uniform(long address) {
    if (type == DType.FLOAT32) {
      return (Memory.getInt(address) & 0x7f_ffff) * 0x1p-23;
    }
    long high = Memory.getInt(address) & 0xf_ffff;
    return (double) (high << 32 | Integer.toUnsignedLong(Memory.getInt(address + 4))) * 0x1p-52;
  }

  private void store(long address, double value) {
    if (type == DType.FLOAT32) {
      Memory.setFloat(address, (float) value);
    } else {
      Memory.setDouble(address, value);
    }
  }
}
