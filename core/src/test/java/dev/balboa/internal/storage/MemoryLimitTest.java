package dev.balboa.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryLimitTest {
  @ParameterizedTest
  @CsvSource({
    "1000, 1000",
    "64k, 65536",
    "512M, 536870912",
    "1.5 GB, 1610612736",
    "2GiB, 2147483648"
  })
  void readsASizeAsPeopleWriteIt(String text, long bytes) {
    assertThat(MemoryLimit.parse(text)).isEqualTo(bytes);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-1", "much", "50%", "1,5g"})
  void refusesOtherText(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> MemoryLimit.parse(text))
        .withMessageContainingAll("balboa.memory.limit", '"' + text + '"');
  }

  @Test
  void theDefaultLeavesRoomForTheHeapAndTheJvm() {
    assertThat(MemoryLimit.leftOver(1024L << 20, 256L << 20)).isEqualTo(576L << 20);
    assertThat(MemoryLimit.leftOver(1024L << 20, 1000L << 20)).isEqualTo(128L << 20);
  }
}
