package dev.balboa.internal.cpu;

import dev.balboa.internal.storage.MemoryLimit;
import dev.balboa.internal.storage.Storage;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Workspace;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;

/**
 * A filter's or a matrix's note of its packed copies, and of what a kernel must know before it may
 * use one. Each copy is kept from its second use on, if there is room, since batches of different
 * sizes may take turns with two layouts.
 */
public final class PackedWeights {
  /** What takes a pass over the weights to find out. */
  public enum Property {
    /** No element is infinite or NaN. */
    FINITE,
    /** No tap of a filter is all zeros. */
    USES_EVERY_TAP,
    /** No product of bytes saturates. */
    SMALL_ELEMENTS,
    /** A float holds the product of each column with any bytes. */
    SMALL_SUMS
  }

  private final Map<Property, Boolean> properties = new ConcurrentHashMap<>();
  private final Set<Object> used = ConcurrentHashMap.newKeySet();
  private final Map<Object, Storage> copies = new ConcurrentHashMap<>();

  private PackedWeights() {}

  /** Returns the note of some weights. */
  public static PackedWeights of(Dense weights) {
    if (weights.derived() instanceof PackedWeights known) {
      return known;
    }
    PackedWeights note = new PackedWeights();
    weights.setDerived(note);
    return note;
  }

  /** Returns whether the weights have a property, which only the first call tests. */
  public boolean has(Property property, BooleanSupplier test) {
    Boolean known = properties.get(property);
    if (known == null) {
      known = test.getAsBoolean();
      properties.put(property, known);
    }
    return known;
  }

  /**
   * Returns the address of a packed copy, valid while the workspace is open.
   *
   * @param layout tells it from the other copies
   * @param packing writes it at an address
   */
  public long addressOf(Object layout, long bytes, Workspace work, LongConsumer packing) {
    Storage copy = copies.get(layout);
    if (copy == null) {
      if (used.add(layout) || bytes <= Storage.LARGEST_ON_HEAP || !MemoryLimit.canSpare(bytes)) {
        long address = work.temporary(bytes);
        packing.accept(address);
        return address;
      }
      copy = Storage.unscoped(bytes);
      packing.accept(copy.address());
      copies.put(layout, copy);
    }
    work.hold(copy);
    return copy.address();
  }
}
