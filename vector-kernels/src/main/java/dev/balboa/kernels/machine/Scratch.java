package dev.balboa.kernels.machine;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Working memory for the length of one call, not zeroed.
 *
 * <p>Buffers rest in a few shared slots rather than in thread locals, so that thousands of
 * short-lived threads cost no more memory than the few that run at once.
 */
public final class Scratch implements AutoCloseable {
  private static final int ALIGNMENT = 64;
  private static final long FIRST_SIZE = 32 << 10;
  private static final long LARGEST_KEPT = 4 << 20;
  private static final int SLOTS =
      Integer.highestOneBit(Runtime.getRuntime().availableProcessors()) * 8;

  /** Slots lie a cache line apart, since each is written by another core. */
  private static final int SPACING = 16;

  private static final AtomicReferenceArray<@Nullable Scratch> IDLE =
      new AtomicReferenceArray<>(SLOTS * SPACING);

  private MemorySegment buffer = Arena.ofAuto().allocate(FIRST_SIZE, ALIGNMENT);
  private final List<Long> opened = new ArrayList<>();
  private long used;
  private @Nullable Arena overflow;

  private Scratch() {}

  /** Takes a buffer, which the same thread must close. */
  public static Scratch open() {
    for (int i = 0; i < SLOTS; i++) {
      int slot = slot(i);
      Scratch idle = IDLE.getPlain(slot) == null ? null : IDLE.getAndSet(slot, null);
      if (idle != null) {
        return idle;
      }
    }
    return new Scratch();
  }

  /** Returns the address of that many bytes, which last until {@link #close}. */
  public long allocate(long bytes) {
    long address = reserve(bytes + Bounds.GUARD_BYTES);
    if (Bounds.CHECKED) {
      Bounds.open(address, bytes);
      opened.add(address);
    }
    return address;
  }

  @SuppressWarnings("MustBeClosedChecker") // close() closes the overflow arena.
  private long reserve(long bytes) {
    long start = used;
    used += (bytes + ALIGNMENT - 1) & -ALIGNMENT;
    if (used <= buffer.byteSize()) {
      return buffer.address() + start;
    }
    if (overflow == null) {
      overflow = Arena.ofConfined();
    }
    return overflow.allocate(bytes, ALIGNMENT).address();
  }

  @Override
  public void close() {
    if (Bounds.CHECKED) {
      opened.forEach(Bounds::close);
      opened.clear();
    }
    if (overflow != null) {
      overflow.close();
      overflow = null;
      if (used <= LARGEST_KEPT) {
        buffer = Arena.ofAuto().allocate(Long.highestOneBit(used - 1) * 2, ALIGNMENT);
      }
    }
    used = 0;
    for (int i = 0; i < SLOTS; i++) {
      int slot = slot(i);
      if (IDLE.getPlain(slot) == null) {
        // Two threads may pick one slot. The loser's buffer is then left to the collector.
        IDLE.setRelease(slot, this);
        return;
      }
    }
  }

  /** A thread starts at a slot of its own, to get back a buffer that is still in its cache. */
  private static int slot(int attempt) {
    return (((int) Thread.currentThread().threadId() * 5 + attempt) & (SLOTS - 1)) * SPACING;
  }
}
