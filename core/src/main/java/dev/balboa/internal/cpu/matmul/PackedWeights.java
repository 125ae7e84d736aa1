package dev.balboa.internal.cpu.matmul;

import dev.balboa.ffi.PanelProduct;
import dev.balboa.internal.storage.MemoryLimit;
import dev.balboa.internal.storage.Storage;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Workspace;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/** A matrix's note of its packed panels. They are kept from its second use on, if there is room. */
final class PackedWeights {
  private final Map<Object, Storage> panels = new ConcurrentHashMap<>();
  private final PanelProduct.Kind kind;
  private volatile boolean keeps;

  private PackedWeights(PanelProduct.Kind kind) {
    this.kind = kind;
  }

  /** Notes a use of some weights. On the first, it asks for the kind of product that they suit. */
  static PackedWeights of(Dense weights, Supplier<PanelProduct.Kind> kind) {
    if (weights.derived() instanceof PackedWeights note) {
      if (!note.keeps) {
        note.keeps = true;
      }
      return note;
    }
    PackedWeights note = new PackedWeights(kind.get());
    weights.setDerived(note);
    return note;
  }

  PanelProduct.Kind kind() {
    return kind;
  }

  /**
   * Returns the address of a packed panel, valid while the workspace is open.
   *
   * @param panel tells it from the others, and from other layouts
   * @param packing writes it at an address
   */
  long addressOf(Object panel, long bytes, Workspace work, LongConsumer packing) {
    Storage copy = panels.get(panel);
    if (copy == null) {
      if (!keeps || bytes <= Storage.LARGEST_ON_HEAP || !MemoryLimit.canSpare(bytes)) {
        long address = work.temporary(bytes);
        packing.accept(address);
        return address;
      }
      copy = Storage.unscoped(bytes);
      packing.accept(copy.address());
      panels.put(panel, copy);
    }
    work.hold(copy);
    return copy.address();
  }
}
