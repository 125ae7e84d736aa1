package dev.balboa.io;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.ops.Cast;
import dev.balboa.internal.storage.Scope;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;

/** Moves elements between channels and tensors, never holding a second copy of a large one. */
final class TensorBytes {
  /** A multiple of every element's size, and small enough to be converted while in the cache. */
  private static final int PIECE = 1 << 20;

  private TensorBytes() {}

  static long size(Spec spec) {
    return Dense.byteSize(spec.dtype(), spec.shape());
  }

  /** Reads row-major elements straight into a new tensor. */
  static Dense read(Source source, ReadableByteChannel in, Spec spec, ByteOrder order)
      throws IOException {
    Dense tensor = Dense.allocate(spec);
    tensor.withBytes(bytes -> {
      for (long at = 0; at < bytes.byteSize(); at += PIECE) {
        MemorySegment piece = piece(bytes, at);
        fill(source, in, piece.asByteBuffer(), "the data");
        if (spec.dtype() == DType.BOOL) {
          normalise(piece);
        } else if (order != ByteOrder.nativeOrder()) {
          swap(piece, spec.dtype());
        }
      }
    });
    return tensor;
  }

  /** Reads a few bytes, as a little-endian buffer. */
  static ByteBuffer read(Source source, ReadableByteChannel in, int count, String part)
      throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(count).order(ByteOrder.LITTLE_ENDIAN);
    fill(source, in, buffer, part);
    return buffer.flip();
  }

  /** Writes the elements in row-major order, little-endian. */
  static void write(WritableByteChannel out, Dense tensor) throws IOException {
    boolean swapped = ByteOrder.nativeOrder() != ByteOrder.LITTLE_ENDIAN;
    if (tensor.isContiguous() && !swapped) {
      writeContiguous(out, tensor);
    } else if (size(Spec.of(tensor)) > PIECE) {
      writeHalves(out, tensor);
    } else {
      try (Scope _ = Scope.open()) {
        Dense copy = (Dense) Cast.copy(tensor);
        if (swapped) {
          copy.withBytes(bytes -> swap(bytes, copy.dtype()));
        }
        writeContiguous(out, copy);
      }
    }
  }

  static void write(WritableByteChannel out, ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      out.write(bytes);
    }
  }

  private static void writeContiguous(WritableByteChannel out, Dense tensor) throws IOException {
    tensor.withBytes(bytes -> {
      for (long at = 0; at < bytes.byteSize(); at += PIECE) {
        write(out, piece(bytes, at).asByteBuffer());
      }
    });
  }

  private static void writeHalves(WritableByteChannel out, Dense tensor) throws IOException {
    long[] sizes = tensor.shape().toArray();
    long[] strides = tensor.strides();
    int axis = 0;
    while (sizes[axis] == 1) {
      axis++;
    }
    long whole = sizes[axis];
    long half = whole / 2;
    sizes[axis] = half;
    write(out, tensor.view(Shape.of(sizes), tensor.offset(), strides));
    sizes[axis] = whole - half;
    write(out, tensor.view(Shape.of(sizes), tensor.offset() + half * strides[axis], strides));
  }

  private static MemorySegment piece(MemorySegment bytes, long at) {
    return bytes.asSlice(at, Math.min(PIECE, bytes.byteSize() - at));
  }

  private static void fill(Source source, ReadableByteChannel in, ByteBuffer buffer, String part)
      throws IOException {
    while (buffer.hasRemaining()) {
      if (in.read(buffer) < 0) {
        throw source.error("is cut short: it ends within " + part + ".");
      }
    }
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
    ValueLayout element =
        switch (dtype.byteSize()) {
          case 1 -> ValueLayout.JAVA_BYTE;
          case 2 -> ValueLayout.JAVA_SHORT_UNALIGNED;
          case 4 -> ValueLayout.JAVA_INT_UNALIGNED;
          default -> ValueLayout.JAVA_LONG_UNALIGNED;
        };
    ValueLayout big = element.withOrder(ByteOrder.BIG_ENDIAN);
    ValueLayout little = element.withOrder(ByteOrder.LITTLE_ENDIAN);
    MemorySegment.copy(bytes, big, 0, bytes, little, 0, bytes.byteSize() / dtype.byteSize());
  }
}
