package dev.balboa.ffi;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.balboa.ffi.bindings.Dnnl;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;

/** Where each element of a tensor lies, copied out of a oneDNN memory descriptor. */
record Layout(
    long bytes,
    List<Long> sizes,
    List<Long> paddedSizes,
    List<Long> strides,
    List<Long> blockSizes,
    List<Long> blockAxes) {

  static Layout of(MemorySegment descriptor) {
    int rank = count(descriptor, Dnnl.dnnl_query_ndims_s32());
    int blocks = count(descriptor, Dnnl.dnnl_query_inner_nblks_s32());
    return new Layout(
        Dnnl.dnnl_memory_desc_get_size(descriptor),
        list(descriptor, Dnnl.dnnl_query_dims(), rank),
        list(descriptor, Dnnl.dnnl_query_padded_dims(), rank),
        list(descriptor, Dnnl.dnnl_query_strides(), rank),
        list(descriptor, Dnnl.dnnl_query_inner_blks(), blocks),
        list(descriptor, Dnnl.dnnl_query_inner_idxs(), blocks));
  }

  private static int count(MemorySegment descriptor, int query) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment result = arena.allocate(JAVA_INT);
      Status.check(Dnnl.dnnl_memory_desc_query(descriptor, query, result), "read a layout");
      return result.get(JAVA_INT, 0);
    }
  }

  private static List<Long> list(MemorySegment descriptor, int query, int length) {
    MemorySegment array =
        Status.create("read a layout", out -> Dnnl.dnnl_memory_desc_query(descriptor, query, out));
    return IntStream.range(0, length).mapToObj(i -> array.getAtIndex(JAVA_LONG, i)).toList();
  }
}
