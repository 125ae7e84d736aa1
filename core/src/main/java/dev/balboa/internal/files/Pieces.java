package dev.balboa.internal.files;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.storage.Scope;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dense.BytesTask;
import dev.balboa.internal.tensor.RawBytes;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/** Passes a tensor's elements in or out a piece at a time, so a large one is never held twice. */
public final class Pieces {
  /** A multiple of every element's size, and small enough to be converted while in the cache. */
  public static final int LARGEST = 1 << 20;

  private Pieces() {}

  /** Hands out the elements in row-major order, little-endian. */
  public static void write(Dense tensor, BytesTask<IOException> sink) throws IOException {
    boolean swapped = ByteOrder.nativeOrder() != ByteOrder.LITTLE_ENDIAN;
    if (tensor.isContiguous() && !swapped) {
      tensor.withBytes(bytes -> forEach(bytes, sink));
    } else if (Dense.byteSize(tensor.dtype(), tensor.shape()) > LARGEST) {
      writeHalves(tensor, sink);
    } else {
      try (Scope _ = Scope.open()) {
        Dense copy = (Dense) tensor.copy();
        if (swapped) {
          copy.withBytes(bytes -> swap(bytes, copy.dtype()));
        }
        copy.withBytes(bytes -> forEach(bytes, sink));
      }
    }
  }

  /** Fills bytes of a new tensor, from a source that fills each piece with elements in an order. */
  public static void read(
      MemorySegment bytes, DType dtype, ByteOrder order, BytesTask<IOException> source)
      throws IOException {
    forEach(
        bytes,
        piece -> {
          source.use(piece);
          if (dtype == DType.BOOL) {
            normalise(piece);
          } else if (order != ByteOrder.nativeOrder()) {
            swap(piece, dtype);
          }
        });
  }

  private static void forEach(MemorySegment bytes, BytesTask<IOException> task) throws IOException {
    for (long at = 0; at < bytes.byteSize(); at += LARGEST) {
      task.use(bytes.asSlice(at, Math.min(LARGEST, bytes.byteSize() - at)));
    }
  }

  private static void writeHalves(Dense tensor, BytesTask<IOException> sink) throws IOException {
    long[] sizes = tensor.shape().toArray();
    long[] strides = tensor.strides();
    int axis = 0;
    while (sizes[axis] == 1) {
      axis++;
    }
    long whole = sizes[axis];
    long half = whole / 2;
    sizes[axis] = half;
    write(tensor.view(Shape.of(sizes), tensor.offset(), strides), sink);
    sizes[axis] = whole - half;
    write(tensor.view(Shape.of(sizes), tensor.offset() + half * strides[axis], strides), sink);
  }

  /** Kernels rely on a bool being 0 or 1, while NumPy takes any other byte as true. */
  private static void normalise(MemorySegment bools) {
    for (long i = 0; i < bools.byteSize(); i++) {
      if ((bools.get(ValueLayout.JAVA_BYTE, i) & ~1) != 0) {
        bools.set(ValueLayout.JAVA_BYTE, i, (byte) 1);
      }
    }
  }

  private static void swap(MemorySegment bytes, DType dtype) {
    RawBytes.copy(bytes, ByteOrder.BIG_ENDIAN, bytes, ByteOrder.LITTLE_ENDIAN, dtype);
  }
}
