package dev.balboa.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class IdleBlocksTest {
  @Test
  void eachCapacityGetsOnlyItsOwnBlocks() {
    List<Long> capacities = new ArrayList<>();
    for (long bytes = 4097; bytes < 1L << 42; bytes = capacities.getLast() + 1) {
      capacities.add(IdleBlocks.capacityFor(bytes));
      assertThat(capacities.getLast())
          .isBetween(bytes, bytes + bytes / (bytes > 1L << 29 ? 64 : 4));
    }
    IdleBlocks idle = new IdleBlocks();
    capacities.forEach(capacity -> idle.add(/* address= */ -capacity, capacity));
    assertThat(capacities).allMatch(capacity -> idle.take(capacity) == -capacity);
    assertThat(idle.bytes()).isZero();
  }
}
