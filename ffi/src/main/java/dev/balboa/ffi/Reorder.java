package dev.balboa.ffi;

import dev.balboa.ffi.bindings.Dnnl;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.function.Function;

/** Copies weights between a plain layout and the one that a primitive has chosen. */
final class Reorder {
  private Reorder() {}

  /** Runs the reorder of a key, which decides both layouts. */
  static void run(
      PrimitiveCache.Key key,
      Function<Descriptors, Optional<Primitive>> factory,
      long from,
      long to) {
    try (Lease lease = PrimitiveCache.SHARED.lease(key, factory)) {
      if (lease == null) {
        // Every reorder has an implementation.
        throw new OutOfMemoryError("oneDNN has no memory to lay out some weights.");
      }
      Primitive reorder = lease.primitive();
      if (reorder.scratchBytes() == 0) {
        reorder.run(from, to, 0, 0);
        return;
      }
      try (Arena arena = Arena.ofConfined()) {
        reorder.run(from, to, 0, arena.allocate(reorder.scratchBytes(), 64).address());
      }
    }
  }

  static Optional<Primitive> create(Descriptors descriptors, MemorySegment from, MemorySegment to) {
    return descriptors
        .operation(out ->
            Dnnl.dnnl_reorder_primitive_desc_create(
                out, from, Engine.CPU, to, Engine.CPU, Engine.ATTRIBUTES))
        .map(operation -> new Primitive(operation, Dnnl.DNNL_ARG_SRC(), Dnnl.DNNL_ARG_DST()));
  }
}
