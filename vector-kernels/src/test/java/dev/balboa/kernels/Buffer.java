package dev.balboa.kernels;

import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.machine.Bounds;
import dev.balboa.kernels.machine.Memory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.function.LongToDoubleFunction;
import java.util.function.LongUnaryOperator;

/** Elements in native memory, outside which checked mode lets no kernel stray. */
record Buffer(Element type, long address, long count) {

  static Buffer ofBits(Arena arena, Element type, long count, LongUnaryOperator bits) {
    // The arena's own memory might be freed before this clean-up had poisoned it.
    MemorySegment memory = Arena.ofAuto().allocate(count * type.size() + Bounds.GUARD_BYTES);
    long address = memory.reinterpret(arena, _ -> close(memory)).address();
    Bounds.open(address, count * type.size());
    for (long i = 0; i < count; i++) {
      Memory.setBits(address + i * type.size(), type.size(), bits.applyAsLong(i));
    }
    return new Buffer(type, address, count);
  }

  /** Holds float32, float64, int32 or int64 values. */
  static Buffer of(Arena arena, Element type, long count, LongToDoubleFunction values) {
    return ofBits(
        arena,
        type,
        count,
        i ->
            switch (type) {
              case FLOAT32 -> Float.floatToRawIntBits((float) values.applyAsDouble(i));
              case FLOAT64 -> Double.doubleToRawLongBits(values.applyAsDouble(i));
              default -> (long) values.applyAsDouble(i);
            });
  }

  private static void close(MemorySegment memory) {
    try {
      Bounds.close(memory.address());
    } finally {
      Reference.reachabilityFence(memory);
    }
  }

  static Buffer dirty(Arena arena, Element type, long count) {
    return ofBits(arena, type, count, _ -> -1);
  }

  Operand dense(long... sizes) {
    return Operand.dense(address, sizes, type.size());
  }

  long bits(long index) {
    return Memory.getBits(address + index * type.size(), type.size());
  }

  double get(long index) {
    return at(address + index * type.size());
  }

  double at(long place) {
    return switch (type) {
      case FLOAT32 -> Memory.getFloat(place);
      case FLOAT64 -> Memory.getDouble(place);
      case INT32 -> Memory.getInt(place);
      default -> (double) Memory.getLong(place);
    };
  }
}
