package dev.balboa.internal.cpu.window;

import dev.balboa.DType;
import dev.balboa.internal.cpu.ReductionKernels;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.machine.Bounds;
import dev.balboa.kernels.machine.Memory;

/**
 * A dense array of float32 or float64 values, for the loops that stand in for oneDNN.
 *
 * @param type the type of the values
 * @param address where the first one lies
 */
record Floats(DType type, long address) {
  long addressOf(long index) {
    return address + index * type.byteSize();
  }

  /** Returns the address of some values for native code, which checked mode cannot watch. */
  long range(long index, long count) {
    return Bounds.check(addressOf(index), count * type.byteSize());
  }

  double get(long index) {
    return type == DType.FLOAT32
        ? Memory.getFloat(addressOf(index))
        : Memory.getDouble(addressOf(index));
  }

  void set(long index, double value) {
    if (type == DType.FLOAT32) {
      Memory.setFloat(addressOf(index), (float) value);
    } else {
      Memory.setDouble(addressOf(index), value);
    }
  }

  void add(long index, double value) {
    set(index, get(index) + value);
  }

  void clear(long index, long count) {
    Memory.clear(addressOf(index), count * type.byteSize());
  }

  /** Combines the first so many values. */
  double reduce(ReductionKernels reduction, long count) {
    try (Workspace work = new Workspace()) {
      long[] sizes = {count};
      Floats result = new Floats(type, work.temporary(type.byteSize()));
      reduction
          .kernel(type, type)
          .run(
              sizes,
              new boolean[] {true},
              result.address,
              Operand.dense(address, sizes, type.byteSize()));
      return result.get(0);
    }
  }
}
