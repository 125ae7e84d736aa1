package dev.balboa.internal.cpu.random;

import dev.balboa.DType;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.PerType;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.TileCopy;
import dev.balboa.kernels.TileKernel;
import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Lane;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Scratch;
import dev.balboa.kernels.machine.Workers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/**
 * Turns blocks of Philox's bits into random numbers. A block depends on its position alone, so the
 * number of threads changes nothing.
 *
 * @param kind the distribution
 * @param type float32 or float64, or int32 or int64 for plain bits
 */
public record RandomKernel(Distribution kind, DType type) {

  private static final int CHUNK_BYTES = Philox.CHUNK * Philox.BLOCK_BYTES;

  private static final double NANOS_PER_CHUNK = 4.0 * Philox.CHUNK;

  private static final PerType<TileKernel> UNIFORM =
      new PerType<>(type -> new RandomKernel(Distribution.UNIFORM, type).ofWords("uniform", 1));
  private static final PerType<TileKernel> NORMAL =
      new PerType<>(type -> new RandomKernel(Distribution.NORMAL, type).ofWords("boxMuller", 2));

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

  /**
   * Returns the first few numbers of a draw as formulas, which give the bits that {@link #run}
   * does. The distribution must not be the truncated one, which has no fixed number of steps.
   */
  public List<Expr> unrolled(Expr key, Expr draw, int count) {
    List<Expr> numbers = new ArrayList<>();
    for (int block = 0; numbers.size() < count; block++) {
      numbers.addAll(
          numbersOf(Philox.unrolled(key, draw, block).stream().map(this::asWord).toList()));
    }
    return numbers.subList(0, count);
  }

  private Expr asWord(Expr wide) {
    Expr word = wide.and(0xffff_ffffL).as(Lane.LONG);
    return wordsPerNumber() == 1 ? word.to(Lane.INT) : word;
  }

  /** The blocks of random bits from some 128-bit counter on. */
  private record Blocks(long key, long draw, long first) {
    void write(long number, long address) {
      Philox.generate(key, drawOf(first + number), first + number, address);
    }

    /** Returns the counter's upper half, into which the lower one carries. */
    long drawOf(long low) {
      return Long.compareUnsigned(low, first) < 0 ? draw + 1 : draw;
    }
  }

  /** Writes a chunk by way of scratch memory, since its last block may not fit the result. */
  private void fill(Blocks blocks, long firstBlock, long output, int bytes) {
    int count = Math.ceilDiv(bytes, Philox.BLOCK_BYTES);
    try (Scratch scratch = Scratch.open()) {
      long whole = bytes % Philox.BLOCK_BYTES == 0 ? output : scratch.allocate(CHUNK_BYTES);
      if (kind == Distribution.TRUNCATED_NORMAL) {
        long words = scratch.allocate(Philox.BLOCK_BYTES);
        for (int i = 0; i < count; i++) {
          fillTruncated(blocks, firstBlock + i, whole + (long) i * Philox.BLOCK_BYTES, words);
        }
      } else {
        fillBlocks(blocks, firstBlock, count, whole, scratch);
      }
      if (whole != output) {
        Memory.copy(whole, output, bytes);
      }
    }
  }

  /** Vectors run across the blocks, each of which is a column until the end. */
  private void fillBlocks(Blocks blocks, long firstBlock, int count, long output, Scratch scratch) {
    int size = kind == Distribution.BITS ? Integer.BYTES : type.byteSize();
    Matrix words = columns(scratch, Integer.BYTES, count);
    long low = blocks.first() + firstBlock;
    Philox.generateMany(blocks.key(), blocks.drawOf(low), low, count, words);
    Matrix numbers = kind == Distribution.BITS ? words : columns(scratch, size, count);
    if (kind != Distribution.BITS) {
      int outputs = kind == Distribution.NORMAL ? 2 : 1;
      int inputs = outputs * size / Integer.BYTES;
      Matrix[] operands = new Matrix[outputs + inputs];
      Arrays.setAll(
          operands,
          i -> i < outputs ? everyFew(numbers, i, outputs) : everyFew(words, i - outputs, inputs));
      (outputs == 2 ? NORMAL : UNIFORM)
          .get(type)
          .run(Philox.BLOCK_BYTES / size / outputs, count, operands);
    }
    TileCopy.of(size)
        .copy(
            count,
            Philox.BLOCK_BYTES / size,
            new Matrix(output, Philox.BLOCK_BYTES, size),
            numbers.transposed());
  }

  private static Matrix columns(Scratch scratch, int size, int count) {
    long rowBytes = TileCopy.spreadOverCache((long) count * size);
    return new Matrix(scratch.allocate(rowBytes * Philox.BLOCK_BYTES / size), rowBytes, size);
  }

  private static Matrix everyFew(Matrix rows, int first, int step) {
    return new Matrix(rows.from(first, 0).address(), rows.rowStride() * step, rows.columnStride());
  }

  /** Returns the kernel that takes words to so many numbers. */
  private TileKernel ofWords(String name, int count) {
    Element word = wordsPerNumber() == 1 ? Element.INT32 : Element.UINT32;
    return TileKernel.of(
        name,
        Codelet.of(
            Collections.nCopies(count * wordsPerNumber(), word),
            Types.element(type),
            this::numbersOf));
  }

  private int wordsPerNumber() {
    return type.byteSize() / Integer.BYTES;
  }

  private List<Expr> numbersOf(List<Expr> words) {
    Stream<Expr> plain =
        words.stream()
            .gather(Gatherers.windowFixed(wordsPerNumber()))
            .map(kind == Distribution.BITS ? RandomKernel::joined : RandomKernel::uniform);
    return kind == Distribution.NORMAL
        ? plain
            .gather(Gatherers.windowFixed(2))
            .flatMap(u -> BoxMuller.pair(u.get(0), u.get(1)).stream())
            .toList()
        : plain.toList();
  }

  /** Takes one word, or two with the low one first. */
  private static Expr joined(List<Expr> words) {
    return words.size() == 1
        ? words.getFirst()
        : words.getLast().shiftLeft(32).or(words.getFirst());
  }

  /** Takes one word, or two with the high one first, as the fraction of a float from 1 to 2. */
  private static Expr uniform(List<Expr> words) {
    Expr first = words.getFirst();
    Expr fraction =
        words.size() == 1
            ? first.and(0x7f_ffff)
            : first.and(0xf_ffff).shiftLeft(32).or(words.getLast());
    Expr one = Expr.constant(words.size() == 1 ? Lane.FLOAT : Lane.DOUBLE, 1);
    return fraction.or(one.bits()).as(one.lane()).sub(one);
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
