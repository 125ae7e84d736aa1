package dev.balboa.ffi;

import dev.balboa.ffi.bindings.Dnnl;
import dev.balboa.ffi.bindings.dnnl_exec_arg_t;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A oneDNN primitive that any number of threads may run at once. It counts its holders, and the
 * last one to let go destroys it.
 */
final class Primitive {
  private final MemorySegment handle;
  private final MemorySegment descriptor;
  private final int[] arguments;
  private final long scratchBytes;

  // Guarded by this. Calls are pooled here, not by thread, since threads may be short-lived.
  private final Deque<Call> idleCalls = new ArrayDeque<>();
  private int holders = 1;
  private final Map<Integer, Layout> layouts = new HashMap<>();

  /**
   * Creates a primitive with one holder.
   *
   * @param operation a primitive descriptor, which is copied
   * @param arguments the DNNL_ARG codes of up to four tensors, in the order of {@link #run}
   */
  Primitive(MemorySegment operation, int... arguments) {
    this.arguments = arguments.clone();
    handle = Status.create("create a primitive", out -> Dnnl.dnnl_primitive_create(out, operation));
    Unloading.releaseLater(Dnnl.dnnl_primitive_destroy$address(), handle.address(), 0);
    descriptor =
        Status.create(
            "read a primitive", out -> Dnnl.dnnl_primitive_get_primitive_desc(handle, out));
    scratchBytes = bytes(Dnnl.DNNL_ARG_SCRATCHPAD());
  }

  /** The primitive descriptor, valid while this is held. */
  MemorySegment descriptor() {
    return descriptor;
  }

  /** The memory descriptor of an argument, valid while this is held. */
  MemorySegment describe(int argument) {
    return Descriptors.argument(descriptor, argument);
  }

  /** The size of an argument, or 0 if the primitive has no use for it. */
  long bytes(int argument) {
    return Dnnl.dnnl_memory_desc_get_size(describe(argument));
  }

  synchronized Layout layout(int argument) {
    return layouts.computeIfAbsent(argument, code -> Layout.of(describe(code)));
  }

  long scratchBytes() {
    return scratchBytes;
  }

  /** The name of the kernel that oneDNN chose, such as {@code jit:avx2}. */
  String implementation() {
    return Descriptors.implementation(descriptor);
  }

  /** Runs on the calling thread. An address that the primitive has no use for is ignored. */
  void run(long first, long second, long third, long scratch) {
    run(first, second, third, 0, scratch);
  }

  /** Runs a primitive of four tensors. */
  void run(long first, long second, long third, long fourth, long scratch) {
    Call call = takeCall();
    try {
      call.bind(0, first);
      call.bind(1, second);
      call.bind(2, third);
      call.bind(3, fourth);
      call.bind(Call.SCRATCH, scratch);
      OneThread.run(call);
    } finally {
      giveBack(call);
    }
  }

  synchronized void retain() {
    if (holders == 0) {
      throw new IllegalStateException("The primitive has been destroyed.");
    }
    holders++;
  }

  synchronized void release() {
    if (--holders == 0) {
      idleCalls.forEach(Call::destroy);
      idleCalls.clear();
      Unloading.forget(handle.address());
      Status.check(Dnnl.dnnl_primitive_destroy(handle), "destroy a primitive");
    }
  }

  // A running call is a holder too, so closing a lease meanwhile cannot crash it.
  private synchronized Call takeCall() {
    retain();
    try {
      return idleCalls.isEmpty() ? new Call() : idleCalls.pop();
    } catch (RuntimeException | Error e) {
      release();
      throw e;
    }
  }

  private synchronized void giveBack(Call call) {
    idleCalls.push(call);
    release();
  }

  /** The stream and memory objects of one run at a time, kept since making them is slow. */
  private final class Call implements Runnable {
    static final int SCRATCH = 4;

    private final @Nullable MemorySegment[] memories = new MemorySegment[SCRATCH + 1];
    private final MemorySegment table = dnnl_exec_arg_t.allocateArray(SCRATCH + 1, Arena.ofAuto());
    private final MemorySegment stream =
        Status.create(
            "create a stream",
            out -> Dnnl.dnnl_stream_create(out, Engine.CPU, Dnnl.dnnl_stream_in_order()));
    private int count;

    Call() {
      Unloading.releaseLater(Dnnl.dnnl_stream_destroy$address(), stream.address(), 0);
      try {
        for (int slot = 0; slot < arguments.length; slot++) {
          addMemory(slot, arguments[slot]);
        }
        addMemory(SCRATCH, Dnnl.DNNL_ARG_SCRATCHPAD());
      } catch (RuntimeException | Error e) {
        destroy();
        throw e;
      }
    }

    private void addMemory(int slot, int argument) {
      if (bytes(argument) == 0) {
        return;
      }
      MemorySegment memory =
          Status.create(
              "create a memory object",
              out ->
                  Dnnl.dnnl_memory_create(out, describe(argument), Engine.CPU, MemorySegment.NULL));
      memories[slot] = memory;
      Unloading.releaseLater(Dnnl.dnnl_memory_destroy$address(), memory.address(), 0);
      MemorySegment entry = dnnl_exec_arg_t.asSlice(table, count++);
      dnnl_exec_arg_t.arg(entry, argument);
      dnnl_exec_arg_t.memory(entry, memory);
    }

    void bind(int slot, long address) {
      MemorySegment memory = memories[slot];
      if (memory != null) {
        Status.check(
            Dnnl.dnnl_memory_set_data_handle(memory, MemorySegment.ofAddress(address)),
            "take an address");
      }
    }

    @Override
    public void run() {
      Status.check(Dnnl.dnnl_primitive_execute(handle, stream, count, table), "run a primitive");
      Status.check(Dnnl.dnnl_stream_wait(stream), "finish a primitive");
    }

    void destroy() {
      for (MemorySegment memory : memories) {
        if (memory != null) {
          Unloading.forget(memory.address());
          Status.check(Dnnl.dnnl_memory_destroy(memory), "destroy a memory object");
        }
      }
      Unloading.forget(stream.address());
      Status.check(Dnnl.dnnl_stream_destroy(stream), "destroy a stream");
    }
  }
}
