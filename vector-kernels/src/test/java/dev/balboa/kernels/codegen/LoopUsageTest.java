package dev.balboa.kernels.codegen;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class LoopUsageTest {
  private static final long MILLI = 1_000_000;

  private final AtomicLong allLoops = new AtomicLong();

  /** Runs tiles of a millisecond between two times, and returns the verdict on the last. */
  private static boolean run(LoopUsage usage, int job, long fromMillis, long toMillis) {
    boolean isWorthwhile = false;
    for (long at = fromMillis; at < toMillis; at++) {
      isWorthwhile = usage.add(job, at * MILLI, (at + 1) * MILLI);
    }
    return isWorthwhile;
  }

  @Test
  void aShortProgramThatUsesEachLoopOnceCompilesNone() {
    for (int job = 0; job < 10; job++) {
      long start = job * 200L;
      assertThat(run(new LoopUsage(start * MILLI, allLoops), job, start, start + 200)).isFalse();
    }
  }

  @Test
  void aLoopThatASecondJobUsesDoesNotWait() {
    LoopUsage usage = new LoopUsage(0, allLoops);
    assertThat(run(usage, 1, 0, 60)).isFalse();
    assertThat(run(usage, 2, 60, 120)).isTrue();
    assertThat(usage.isBottleneck(120 * MILLI)).isTrue();
  }

  @Test
  void oneLongJobHasItsLoopCompiled() {
    assertThat(run(new LoopUsage(0, allLoops), 1, 0, 400)).isTrue();
  }

  @Test
  void onlyTheFirstLoopMustRepayCompilingTheVectorApi() {
    LoopUsage first = new LoopUsage(0, allLoops);
    assertThat(run(first, 1, 0, 5)).isFalse();
    assertThat(run(first, 2, 5, 10)).isFalse();
    assertThat(run(first, 3, 10, 100)).isTrue();

    LoopUsage later = new LoopUsage(100 * MILLI, allLoops);
    assertThat(run(later, 4, 100, 105)).isFalse();
    assertThat(run(later, 5, 105, 110)).isTrue();
  }

  @Test
  void aLoopThatSeldomRunsIsNoBottleneck() {
    allLoops.set(1000 * MILLI);
    LoopUsage usage = new LoopUsage(0, allLoops);
    boolean isWorthwhile = false;
    for (int job = 0; job < 5; job++) {
      isWorthwhile = run(usage, job, job * 100L, job * 100L + 1);
    }
    assertThat(isWorthwhile).isTrue();
    assertThat(usage.isBottleneck(401 * MILLI)).isFalse();
  }
}
