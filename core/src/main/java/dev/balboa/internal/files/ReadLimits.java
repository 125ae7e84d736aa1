package dev.balboa.internal.files;

import dev.balboa.internal.storage.MemoryLimit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/** The limits that several readers share. */
public final class ReadLimits {
  /** Of an archive, a header or an index. The largest published models have some 100,000. */
  public static final int MOST_ENTRIES = 500_000;

  private ReadLimits() {}

  /** Refuses folders, pipes and devices: readers need a file's size, or read its start twice. */
  public static long sizeOf(Path file) throws IOException {
    BasicFileAttributes kind = Files.readAttributes(file, BasicFileAttributes.class);
    if (!kind.isRegularFile()) {
      throw new IOException(
          file + (kind.isDirectory() ? ": is a folder." : ": is not a regular file."));
    }
    return kind.size();
  }

  /** Reads a whole file, unless it is past a limit, which the message gives in some words. */
  public static byte[] readWhole(Path file, int mostBytes, String rule) throws IOException {
    long size = sizeOf(file);
    if (size > mostBytes) {
      throw new IOException("%s: has %s bytes, but %s.".formatted(file, size, rule));
    }
    long heap = Runtime.getRuntime().maxMemory();
    if (size > heap) {
      throw new IOException(
          "%s: its %s bytes do not fit the heap of %s. Raise -Xmx.".formatted(file, size, heap));
    }
    return Files.readAllBytes(file);
  }

  /** Refuses so many bytes of tensors if they could not be had even with nothing else in memory. */
  public static void requireMemory(String source, long bytes) throws IOException {
    if (!MemoryLimit.allows(bytes)) {
      throw new IOException(
          "%s: its data is too large: %s bytes unpacked, and the limit on native memory is %s."
              .formatted(source, bytes, MemoryLimit.bytes()));
    }
  }
}
