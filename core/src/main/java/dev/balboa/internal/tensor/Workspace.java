package dev.balboa.internal.tensor;

import dev.balboa.DType;
import dev.balboa.internal.storage.Storage;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Scratch;
import java.lang.ref.Reference;
import org.jspecify.annotations.Nullable;

/**
 * Gives a kernel the addresses of tensors, valid until it is closed. Heap tensors are copied to
 * scratch and back, and native ones are kept from being collected.
 *
 * {@snippet :
 * Dense y = Dense.allocate(result);
 * try (Workspace work = new Workspace()) {
 *   kernel(work.output(y, FLOAT32), work.contiguous(x, FLOAT32));
 * }
 * }
 */
public final class Workspace implements AutoCloseable {
  /** Larger temporaries come from the pool, so that scratch buffers stay small. */
  private static final int LARGEST_SCRATCH = 64 << 10;

  /** Something to hold until the end, and then to run if it is a {@link Runnable}. */
  private record Entry(Object held, @Nullable Entry earlier) {}

  private @Nullable Scratch scratch;
  private @Nullable Entry last;

  /** Opens a workspace, which the same thread must close. */
  public Workspace() {}

  /** Fills a newly allocated tensor with the elements of another of its shape. */
  public static void copy(Dense source, Dense result) {
    try (Workspace work = new Workspace()) {
      work.outputFrom(result, result.dtype(), source);
    }
  }

  /** Returns the address of an input's first element, from which its own strides lead. */
  public long address(Dense input) {
    byte[] heap = input.storage().heap();
    if (heap == null) {
      hold(input);
      return input.storage().address() + input.offset();
    }
    int start = input.isContiguous() ? (int) input.offset() : 0;
    int length = input.isContiguous() ? (int) byteSize(input) : heap.length;
    long copy = temporary(length);
    Memory.copy(heap, start, copy, length);
    input.storage().noteCopy(length);
    return copy + input.offset() - start;
  }

  /** Returns an input with its strides. */
  public Operand operand(Dense input) {
    return new Operand(address(input), input.strides());
  }

  /** Returns an input with the strides that broadcast it to a rank. */
  public Operand broadcast(Dense input, int rank) {
    return new Operand(address(input), input.broadcastStrides(rank));
  }

  /** Returns an input's elements in some type, copied only if that is not their own. */
  public Operand operand(Dense input, DType type) {
    return input.dtype() == type
        ? operand(input)
        : Operand.dense(contiguous(input, type), input.shape().toArray(), type.byteSize());
  }

  /** Returns the address of an input's elements in row-major order and in some type. */
  public long contiguous(Dense input, DType type) {
    if (input.isContiguous() && input.dtype() == type) {
      return address(input);
    }
    long[] sizes = input.shape().toArray();
    long copy = temporary(Dense.byteSize(type, input.shape()));
    Types.converter(input.dtype(), type)
        .run(sizes, Operand.dense(copy, sizes, type.byteSize()), operand(input));
    return copy;
  }

  /** Returns where to write the elements of a newly allocated tensor. */
  public long output(Dense result) {
    byte[] heap = result.storage().heap();
    if (heap == null) {
      return address(result);
    }
    long buffer = temporary(heap.length);
    atClose(() -> Memory.copy(buffer, heap));
    return buffer;
  }

  /** Returns where to write a new tensor's elements in some type, to be converted at the end. */
  public long output(Dense result, DType type) {
    long target = output(result);
    if (type == result.dtype()) {
      return target;
    }
    long buffer = temporary(Dense.byteSize(type, result.shape()));
    long[] count = {result.shape().numElements()};
    Operand from = Operand.dense(buffer, count, type.byteSize());
    Operand to = Operand.dense(target, count, result.dtype().byteSize());
    atClose(() -> Types.converter(type, result.dtype()).run(count, to, from));
    return buffer;
  }

  /**
   * As {@link #output(Dense, DType)}, but the elements start as those of a tensor of that shape.
   */
  public long outputFrom(Dense result, DType type, Dense initial) {
    long address = output(result, type);
    long[] sizes = result.shape().toArray();
    Types.converter(initial.dtype(), type)
        .run(sizes, Operand.dense(address, sizes, type.byteSize()), operand(initial));
    return address;
  }

  /** Returns a newly allocated tensor as an operand to write. */
  public Operand target(Dense result) {
    return new Operand(output(result), result.strides());
  }

  /** Returns the address of so many bytes, with arbitrary contents. */
  public long temporary(long bytes) {
    if (bytes > LARGEST_SCRATCH) {
      Storage block = Storage.unscoped(bytes);
      atClose(block::recycle);
      return block.address();
    }
    if (scratch == null) {
      scratch = Scratch.open();
    }
    return scratch.allocate(bytes);
  }

  /** Keeps an object reachable until the end. */
  public void hold(Object object) {
    last = new Entry(object, last);
  }

  @Override
  public void close() {
    try {
      for (Entry entry = last; entry != null; entry = entry.earlier()) {
        if (entry.held() instanceof Runnable action) {
          action.run();
        }
      }
    } finally {
      Reference.reachabilityFence(last);
      if (scratch != null) {
        scratch.close();
      }
    }
  }

  private void atClose(Runnable action) {
    hold(action);
  }

  private static long byteSize(Dense tensor) {
    return tensor.shape().numElements() * tensor.dtype().byteSize();
  }
}
