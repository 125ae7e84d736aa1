package dev.balboa.kernels.machine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkersTest {
  private static final double SLOW = 1e6;

  @Test
  void everyItemRunsOnceWhateverTheCallersAndNesting() {
    IntStream.rangeClosed(0, 200).parallel().forEach(WorkersTest::checkEachRunsOnce);
  }

  private static void checkEachRunsOnce(int items) {
    AtomicIntegerArray runs = new AtomicIntegerArray(items);
    Workers.split(
        items,
        SLOW,
        (start, end) ->
            Workers.split(
                end - start,
                SLOW,
                (from, to) -> {
                  for (long i = from; i < to; i++) {
                    runs.incrementAndGet((int) (start + i));
                  }
                }));
    assertThat(IntStream.range(0, items).filter(i -> runs.get(i) != 1)).isEmpty();
  }

  @Test
  void aFailureReachesTheCallerAndThePoolLivesOn() {
    Workers.Task failing =
        (_, end) -> {
          if (end == 100) {
            throw new ArithmeticException("the last chunk");
          }
        };
    assertThatThrownBy(() -> Workers.split(100, SLOW, failing)).hasMessage("the last chunk");
    checkEachRunsOnce(100);
  }

  @Test
  void anInterruptedCallerFinishesAndStaysInterrupted() {
    Thread.currentThread().interrupt();
    checkEachRunsOnce(100);
    assertThat(Thread.interrupted()).isTrue();
  }

  /**
   * Each job's chunks wait until a worker has joined both jobs, which one job at a time never
   * would.
   */
  @Test
  void callersThatArriveTogetherEachGetWorkers() throws Exception {
    int before = Workers.count();
    Workers.setCount(24);
    CountDownLatch helped = new CountDownLatch(2);
    Callable<Boolean> caller =
        () -> {
          AtomicBoolean hasHelp = new AtomicBoolean();
          Thread own = Thread.currentThread();
          Workers.split(
              96,
              SLOW,
              (_, _) -> {
                if (!Thread.currentThread().equals(own) && !hasHelp.getAndSet(true)) {
                  helped.countDown();
                }
                for (int wait = 0; wait < 100 && helped.getCount() > 0; wait++) {
                  LockSupport.parkNanos(10_000_000);
                }
              });
          return hasHelp.get();
        };
    try (ExecutorService callers = Executors.newFixedThreadPool(2)) {
      for (Future<Boolean> result : callers.invokeAll(List.of(caller, caller))) {
        assertThat(result.get()).isTrue();
      }
      IntStream.rangeClosed(0, 200).parallel().forEach(WorkersTest::checkEachRunsOnce);
    } finally {
      Workers.setCount(before);
    }
  }

  @ParameterizedTest
  @CsvSource({", 8", "2, 2", "' 4,2', 4", "64, 8", "0, 8", "-1, 8", "'', 8", "many, 8"})
  void openMpsVariableLimitsTheProcessors(String variable, int expected) {
    assertThat(Workers.coresGiven(variable, 8)).isEqualTo(expected);
  }
}
