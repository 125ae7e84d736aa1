package dev.balboa.internal.jit;

import dev.balboa.kernels.machine.BackgroundThread;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Warms up the compiler itself, once in a JVM, when a compiled function has long been in use.
 *
 * <p>A server meets each new batch size in the middle of a request, and the recorder and the
 * planner have by then run too seldom to have left the JVM's interpreter. So a background thread
 * records and plans the function's own calls some more times, and drops the plans. It runs no code
 * of the user's.
 */
final class CompilerRehearsal {
  /** A function that is used for less time, or less often, is no server's. */
  private static final long LEAST_AGE_NANOS = 3_000_000_000L;

  private static final int CALLS_BETWEEN_LOOKS = 128;

  /**
   * C1 takes a method after 200 calls, and most of these run many times for a plan. More rounds
   * would only give C2 work, which the first new shape would undo.
   */
  private static final int MOST_ROUNDS = 20;

  private static final long MOST_NANOS = 700_000_000;

  private static final AtomicBoolean HAS_BEGUN = new AtomicBoolean();

  private final long start = System.nanoTime();

  /** A lost update only puts the rehearsal off. */
  private int calls;

  /** Notes a call of a program, and starts the rehearsal if it is due. */
  void beforeCall(Program program) {
    if (!HAS_BEGUN.get()
        && ++calls % CALLS_BETWEEN_LOOKS == 0
        && System.nanoTime() - start >= LEAST_AGE_NANOS
        && !HAS_BEGUN.getAndSet(true)) {
      new BackgroundThread("balboa-compiler-warm-up", () -> rehearse(program)).start();
    }
  }

  private static void rehearse(Program program) {
    long start = System.nanoTime();
    try {
      for (int round = 0; round < MOST_ROUNDS && System.nanoTime() - start < MOST_NANOS; round++) {
        program.compileAgain();
      }
    } catch (OutOfMemoryError _) {
      // Folding the constants again may not fit, and nothing depends on it.
    }
  }
}
