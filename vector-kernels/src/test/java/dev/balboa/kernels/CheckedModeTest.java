package dev.balboa.kernels;

import static dev.balboa.kernels.formula.Element.FLOAT32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.balboa.kernels.machine.Bounds;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Scratch;
import dev.balboa.kernels.machine.Unchecked;
import java.lang.foreign.Arena;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The tests run in checked mode, so these show that it would catch a kernel's fault. */
@Tag("kernels")
class CheckedModeTest {
  private static final Elementwise NEGATE =
      Elementwise.of("negate", List.of(FLOAT32), FLOAT32, x -> x.getFirst().neg());

  @ParameterizedTest
  @CsvSource({"1025, 0, 4", "1024, 4, 4", "1024, -4, 4", "513, 0, 8", "2, 0, -4", "2, 0, 1000000"})
  void aLoopThatWouldStrayIsStopped(long count, long offset, long stride) {
    try (Arena arena = Arena.ofConfined()) {
      Buffer block = Buffer.dirty(arena, FLOAT32, 1024);
      Operand stray = new Operand(block.address() + offset, new long[] {stride});
      Operand sound = Buffer.dirty(arena, FLOAT32, count).dense(count);
      long[] sizes = {count};
      assertThatThrownBy(() -> NEGATE.run(sizes, sound, stray)).isInstanceOf(AssertionError.class);
      assertThatThrownBy(() -> NEGATE.run(sizes, stray, sound)).isInstanceOf(AssertionError.class);
    }
  }

  @Test
  void oneAccessPastTheEndIsStopped() {
    try (Scratch scratch = Scratch.open()) {
      long address = scratch.allocate(12);
      assertThatThrownBy(() -> Memory.getLong(address + 8))
          .hasMessageContaining("8 bytes at offset 8 of a block of 12 bytes");
      assertThatThrownBy(() -> Memory.clear(address, 13)).isInstanceOf(AssertionError.class);
    }
  }

  @Test
  void memoryIsPoisonedBeforeAndAfterItsUse() {
    try (Arena arena = Arena.ofConfined()) {
      long address = arena.allocate(4 + Bounds.GUARD_BYTES).address();
      Bounds.open(address, 4);
      assertThat(Memory.getFloat(address)).isNaN();
      Memory.setFloat(address, 1);
      Bounds.close(address);
      assertThat(Unchecked.getFloat(address)).isNaN();
      assertThatThrownBy(() -> Memory.getFloat(address)).isInstanceOf(AssertionError.class);
      assertThatThrownBy(() -> Bounds.close(address)).hasMessageContaining("released twice");
    }
  }

  @Test
  void anUnwatchedWritePastTheEndIsFoundOnRelease() {
    try (Arena arena = Arena.ofConfined()) {
      long address = arena.allocate(4 + Bounds.GUARD_BYTES).address();
      Bounds.open(address, 4);
      Unchecked.setFloat(address + 4, 1);
      assertThatThrownBy(() -> Bounds.close(address)).hasMessageContaining("past the end");
    }
  }
}
