package dev.balboa.internal.tensor.index;

import static org.assertj.core.api.Assertions.assertThat;

import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

class RangeTest {
  @ParameterizedTest
  @CsvFileSource(resources = "python-slices.csv")
  void clampsAsPythonDoes(
      @Nullable Long start, @Nullable Long stop, long step, long size, long first, long count) {
    Range range = new Range(start, stop, step);
    assertThat(range.first(size)).isEqualTo(first);
    assertThat(range.count(size)).isEqualTo(count);
  }
}
