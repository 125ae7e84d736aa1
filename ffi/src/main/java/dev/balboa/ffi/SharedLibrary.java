package dev.balboa.ffi;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * Opens shared libraries for the life of the process. It does not use {@link System#load}, which
 * lets only one class loader have a library.
 */
final class SharedLibrary {
  /** How a 64-bit little-endian ELF file starts, which is all that we run on Linux. */
  private static final ByteBuffer ELF = ByteBuffer.wrap(new byte[] {0x7f, 'E', 'L', 'F', 2, 1});

  // Offsets in the ELF header, and in each entry of its table of segments.
  private static final int TABLE_OFFSET = 32;
  private static final int ENTRY_COUNT = 56;
  private static final int HEADER_BYTES = 64;
  private static final int SEGMENT_OFFSET = 8;
  private static final int SEGMENT_BYTES = 32;
  private static final int ENTRY_BYTES = 56;

  private SharedLibrary() {}

  static SymbolLookup open(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      throw new IOException(file + " is not a file");
    }
    if (isTruncated(file)) {
      throw new IOException(file + " is truncated");
    }
    try {
      return onSpareThread(() -> SymbolLookup.libraryLookup(file, Arena.global()));
    } catch (IllegalArgumentException e) {
      System.load(file.toAbsolutePath().toString()); // Fails too, but gives the linker's reason.
      throw e;
    }
  }

  /** Opens the library of a name that the process has open, or else the system's. */
  static SymbolLookup open(String name) throws IOException {
    try {
      return onSpareThread(() -> SymbolLookup.libraryLookup(name, Arena.global()));
    } catch (IllegalArgumentException e) {
      throw new IOException("found no usable " + name + " on the system", e);
    }
  }

  /**
   * Under OMP_PROC_BIND or OMP_PLACES, GNU OpenMP ties the thread that loads it to one core, and
   * every thread that this one starts inherits that.
   */
  private static SymbolLookup onSpareThread(Supplier<SymbolLookup> open) {
    Executor spare = task -> Thread.ofPlatform().name("balboa-loader").daemon().start(task);
    try {
      return CompletableFuture.supplyAsync(open, spare).join(); // An interrupt does not end this.
    } catch (CompletionException e) {
      throw Downcalls.unchecked(e.getCause() == null ? e : e.getCause());
    }
  }

  /** Linux maps segments that a file is too short for, and kills the process that reads them. */
  private static boolean isTruncated(Path file) throws IOException {
    ByteBuffer head;
    try (InputStream in = new FileInputStream(file.toFile())) {
      head = ByteBuffer.wrap(in.readNBytes(4096)).order(ByteOrder.LITTLE_ENDIAN);
    }
    if (head.limit() < HEADER_BYTES || !head.slice(0, ELF.limit()).equals(ELF)) {
      return false; // The linker says what is wrong with it.
    }
    long table = head.getLong(TABLE_OFFSET);
    for (int i = 0; i < head.getChar(ENTRY_COUNT); i++) {
      long entry = table + (long) i * ENTRY_BYTES;
      if (entry >= 0
          && entry <= head.limit() - ENTRY_BYTES
          && head.getLong((int) entry + SEGMENT_OFFSET) + head.getLong((int) entry + SEGMENT_BYTES)
              > Files.size(file)) {
        return true;
      }
    }
    return false;
  }
}
