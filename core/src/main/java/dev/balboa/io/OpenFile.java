package dev.balboa.io;

import dev.balboa.DType;
import dev.balboa.internal.files.Pieces;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;

/**
 * A file that tensors read from when they are first used. The collector closes it.
 *
 * <p>It is not mapped, since a native kernel would crash on a mapping whose file has been cut
 * short, and a tensor would change with a file that is written over. Nor is it read through a
 * channel, which any reader's interrupt would close for all.
 */
final class OpenFile {
  private final Path path;
  private final BasicFileAttributes atFirst;
  private final RandomAccessFile file;

  OpenFile(Path path) throws IOException {
    this.path = path;
    this.atFirst = Files.readAttributes(path, BasicFileAttributes.class);
    this.file = new RandomAccessFile(path.toFile(), "r");
  }

  /** Returns the channel, for reading the header. Closing it closes the file. */
  FileChannel channel() {
    return file.getChannel();
  }

  /** Returns the tensor whose little-endian elements start at some position. */
  Dense tensor(Source source, long position, Spec spec) {
    return Dense.deferred(
        spec,
        bytes -> {
          try {
            read(source, position, bytes, spec.dtype());
          } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
          }
        });
  }

  private synchronized void read(Source source, long position, MemorySegment bytes, DType dtype)
      throws IOException {
    byte[] buffer = new byte[(int) Math.min(bytes.byteSize(), 1 << 16)];
    file.seek(position);
    try {
      Pieces.read(
          bytes,
          dtype,
          ByteOrder.LITTLE_ENDIAN,
          piece -> {
            for (long at = 0; at < piece.byteSize(); at += buffer.length) {
              int count = (int) Math.min(buffer.length, piece.byteSize() - at);
              file.readFully(buffer, 0, count);
              MemorySegment.copy(MemorySegment.ofArray(buffer), 0, piece, at, count);
            }
          });
    } catch (EOFException e) {
      throw source.error("the file was cut short after it was opened. Open it again.", e);
    }
    if (hasChanged()) {
      throw source.error("the file was written over after it was opened. Open it again.");
    }
  }

  /** Renaming another file into its place, or deleting it, leaves the open one as it was. */
  private boolean hasChanged() throws IOException {
    try {
      BasicFileAttributes now = Files.readAttributes(path, BasicFileAttributes.class);
      return Objects.equals(now.fileKey(), atFirst.fileKey())
          && (now.size() != atFirst.size()
              || !now.lastModifiedTime().equals(atFirst.lastModifiedTime()));
    } catch (NoSuchFileException _) {
      return file.length() != atFirst.size();
    }
  }
}
