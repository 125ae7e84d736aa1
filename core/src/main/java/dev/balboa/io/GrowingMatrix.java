package dev.balboa.io;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.internal.files.ReadLimits;
import dev.balboa.internal.tensor.Dense;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Collects the rows of a matrix, as the bits of its 64-bit elements. Full blocks wait outside the
 * heap, which may be small, and outside the pool, where an open scope would hold on to them.
 */
final class GrowingMatrix implements AutoCloseable {
  private static final int BLOCK = 1 << 15;

  private record Block(Arena arena, MemorySegment values) {}

  private final Source source;
  private final int columns;
  private final Deque<Block> blocks = new ArrayDeque<>();
  private final long[] latest = new long[BLOCK];
  private int count;

  GrowingMatrix(Source source, int columns) {
    this.source = source;
    this.columns = columns;
  }

  void add(long value) throws IOException {
    if (count == BLOCK) {
      setAside();
    }
    latest[count++] = value;
  }

  /** Moves the values into a tensor, freeing each block as it goes. */
  Tensor toTensor(DType type) {
    long total = (long) blocks.size() * BLOCK + count;
    Dense matrix = Dense.allocate(type, Shape.matrix(total / columns, columns));
    matrix.withBytes(bytes -> {
      long at = 0;
      while (!blocks.isEmpty()) {
        Block block = blocks.removeFirst();
        bytes.asSlice(at).copyFrom(block.values());
        at += block.values().byteSize();
        block.arena().close();
      }
      MemorySegment.copy(latest, 0, bytes, ValueLayout.JAVA_LONG_UNALIGNED, at, count);
    });
    return matrix;
  }

  @Override
  public void close() {
    while (!blocks.isEmpty()) {
      blocks.removeFirst().arena().close();
    }
  }

  @SuppressWarnings("MustBeClosedChecker") // Both toTensor and close end the blocks' arenas.
  private void setAside() throws IOException {
    ReadLimits.requireMemory(source.name(), (blocks.size() + 1L) * BLOCK * Long.BYTES);
    Arena arena = Arena.ofConfined();
    blocks.add(new Block(arena, arena.allocateFrom(ValueLayout.JAVA_LONG, latest)));
    count = 0;
  }
}
