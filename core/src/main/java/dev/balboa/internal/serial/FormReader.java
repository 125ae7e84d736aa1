package dev.balboa.internal.serial;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.balboa.DType;
import dev.balboa.InvalidShapeException;
import dev.balboa.Shape;
import dev.balboa.internal.files.Pieces;
import dev.balboa.internal.storage.MemoryLimit;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/**
 * Reads and checks one form. A stream does not tell its length, so no count in it is believed:
 * memory is taken only in proportion to the bytes that have arrived.
 */
final class FormReader {
  /** Room for a tensor grows by this factor, which costs an eighth more memory for a moment. */
  private static final int GROWTH = 8;

  private final String subject;
  private final CheckedInputStream in;

  private FormReader(ObjectInputStream stream, String subject) {
    this.subject = subject;
    this.in = new CheckedInputStream(stream, new CRC32C());
  }

  /** Reads what lies between the version and the checksum. */
  @FunctionalInterface
  interface Content<T> {
    T readFrom(FormReader in) throws IOException;
  }

  /** Returns a form's content, once its checksum has passed. The subject is for messages. */
  static <T> T read(ObjectInputStream stream, String subject, Content<T> content)
      throws IOException, ClassNotFoundException {
    stream.defaultReadObject();
    FormReader reader = new FormReader(stream, subject);
    reader.checkVersion();
    T value = content.readFrom(reader);
    reader.checkSum();
    return value;
  }

  private void checkVersion() throws IOException {
    int version = count();
    if (version > Format.VERSION) {
      throw new InvalidObjectException(
          "the serialised %s has version %s, and this Balboa reads up to version %s. Use a later release."
              .formatted(subject, version, Format.VERSION));
    }
    if (version == 0) {
      throw damaged("there is no version 0");
    }
  }

  /** Reads a number that must fit an int. */
  int count() throws IOException {
    long count = number();
    if (count < 0 || count > Integer.MAX_VALUE - 8) {
      throw damaged("it claims a count of " + Long.toUnsignedString(count));
    }
    return (int) count;
  }

  String text() throws IOException {
    return new String(bytes(), UTF_8);
  }

  byte[] bytes() throws IOException {
    return bytes(count());
  }

  Shape shape() throws IOException {
    int rank = count() - 1;
    if (rank > Axes.MAX_RANK) {
      throw damaged("it claims %s axes, and the limit is %s".formatted(rank, Axes.MAX_RANK));
    }
    LongStream.Builder sizes = LongStream.builder();
    for (int axis = 0; axis < rank; axis++) {
      sizes.add(number() - 1);
    }
    try {
      return rank < 0 ? Shape.unknown() : Shape.of(sizes.build().toArray());
    } catch (InvalidShapeException cause) {
      throw damaged("it claims an impossible shape", cause);
    }
  }

  /** Returns a tensor in no scope, since the reader's caller may well be a cache. */
  Dense tensor() throws IOException {
    int code = count();
    if (code >= Format.TYPES.size()) {
      throw damaged("no type has the code " + code);
    }
    Spec spec = new Spec(Format.TYPES.get(code), shape());
    long size;
    try {
      size = Dense.byteSize(spec.dtype(), spec.shape());
    } catch (InvalidShapeException cause) {
      throw damaged("it claims a shape that no tensor can have", cause);
    }
    if (!MemoryLimit.allows(size)) {
      throw new InvalidObjectException(
          "the serialised %s claims %s bytes, and the limit on native memory is %s."
              .formatted(subject, size, MemoryLimit.bytes()));
    }
    return elements(spec.dtype(), spec.shape().numElements()).withShape(spec.shape());
  }

  private void checkSum() throws IOException {
    int expected = (int) in.getChecksum().getValue();
    if (ByteBuffer.wrap(bytes(Integer.BYTES)).getInt() != expected) {
      throw damaged("its checksum does not match");
    }
  }

  private InvalidObjectException damaged(String problem, Exception cause) {
    return Format.damaged(subject, problem, cause);
  }

  private InvalidObjectException damaged(String problem) {
    return Format.damaged(subject, problem, null);
  }

  private InvalidObjectException cutShort() {
    return damaged("it ends before all that it claims");
  }

  /** Reads a vector. Room for a long one is taken only once its head has arrived. */
  private Dense elements(DType dtype, long count) throws IOException {
    long size = count * dtype.byteSize();
    Dense head = size > Pieces.LARGEST ? elements(dtype, count / GROWTH) : null;
    Dense all = Dense.unscoped(new Spec(dtype, Shape.vector(count)));
    if (head != null) {
      all.withBytes(bytes -> head.withBytes(bytes::copyFrom));
      head.storage().recycle();
    }
    long start = head == null ? 0 : Dense.byteSize(dtype, head.shape());
    all.withBytes(bytes -> fill(bytes.asSlice(start), dtype));
    return all;
  }

  private void fill(MemorySegment bytes, DType dtype) throws IOException {
    byte[] buffer = new byte[(int) Math.min(bytes.byteSize(), Pieces.LARGEST)];
    Pieces.read(
        bytes,
        dtype,
        ByteOrder.LITTLE_ENDIAN,
        piece -> {
          int length = (int) piece.byteSize();
          if (in.readNBytes(buffer, 0, length) < length) {
            throw cutShort();
          }
          MemorySegment.copy(buffer, 0, piece, ValueLayout.JAVA_BYTE, 0, length);
        });
  }

  private byte[] bytes(int length) throws IOException {
    byte[] bytes = in.readNBytes(length); // It allocates as the bytes arrive.
    if (bytes.length < length) {
      throw cutShort();
    }
    return bytes;
  }

  private long number() throws IOException {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      int next = in.read();
      if (next < 0) {
        throw cutShort();
      }
      value |= (next & 0x7FL) << shift;
      if (next < 0x80) {
        return value;
      }
    }
    throw damaged("a number has more than 64 bits");
  }
}
