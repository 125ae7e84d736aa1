package dev.balboa.ffi;

import dev.balboa.ffi.bindings.Dnnl;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.function.ToIntFunction;

/** Turns oneDNN's status codes into exceptions. */
final class Status {
  /** oneDNN's own shortage of memory, as against the heap's. */
  static final class OutOfMemory extends OutOfMemoryError {
    private static final long serialVersionUID = 1;

    OutOfMemory(String message) {
      super(message);
    }
  }

  private Status() {}

  static void check(int status, String action) {
    if (status == Dnnl.dnnl_success()) {
      return;
    }
    String message =
        "oneDNN could not %s: %s.".formatted(action, Dnnl.dnnl_status2str(status).getString(0));
    if (status == Dnnl.dnnl_out_of_memory()) {
      throw new OutOfMemory(message);
    }
    throw new IllegalStateException(message);
  }

  /** Makes a call that writes a new handle through its argument, and returns that handle. */
  static MemorySegment create(String action, ToIntFunction<MemorySegment> call) {
    return createIfImplemented(action, call)
        .orElseThrow(() -> new IllegalStateException("oneDNN has no way to " + action + "."));
  }

  /** As {@link #create}, but empty where oneDNN has no implementation. */
  static Optional<MemorySegment> createIfImplemented(
      String action, ToIntFunction<MemorySegment> call) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment result = arena.allocate(Dnnl.C_POINTER);
      int status = call.applyAsInt(result);
      if (status == Dnnl.dnnl_unimplemented()) {
        return Optional.empty();
      }
      check(status, action);
      return Optional.of(result.get(Dnnl.C_POINTER, 0));
    }
  }
}
