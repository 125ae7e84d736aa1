package dev.balboa.io;

import dev.balboa.DType;
import dev.balboa.GraphValue;
import dev.balboa.Strings;
import dev.balboa.Tensor;
import dev.balboa.internal.files.AtomicFiles;
import dev.balboa.internal.files.ReadLimits;
import dev.balboa.internal.tensor.ByteStrings;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;

/**
 * NumPy's file of one array, as {@code numpy.save} writes it.
 *
 * {@snippet :
 * Npy.write(Path.of("a.npy"), arange(6).reshape(2, 3));
 * Tensor a = Npy.read(Path.of("a.npy"));
 * }
 */
public final class Npy {
  private Npy() {}

  /**
   * Reads an array of any version and byte order. One in Fortran order comes as a transposed view.
   * As in NumPy, anything after the array is ignored.
   *
   * @throws IOException if the file is damaged, or holds a type that no tensor has. Pickled objects
   *     are never loaded.
   */
  public static Tensor read(Path file) throws IOException {
    Source source = Source.of(file);
    try (FileChannel in = FileChannel.open(file)) {
      return read(source, in, in.size());
    }
  }

  /** Reads from a channel that holds so many bytes. */
  static Tensor read(Source source, ReadableByteChannel in, long size) throws IOException {
    NpyHeader header = NpyHeader.read(source, in);
    if (header.isText()) {
      throw source.error(
          "holds strings of text, which no tensor has. Npy.readValue reads a file of those.");
    }
    return numbers(header, data(source, in, size, header));
  }

  /**
   * As {@link #read(Path)}, but an array of text or bytes gives {@link Strings}. As in NumPy, those
   * end before their last zeros.
   */
  public static GraphValue readValue(Path file) throws IOException {
    Source source = Source.of(file);
    try (FileChannel in = FileChannel.open(file)) {
      NpyHeader header = NpyHeader.read(source, in);
      Dense data = data(source, in, in.size(), header);
      return header.isText()
          ? NpyStrings.decode(source, data, header.fortranOrder())
          : numbers(header, data);
    }
  }

  private static Dense data(Source source, ReadableByteChannel in, long size, NpyHeader header)
      throws IOException {
    long needed = TensorBytes.size(header.spec());
    if (needed > size - header.length()) {
      throw source.error(
          "is cut short: the header claims %s, which takes %s bytes, but %s follow byte %s."
              .formatted(header.spec(), needed, size - header.length(), header.length()));
    }
    ReadLimits.requireMemory(source.name(), needed);
    return TensorBytes.read(source, in, header.spec(), header.order());
  }

  private static Tensor numbers(NpyHeader header, Dense values) {
    Tensor tensor = ComplexTensor.unpacked(values);
    return header.fortranOrder()
        ? ComplexTensor.map(tensor, part -> columnMajor((Dense) part))
        : tensor;
  }

  /**
   * Writes a tensor in C order, little-endian.
   *
   * @throws IllegalArgumentException if it is bfloat16, which NumPy lacks
   */
  public static void write(Path file, Tensor tensor) throws IOException {
    Dense values = writable("Npy.write", tensor);
    AtomicFiles.write(file, out -> write(out, values));
  }

  /**
   * Writes strings as an array of bytes.
   *
   * @throws IllegalArgumentException if one ends in a zero, which the format would lose
   */
  public static void write(Path file, Strings strings) throws IOException {
    AtomicFiles.write(file, out -> NpyStrings.write(out, (ByteStrings) strings));
  }

  static void write(WritableByteChannel out, Dense values) throws IOException {
    TensorBytes.write(out, NpyHeader.encode(Spec.of(values)));
    TensorBytes.write(out, values);
  }

  static Dense writable(String op, Tensor tensor) {
    Dense values = ComplexTensor.packed(op, tensor);
    if (values.dtype() == DType.BFLOAT16) {
      throw new IllegalArgumentException(
          op + ": NumPy has no bfloat16. Cast the tensor to float32, or write safetensors.");
    }
    return values;
  }

  private static Dense columnMajor(Dense values) {
    long[] strides = new long[values.shape().rank()];
    long stride = values.dtype().byteSize();
    for (int axis = 0; axis < strides.length; axis++) {
      strides[axis] = stride;
      stride *= values.shape().size(axis);
    }
    return values.view(values.shape(), 0, strides);
  }
}
