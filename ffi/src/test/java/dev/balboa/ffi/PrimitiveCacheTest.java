package dev.balboa.ffi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.balboa.ffi.bindings.Dnnl;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

@NeedsOneDnn
class PrimitiveCacheTest {
  private record Sized(double bytes) implements PrimitiveCache.Key {}

  private final PrimitiveCache cache = new PrimitiveCache(2, 100);
  private final List<Long> created = new ArrayList<>();

  /** Leases a primitive that copies so many floats, and counts as that many bytes. */
  private Lease copier(long size) {
    return cache.lease(
        new Sized((double) size),
        descriptors -> {
          created.add(size);
          MemorySegment data = descriptors.strided(new long[] {size}, new long[] {1});
          return descriptors
              .operation(out ->
                  Dnnl.dnnl_reorder_primitive_desc_create(
                      out, data, Engine.CPU, data, Engine.CPU, Engine.ATTRIBUTES))
              .map(operation -> new Primitive(operation, Dnnl.DNNL_ARG_SRC(), Dnnl.DNNL_ARG_DST()));
        });
  }

  @Test
  void evictsTheLeastRecentlyUsed() {
    LongStream.of(1, 2, 1, 3, 1, 2).forEach(size -> copier(size).close());
    assertThat(created).containsExactly(1L, 2L, 3L, 2L);
  }

  @Test
  void evictsToKeepWithinItsBytesAndRefusesWhatCannotFit() {
    LongStream.of(60, 40, 60, 50, 60, 100, 100).forEach(size -> copier(size).close());
    assertThat(copier(101)).isNull();
    assertThat(created).containsExactly(60L, 40L, 50L, 60L, 100L);
  }

  @Test
  void aShortageOfMemoryLeavesTheWorkToJavaAndIsNotRemembered() {
    Lease none =
        cache.lease(
            new Sized(3),
            _ -> {
              Status.check(Dnnl.dnnl_out_of_memory(), "create a primitive");
              throw new AssertionError();
            });
    assertThat(none).isNull();
    copier(3).close();
    assertThat(created).containsExactly(3L);
  }

  @Test
  void destroysAnEvictedPrimitiveOnceItsLeaseIsClosed() {
    Primitive primitive;
    try (Lease lease = copier(3);
        Blocks blocks = new Blocks()) {
      primitive = lease.primitive();
      copier(4).close();
      copier(5).close();
      long copy = blocks.floats(3);
      primitive.run(blocks.of(1, 2, 3), copy, 0, 0);
      assertThat(Blocks.read(copy, 3)).containsExactly(1, 2, 3);
    }
    assertThatThrownBy(primitive::retain).hasMessageContaining("destroyed");
  }
}
