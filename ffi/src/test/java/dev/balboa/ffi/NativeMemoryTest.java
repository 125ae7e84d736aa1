package dev.balboa.ffi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NativeMemoryTest {
  @ParameterizedTest
  @ValueSource(longs = {0, 1, 63, 4096, 20_000, (2 << 20) - 1, 2 << 20, (5 << 20) + 3})
  void blocksAreAlignedAndFreeingOneLeavesItsNeighbours(long bytes) {
    long[] blocks = LongStream.generate(() -> NativeMemory.allocate(bytes)).limit(6).toArray();
    for (long block : blocks) {
      assertThat(block % (OS.LINUX.isCurrentOs() && bytes >= 2 << 20 ? 2 << 20 : 64)).isZero();
      segment(block, bytes).fill((byte) 7);
    }
    byte[] sevens = new byte[(int) bytes];
    Arrays.fill(sevens, (byte) 7);
    for (int i : new int[] {1, 4, 2, 0, 5, 3}) {
      assertThat(segment(blocks[i], bytes).mismatch(MemorySegment.ofArray(sevens))).isEqualTo(-1);
      NativeMemory.free(blocks[i], bytes);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {40_000, 300_000, 4 << 20})
  @EnabledOnOs(OS.LINUX)
  void freeingLowersTheResidentSizeEvenBetweenLiveBlocks(long bytes) throws IOException {
    long total = 256 << 20;
    long[] blocks =
        LongStream.generate(() -> NativeMemory.allocate(bytes)).limit(total / bytes).toArray();
    LongStream.of(blocks).forEach(block -> segment(block, bytes).fill((byte) 1));
    long before = residentBytes();
    for (int i = 0; i < blocks.length; i += 2) {
      NativeMemory.free(blocks[i], bytes);
    }
    long released = before - residentBytes();
    for (int i = 1; i < blocks.length; i += 2) {
      NativeMemory.free(blocks[i], bytes);
    }
    assertThat(released).isGreaterThan(total / 3);
  }

  @ParameterizedTest
  @ValueSource(longs = {1L << 60, Long.MAX_VALUE})
  void failureNamesTheSize(long bytes) {
    assertThatThrownBy(() -> NativeMemory.allocate(bytes))
        .isInstanceOf(OutOfMemoryError.class)
        .hasMessageContaining(bytes + " bytes");
  }

  private static MemorySegment segment(long address, long bytes) {
    return MemorySegment.ofAddress(address).reinterpret(bytes);
  }

  private static long residentBytes() throws IOException {
    String pages = Files.readString(Path.of("/proc/self/statm")).split(" ", 3)[1];
    return Long.parseLong(pages) * Downcalls.callLibc("getpagesize");
  }
}
