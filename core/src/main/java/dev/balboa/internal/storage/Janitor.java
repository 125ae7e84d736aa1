package dev.balboa.internal.storage;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Returns memory to the system when a program has stopped making tensors of some size, or any. */
final class Janitor {
  /** A block is freed after it has been idle for one to two of these. */
  private static final Duration ROUND = Duration.ofSeconds(3);

  private Janitor() {}

  static void start() {
    Thread.ofPlatform()
        .name("balboa-janitor")
        .daemon()
        .inheritInheritableThreadLocals(false)
        .start(Janitor::run);
  }

  private static void run() {
    while (true) {
      LockSupport.parkNanos(ROUND.toNanos());
      boolean _ = Thread.interrupted(); // A stray interrupt would make every park return.
      NativePool.sweep();
      NativePool.freeStaleBlocks();
    }
  }
}
