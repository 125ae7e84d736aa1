package dev.balboa.kernels.codegen;

import static dev.balboa.kernels.codegen.Loop.ADDRESS;
import static dev.balboa.kernels.codegen.Loop.FIELDS;

import com.sun.management.ThreadMXBean;
import dev.balboa.kernels.codegen.TieredLoop.Rehearsal;
import dev.balboa.kernels.machine.Memory;
import java.lang.management.ManagementFactory;

/**
 * One copy of a vector loop, which is led through HotSpot's tiers by rounds of calls. The numbers
 * follow from HotSpot's {@code compilationPolicy.cpp}, and decide only how soon the loop is
 * compiled.
 *
 * <p>Nearly all calls are empty, since real ones would make the Vector API's slow path hot and fill
 * the compilers' queues with it.
 */
final class Candidate {
  /** So many calls get a method to C1, and let it be profiled however busy C2 is. */
  private static final int FIRST_CALLS = 2048;

  /**
   * C2 waits for 5,000 calls, times a third of its queue's length, and takes the most called first.
   */
  private static final int CALLS_PER_ROUND = 16_384;

  /**
   * So many rounds wait for C1. Their calls are too few for the interpreter to finish a profile.
   */
  private static final int MOST_WAITS = 90;

  private static final int TIMED_CALLS = 16;

  /** So many rounds have a real call, or C2 would leave out the body as unreached. */
  private static final int PROFILING_ROUNDS = 24;

  /** After those, a real call only finds out whether C2 is done. */
  private static final int ROUNDS_PER_CHECK = 4;

  private static final long[] NO_OPERANDS = {};

  /** Zeros, on which every operand of a real call lies, with all strides 0. */
  private static final long ZEROS = Memory.permanent(64 << 10);

  private static final ThreadMXBean THREADS =
      ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

  private final Loop loop;
  private final Rehearsal tile;
  private final long interpretedNanos;
  private int waitsLeft;
  private int rounds;

  /**
   * Makes the loop's first calls.
   *
   * @param waits whether it waits for C1. C2 takes a method that the interpreter has profiled after
   *     all those that C1 has, which in a starting program means a second later
   */
  Candidate(Loop loop, Rehearsal tile, boolean waits) {
    this.loop = loop;
    this.tile = tile;
    this.waitsLeft = waits ? MOST_WAITS : 0;
    this.interpretedNanos = quickestBatch();
    callEmpty(FIRST_CALLS);
  }

  Loop loop() {
    return loop;
  }

  /** Takes one round, and returns whether C2 has turned the loop into vector instructions. */
  boolean rehearse() {
    // Compiled by C1, an empty call takes a fifth of the time.
    if (rounds == 0 && waitsLeft-- > 0 && 2 * quickestBatch() > interpretedNanos) {
      return false;
    }
    rounds++;
    if ((rounds <= PROFILING_ROUNDS || rounds % ROUNDS_PER_CHECK == 0) && runsWithoutAllocating()) {
      return true;
    }
    callEmpty(CALLS_PER_ROUND);
    return false;
  }

  private long quickestBatch() {
    long quickest = Long.MAX_VALUE;
    for (int batch = 0; batch < 3; batch++) {
      long start = System.nanoTime();
      callEmpty(TIMED_CALLS);
      quickest = Math.min(quickest, System.nanoTime() - start);
    }
    return quickest;
  }

  private void callEmpty(int calls) {
    for (int call = 0; call < calls; call++) {
      loop.run(NO_OPERANDS, 0, 0, 1);
    }
  }

  private boolean runsWithoutAllocating() {
    long[] operands = new long[tile.operands() * FIELDS];
    for (int at = 0; at < operands.length; at += FIELDS) {
      operands[at + ADDRESS] = ZEROS;
    }
    long allocated = THREADS.getCurrentThreadAllocatedBytes();
    loop.run(operands, tile.rows(), tile.columns(), tile.depth());
    return THREADS.getCurrentThreadAllocatedBytes() == allocated;
  }
}
