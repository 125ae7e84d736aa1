package dev.balboa.ffi;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class SharedThreadCountTest {
  @Test
  void onlyTheLastToLeaveRestoresTheCount() {
    AtomicInteger threads = new AtomicInteger(8);
    SharedThreadCount count = new SharedThreadCount(threads::get, threads::set);

    count.enter();
    count.enter();
    count.leave();
    assertEquals(1, threads.get());

    count.leave();
    assertEquals(8, threads.get());
  }
}
