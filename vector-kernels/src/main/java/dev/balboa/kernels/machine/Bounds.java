package dev.balboa.kernels.machine;

import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * Checked mode, which {@code -Dbalboa.checked=true} turns on: the list of the ranges that kernels
 * may touch.
 *
 * <p>Whoever hands out memory {@linkplain #open opens} its range, and closes it on taking it back.
 * An access that does not lie within one open range throws {@link AssertionError}. Memory is
 * poisoned at both ends of its life, so that reading what was never written gives NaN or -1.
 *
 * <p>Native code cannot be watched. Before calling it, {@linkplain #check check} the whole extent
 * of each operand. If it writes past an end all the same, closing the range finds the guard broken.
 *
 * <p>Outside checked mode these methods do nothing, and the JVM's compiler removes the calls.
 */
public final class Bounds {
  /** Whether checked mode is on. */
  public static final boolean CHECKED = Boolean.getBoolean("balboa.checked");

  /** How many bytes must be left free after each range. */
  public static final int GUARD_BYTES = CHECKED ? 64 : 0;

  /** A float of any width that is made of this byte is NaN. */
  public static final byte POISON = -1;

  private static final class Range {
    final long start;
    final long end;
    volatile boolean isOpen = true;

    Range(long start, long end) {
      this.start = start;
      this.end = end;
    }

    boolean holds(long address, long bytes) {
      return isOpen && address >= start && bytes >= 0 && bytes <= end - address;
    }
  }

  /** In a class of their own, which only checked mode loads. */
  private static final class Ranges {
    static final ConcurrentSkipListMap<Long, Range> OPEN = new ConcurrentSkipListMap<>();

    /** The range last found near each address. A race only costs a search. */
    static final @Nullable Range[] RECENT = new Range[4096];

    static int slot(long address) {
      return (int) (address >>> 8 ^ address >>> 20) & (RECENT.length - 1);
    }
  }

  private Bounds() {}

  /** Lets kernels use a range, after which there are {@link #GUARD_BYTES} to spare. */
  public static void open(long address, long bytes) {
    if (CHECKED) {
      Unchecked.ALL.asSlice(address, bytes + GUARD_BYTES).fill(POISON);
      Range range = new Range(address, address + bytes);
      Ranges.OPEN.put(address, range);
      Ranges.RECENT[Ranges.slot(address)] = range;
    }
  }

  /** Ends the use of the range that starts at an address. */
  public static void close(long address) {
    if (!CHECKED) {
      return;
    }
    Range range = Ranges.OPEN.remove(address);
    if (range == null) {
      throw new AssertionError("the memory at %#x was released twice".formatted(address));
    }
    range.isOpen = false;
    MemorySegment memory = Unchecked.ALL.asSlice(address, range.end - address);
    memory.fill(POISON);
    for (int at = 0; at < GUARD_BYTES; at += Long.BYTES) {
      if (Unchecked.getLong(range.end + at) != POISON) {
        throw new AssertionError(
            "something wrote past the end of the %s bytes at %#x"
                .formatted(memory.byteSize(), address));
      }
    }
  }

  /** Checks that some bytes lie within one open range, and returns their address. */
  public static long check(long address, long bytes) {
    if (CHECKED && bytes != 0) {
      Range recent = Ranges.RECENT[Ranges.slot(address)];
      if (recent == null || !recent.holds(address, bytes)) {
        Ranges.RECENT[Ranges.slot(address)] = find(address, bytes);
      }
    }
    return address;
  }

  private static Range find(long address, long bytes) {
    Map.Entry<Long, Range> below = Ranges.OPEN.floorEntry(address);
    if (below != null && below.getValue().holds(address, bytes)) {
      return below.getValue();
    }
    String place =
        below == null || address > below.getValue().end
            ? "outside all memory that is in use"
            : "at offset %s of a block of %s bytes"
                .formatted(address - below.getKey(), below.getValue().end - below.getKey());
    throw new AssertionError("a kernel was about to touch %s bytes %s".formatted(bytes, place));
  }
}
