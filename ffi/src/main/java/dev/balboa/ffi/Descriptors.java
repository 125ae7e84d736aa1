package dev.balboa.ffi;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.balboa.ffi.bindings.Dnnl;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;

/** Makes the descriptors needed to create one primitive, and destroys them when closed. */
final class Descriptors implements AutoCloseable {
  private final Arena arena = Arena.ofConfined();
  private final List<MemorySegment> memories = new ArrayList<>();
  private final List<MemorySegment> operations = new ArrayList<>();

  /** Whether a tensor is under 2 GB. Many of oneDNN's kernels keep byte offsets in 32 bits. */
  static boolean fits(long[] sizes) {
    double bytes = Float.BYTES;
    for (long size : sizes) {
      bytes *= (double) size;
    }
    return bytes <= Integer.MAX_VALUE;
  }

  /** Returns the memory descriptor of an argument of a primitive descriptor, which owns it. */
  static MemorySegment argument(MemorySegment operation, int argument) {
    return Dnnl.dnnl_primitive_desc_query_md(operation, Dnnl.dnnl_query_exec_arg_md(), argument);
  }

  /**
   * As {@link #fits(long[])}, for an argument whose layout oneDNN has chosen and may have padded.
   */
  static boolean fits(MemorySegment operation, int argument) {
    return Dnnl.dnnl_memory_desc_get_size(argument(operation, argument)) <= Integer.MAX_VALUE;
  }

  MemorySegment array(long[] values) {
    return arena.allocate(JAVA_LONG, Dnnl.DNNL_MAX_NDIMS()).copyFrom(MemorySegment.ofArray(values));
  }

  /** Describes dense channels-last data, given sizes in oneDNN's order: batch, channels, space. */
  MemorySegment channelsLast(long[] sizes) {
    long[] strides = new long[sizes.length];
    strides[1] = 1;
    long stride = sizes[1];
    for (int axis = sizes.length - 1; axis >= 2; axis--) {
      strides[axis] = stride;
      stride *= sizes[axis];
    }
    strides[0] = stride;
    return strided(sizes, strides);
  }

  MemorySegment strided(long[] sizes, long[] strides) {
    return strided(Dnnl.dnnl_f32(), sizes, strides);
  }

  MemorySegment strided(int type, long[] sizes, long[] strides) {
    return memory(out ->
        Dnnl.dnnl_memory_desc_create_with_strides(
            out, sizes.length, array(sizes), type, array(strides)));
  }

  /** Describes a tensor whose layout the primitive chooses. */
  MemorySegment anyLayout(int type, long[] sizes) {
    return memory(out ->
        Dnnl.dnnl_memory_desc_create_with_tag(
            out, sizes.length, array(sizes), type, Dnnl.dnnl_format_tag_any()));
  }

  /** Makes a primitive descriptor, or nothing where oneDNN has no implementation. */
  Optional<MemorySegment> operation(ToIntFunction<MemorySegment> call) {
    Optional<MemorySegment> operation = Status.createIfImplemented("plan an operation", call);
    operation.ifPresent(operations::add);
    return operation;
  }

  private MemorySegment memory(ToIntFunction<MemorySegment> call) {
    MemorySegment memory = Status.create("describe a tensor", call);
    memories.add(memory);
    return memory;
  }

  @Override
  public void close() {
    arena.close();
    for (MemorySegment operation : operations) {
      Status.check(Dnnl.dnnl_primitive_desc_destroy(operation), "destroy a descriptor");
    }
    for (MemorySegment memory : memories) {
      Status.check(Dnnl.dnnl_memory_desc_destroy(memory), "destroy a descriptor");
    }
  }

  /** Returns the name of the kernel that oneDNN chose for an operation. */
  static String implementation(MemorySegment operation) {
    int query = Dnnl.dnnl_query_impl_info_str();
    return Status.create(
            "name a kernel", out -> Dnnl.dnnl_primitive_desc_query(operation, query, 0, out))
        .getString(0);
  }

  /** Returns whether that kernel multiplies with the plain loop of {@link OneDnn#hasFastSgemm}. */
  static boolean usesReferenceGemm(MemorySegment operation) {
    return implementation(operation).contains("gemm:ref");
  }
}
