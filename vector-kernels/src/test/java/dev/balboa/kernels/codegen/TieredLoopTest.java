package dev.balboa.kernels.codegen;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class TieredLoopTest {
  private static final int REAL_ROWS = 7;

  @Test
  @Timeout(120)
  void eachCallRunsOnceAndTheVectorLoopTakesOverWhenItStopsAllocating() {
    AtomicInteger twinCalls = new AtomicInteger();
    AtomicInteger vectorCalls = new AtomicInteger();
    List<Object> garbage = new CopyOnWriteArrayList<>();
    Loop vector =
        (_, rows, _, _) -> {
          if (rows == REAL_ROWS) {
            vectorCalls.incrementAndGet();
          } else if (garbage.size() < 40) {
            garbage.add(new Object());
          }
        };
    Loop loop =
        new TieredLoop(
            "test",
            () -> vector,
            (_, _, _, _) -> twinCalls.incrementAndGet(),
            new TieredLoop.Rehearsal(1, 1, 1, 1));
    int calls = 0;
    for (; vectorCalls.get() == 0 && !Thread.interrupted(); calls++) {
      loop.run(new long[Loop.FIELDS], REAL_ROWS, 1, 1);
    }
    assertThat(garbage).hasSize(40);
    assertThat(twinCalls.get() + 1).isEqualTo(calls);
  }

  @Test
  @Timeout(120)
  void aNewCopyTakesOverFromOneThatIsNeverCompiled() {
    AtomicReference<Object> garbage = new AtomicReference<>();
    AtomicInteger calls = new AtomicInteger();
    Loop stuck = (_, _, _, _) -> garbage.set(new Object());
    Loop sound = (_, rows, _, _) -> calls.addAndGet(rows == REAL_ROWS ? 1 : 0);
    Iterator<Loop> copies = List.of(stuck, sound, sound).iterator();
    Loop loop =
        new TieredLoop(
            "test", copies::next, (_, _, _, _) -> {}, new TieredLoop.Rehearsal(1, 1, 1, 1));
    while (calls.get() == 0 && !Thread.interrupted()) {
      loop.run(new long[Loop.FIELDS], REAL_ROWS, 1, 1);
    }
    assertThat(calls).hasValue(1);
  }
}
