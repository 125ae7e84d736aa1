package dev.balboa.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SlabsTest {
  private static final long MB = 1 << 20;

  @Test
  void freedNeighboursServeALargerBlock() {
    Slabs slabs = new Slabs();
    long[] blocks = LongStream.range(0, 4).map(_ -> slabs.allocate(MB, MB)).toArray();
    IntStream.of(2, 0, 1).forEach(i -> slabs.free(blocks[i], MB));
    assertThat(slabs.reuse(4 * MB)).isZero();
    assertThat(slabs.reuse(3 * MB)).isEqualTo(blocks[0]);
    assertThat(slabs.dirtyBytes()).isZero();
    slabs.free(blocks[0], 4 * MB);
    slabs.purgeTo(0);
    assertThat(slabs.reuse(MB)).isZero();
  }

  @Test
  void staleMemoryIsKeptUpToAnAllowance() {
    IdleMemory idle = new IdleMemory();
    long address = idle.allocate(MB, MB);
    idle.blocks().add(address, MB);
    IntStream.range(0, 3).forEach(_ -> idle.freeStale(MB));
    assertThat(idle.bytes()).isEqualTo(MB);
    idle.freeStale(0);
    assertThat(idle.bytes()).isZero();
  }

  @Test
  void rangesDoNotJoinAcrossABorder() {
    Extents free = new Extents(Set.of(200L));
    free.add(200, 100);
    free.add(100, 100);
    assertThat(free.take(101)).isZero();
    assertThat(free.add(300, 50)).isEqualTo(new Extents.Extent(200, 150));
  }

  @Test
  void blocksInUseNeverOverlapAndOutlastEveryPurge() {
    record Block(long address, long capacity, long mark) {}
    Random random = new Random(0);
    IdleMemory idle = new IdleMemory();
    List<Block> used = new ArrayList<>();
    for (int step = 0; step < 3000 || !used.isEmpty(); step++) {
      if (step < 3000 && random.nextInt(200) >= used.size()) {
        long capacity =
            IdleBlocks.capacityFor((long) (4097 * Math.pow(2, 11 * random.nextDouble())));
        long salvaged = idle.salvage(capacity);
        long address = salvaged != 0 ? salvaged : idle.allocate(capacity, capacity);
        assertThat(used)
            .noneMatch(other ->
                other.address() < address + capacity
                    && address < other.address() + other.capacity());
        // Touching each block would make the test slow where new pages are.
        used.add(new Block(address, capacity, step % 30 == 0 ? step : 0));
        if (used.getLast().mark() != 0) {
          ends(address, capacity)
              .forEach(end -> end.set(ValueLayout.JAVA_LONG, 0, used.getLast().mark()));
        }
      } else {
        Block block = used.remove(random.nextInt(used.size()));
        if (block.mark() != 0) {
          assertThat(ends(block.address(), block.capacity()))
              .allMatch(end -> end.get(ValueLayout.JAVA_LONG, 0) == block.mark());
        }
        idle.blocks().add(block.address(), block.capacity());
      }
      if (step % 100 == 0) {
        long limit = random.nextLong(20 * MB);
        idle.shrinkTo(limit);
        assertThat(idle.bytes()).isLessThanOrEqualTo(limit);
      }
    }
    idle.shrinkTo(0);
    assertThat(idle.bytes()).isZero();
  }

  @SuppressWarnings("restricted")
  private static List<MemorySegment> ends(long address, long capacity) {
    return LongStream.of(address, address + capacity - Long.BYTES)
        .mapToObj(at -> MemorySegment.ofAddress(at).reinterpret(Long.BYTES))
        .toList();
  }
}
