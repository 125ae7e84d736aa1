package dev.balboa.internal.cpu.window;

import dev.balboa.internal.storage.MemoryLimit;
import dev.balboa.internal.storage.Storage;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Workspace;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;

/**
 * A finite filter's note of the layouts that it has been packed in. Each is kept from its second
 * use on, if there is room, since batches of different sizes may take turns with two.
 */
final class PackedFilter {
  private final Set<Object> used = ConcurrentHashMap.newKeySet();
  private final Map<Object, Storage> copies = new ConcurrentHashMap<>();

  private PackedFilter() {}

  /** Returns whether a filter has been packed in this layout. */
  static boolean isIn(Object layout, Dense filter) {
    return filter.derived() instanceof PackedFilter note && note.used.contains(layout);
  }

  /**
   * Returns the address of a packed filter, valid while the workspace is open.
   *
   * @param packing writes it at an address
   */
  static long addressOf(
      Dense filter, Object layout, long bytes, Workspace work, LongConsumer packing) {
    PackedFilter note = filter.derived() instanceof PackedFilter known ? known : new PackedFilter();
    Storage copy = note.copies.get(layout);
    if (copy == null) {
      filter.setDerived(note);
      if (note.used.add(layout)
          || bytes <= Storage.LARGEST_ON_HEAP
          || !MemoryLimit.canSpare(bytes)) {
        long address = work.temporary(bytes);
        packing.accept(address);
        return address;
      }
      copy = Storage.unscoped(bytes);
      packing.accept(copy.address());
      note.copies.put(layout, copy);
    }
    work.hold(copy);
    return copy.address();
  }
}
