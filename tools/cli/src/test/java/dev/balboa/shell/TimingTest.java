package dev.balboa.shell;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class TimingTest {
  private final AtomicLong clock = new AtomicLong();

  @Test
  void leavesTheWarmUpOut() {
    Timing timing =
        new Stopwatch(clock::get, () -> clock.addAndGet(clock.get() < 2e9 ? 50_000_000 : 125_000))
            .measure();

    assertThat(timing.toString())
        .matches("125 us a call \\(125 us to 125 us, over \\d+ calls\\); the first took 50 ms");
  }

  @Test
  void aSlowCallRunsFourTimes() {
    Timing timing = new Stopwatch(clock::get, () -> clock.addAndGet(10_000_000_000L)).measure();

    assertThat(timing).isEqualTo(new Timing(10, 10, 10, 10, 3));
    assertThat(clock).hasValue(40_000_000_000L);
  }
}
