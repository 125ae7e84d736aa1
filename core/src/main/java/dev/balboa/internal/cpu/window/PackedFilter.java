package dev.balboa.internal.cpu.window;

import dev.balboa.internal.storage.Storage;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Workspace;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A filter's note of its last use, which only a finite filter has.
 *
 * @param layout how it was packed
 * @param copy the packed filter, which is kept from the second use on
 */
record PackedFilter(Object layout, @Nullable Storage copy) {
  /** Returns whether a filter was last packed in this layout. */
  static boolean isIn(Object layout, Dense filter) {
    return filter.derived() instanceof PackedFilter note && note.layout().equals(layout);
  }

  /**
   * Returns the address of a packed filter, valid while the workspace is open.
   *
   * @param packing writes it at an address
   */
  static long addressOf(
      Dense filter, Object layout, long bytes, Workspace work, LongConsumer packing) {
    PackedFilter last =
        filter.derived() instanceof PackedFilter note && note.layout().equals(layout) ? note : null;
    Storage copy = last == null ? null : last.copy();
    if (copy != null) {
      work.hold(copy);
      return copy.address();
    }
    copy = last != null && bytes > Storage.LARGEST_ON_HEAP ? Storage.unscoped(bytes) : null;
    long address = copy == null ? work.temporary(bytes) : copy.address();
    packing.accept(address);
    PackedFilter note = new PackedFilter(layout, copy);
    work.hold(note);
    filter.setDerived(note);
    return address;
  }
}
