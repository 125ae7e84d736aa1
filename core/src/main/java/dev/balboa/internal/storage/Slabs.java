package dev.balboa.internal.storage;

import dev.balboa.ffi.NativeMemory;
import dev.balboa.internal.storage.Extents.Extent;
import java.util.HashSet;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/**
 * Cuts blocks from slabs of the system's memory, so that small ones lie on huge pages too, and the
 * pages of a freed block serve any other size. A new page can take a virtual machine fifty times as
 * long to write as a used one. Not thread-safe.
 */
final class Slabs {
  static final long SLAB_BYTES = 64 << 20;

  /** A larger block is the system's own. */
  static final long LARGEST_CUT = SLAB_BYTES / 2;

  private final NavigableSet<Long> starts = new TreeSet<>();

  /**
   * The slabs that have given pages back, and so are kept off huge pages, with which Linux would
   * fill their gaps again.
   */
  private final Set<Long> thinned = new HashSet<>();

  /** The free space that has pages. */
  private final Extents dirty = new Extents(starts);

  /** The free space that has none. */
  private final Extents clean = new Extents(starts);

  /** Returns whether blocks of a capacity lie in slabs. */
  static boolean cuts(long capacity) {
    return capacity <= LARGEST_CUT;
  }

  /** Returns the free bytes that have pages. */
  long dirtyBytes() {
    return dirty.bytes();
  }

  /** Returns a block whose pages have been used before, or 0 if there is none. */
  long reuse(long capacity) {
    return cuts(capacity) ? dirty.take(capacity) : 0;
  }

  /** Returns a block of new pages, of which only so many bytes may get used. */
  long allocate(long capacity, long inUse) {
    if (!cuts(capacity)) {
      return NativeMemory.allocate(capacity, inUse);
    }
    long address = clean.take(capacity);
    if (address == 0) {
      address = NativeMemory.allocate(SLAB_BYTES);
      starts.add(address);
      clean.add(address + capacity, SLAB_BYTES - capacity);
    } else if (thinned.remove(slabOf(address))) {
      NativeMemory.useHugePages(slabOf(address), SLAB_BYTES, true);
    }
    return address;
  }

  void free(long address, long capacity) {
    if (cuts(capacity)) {
      dirty.add(address, capacity);
    } else {
      NativeMemory.free(address, capacity);
    }
  }

  /** Gives pages back to the system, until at most so many dirty bytes are left. */
  void purgeTo(long limit) {
    while (dirty.bytes() > Math.max(0, limit)) {
      Extent purged = dirty.takeLongest();
      Extent gap = clean.add(purged.address(), purged.bytes());
      long slab = slabOf(gap.address());
      if (gap.bytes() == SLAB_BYTES) {
        clean.remove(gap);
        starts.remove(slab);
        thinned.remove(slab);
        NativeMemory.free(slab, SLAB_BYTES);
      } else {
        if (thinned.add(slab)) {
          NativeMemory.useHugePages(slab, SLAB_BYTES, false);
        }
        NativeMemory.discard(gap.address(), gap.bytes());
      }
    }
  }

  private long slabOf(long address) {
    return Objects.requireNonNull(starts.floor(address));
  }
}
