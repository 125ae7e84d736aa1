package dev.balboa.ffi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Native blocks full of NaN, with a margin on each side that must still be NaN when closed. */
final class Blocks implements AutoCloseable {
  private static final int MARGIN = 256;
  private static final byte NAN_BYTE = -1;

  private final Arena arena = Arena.ofConfined();
  private final List<MemorySegment> margins = new ArrayList<>();

  long bytes(long bytes) {
    // Only as aligned as a float, like a view into a larger tensor.
    MemorySegment block =
        arena.allocate(MARGIN + Float.BYTES + bytes + MARGIN, 64).asSlice(Float.BYTES);
    block.fill(NAN_BYTE);
    margins.add(block.asSlice(0, MARGIN));
    margins.add(block.asSlice(MARGIN + bytes));
    return block.address() + MARGIN;
  }

  long floats(int count) {
    return bytes((long) count * Float.BYTES);
  }

  long of(float... values) {
    long address = floats(values.length);
    segment(address, values.length).copyFrom(MemorySegment.ofArray(values));
    return address;
  }

  static float[] read(long address, int count) {
    return segment(address, count).toArray(JAVA_FLOAT);
  }

  /** Small whole numbers: sums of their products are exact in any order, and ties are common. */
  static float[] wholeNumbers(Random random, long count) {
    float[] values = new float[Math.toIntExact(count)];
    for (int i = 0; i < values.length; i++) {
      values[i] = (float) random.nextInt(-4, 5);
    }
    return values;
  }

  private static MemorySegment segment(long address, int count) {
    return MemorySegment.ofAddress(address).reinterpret((long) count * Float.BYTES);
  }

  @Override
  public void close() {
    try (arena) {
      for (MemorySegment margin : margins) {
        assertThat(margin.toArray(JAVA_BYTE)).as("memory beside a block").containsOnly(NAN_BYTE);
      }
    }
  }
}
