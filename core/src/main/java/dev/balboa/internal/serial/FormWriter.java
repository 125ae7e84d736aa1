package dev.balboa.internal.serial;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.balboa.Shape;
import dev.balboa.internal.files.Pieces;
import dev.balboa.internal.tensor.Dense;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;

/** Writes one form: the version, some fields, and a checksum. {@link FormReader} mirrors it. */
final class FormWriter {
  private final CheckedOutputStream out;

  private FormWriter(ObjectOutputStream stream) {
    this.out = new CheckedOutputStream(stream, new CRC32C());
  }

  /** Writes what lies between the version and the checksum. */
  @FunctionalInterface
  interface Content {
    void writeTo(FormWriter out) throws IOException;
  }

  static void write(ObjectOutputStream stream, Content content) throws IOException {
    stream.defaultWriteObject();
    FormWriter writer = new FormWriter(stream);
    writer.number(Format.VERSION);
    content.writeTo(writer);
    stream.writeInt((int) writer.out.getChecksum().getValue());
  }

  /** Writes an unsigned number, seven bits to a byte. */
  void number(long value) throws IOException {
    long rest = value;
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      out.write((int) (rest & 0x7F) | 0x80);
    }
    out.write((int) rest);
  }

  void bytes(byte[] bytes) throws IOException {
    number(bytes.length);
    out.write(bytes);
  }

  void text(String text) throws IOException {
    bytes(text.getBytes(UTF_8));
  }

  /** Adds 1 to the rank and to each size, so that the unknown is 0. */
  void shape(Shape shape) throws IOException {
    number(shape.rank() + 1L);
    for (int axis = 0; axis < shape.rank(); axis++) {
      number(shape.size(axis) + 1);
    }
  }

  void tensor(Dense tensor) throws IOException {
    number(Format.TYPES.indexOf(tensor.dtype()));
    shape(tensor.shape());
    long size = Dense.byteSize(tensor.dtype(), tensor.shape());
    byte[] buffer = new byte[(int) Math.min(size, Pieces.LARGEST)];
    Pieces.write(
        tensor,
        piece -> {
          int length = (int) piece.byteSize();
          MemorySegment.copy(piece, ValueLayout.JAVA_BYTE, 0, buffer, 0, length);
          out.write(buffer, 0, length);
        });
  }
}
