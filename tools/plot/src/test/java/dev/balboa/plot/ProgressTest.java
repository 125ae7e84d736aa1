package dev.balboa.plot;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProgressTest {
  private final List<String> shown = new ArrayList<>();
  private long nanos;

  @Test
  void showsTheRateTheTimeLeftAndAFigure() {
    try (Progress progress = new Progress(100, shown::add, () -> nanos)) {
      for (int i = 0; i < 25; i++) {
        nanos += 2_000_000_000L;
        progress.step("loss", 1.0 / 3);
      }
      assertThat(shown.getLast().strip())
          .isEqualTo("[#####...............] 25/100, 2.0 s each, 2:30 left, loss 0.3333");
    }
    assertThat(shown.get(shown.size() - 2)).contains("in 0:50");
    assertThat(shown.getLast()).isEqualTo(System.lineSeparator());
  }

  @Test
  void quickStepsAreDrawnTenTimesASecond() {
    try (Progress progress = new Progress(1000, shown::add, () -> nanos)) {
      for (int i = 0; i < 1000; i++) {
        nanos += 1_000_000;
        progress.step();
      }
      assertThat(shown).hasSize(11).last().asString().contains("1000/1000, 1000/s");
    }
  }
}
