package dev.balboa.stress.scaling;

import com.sun.management.ThreadMXBean;
import dev.balboa.Balboa;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;

/**
 * What one run of some work takes.
 *
 * @param nanos the thread's processor time, which other processes do not add to
 * @param bytes all that it allocates on the heap, and the native memory that it leaves in use
 */
record ScalingCost(double nanos, double bytes) {
  private static final ThreadMXBean THREADS =
      ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

  /** Work that can be done again and again. */
  @FunctionalInterface
  interface Work {
    Object run() throws IOException;
  }

  /** Returns the mean cost of some runs on this thread. */
  static ScalingCost of(Work work, int runs) {
    ScalingCost total = new ScalingCost(0, 0);
    for (int i = 0; i < runs; i++) {
      ScalingCost one = Balboa.scope(() -> once(work));
      total = new ScalingCost(total.nanos + one.nanos / runs, total.bytes + one.bytes / runs);
    }
    return total;
  }

  private static ScalingCost once(Work work) {
    long nativeBefore = Balboa.info().nativeBytesInUse();
    long heapBefore = THREADS.getCurrentThreadAllocatedBytes();
    long start = THREADS.getCurrentThreadCpuTime();
    try {
      var _ = work.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    long nanos = THREADS.getCurrentThreadCpuTime() - start;
    long heap = THREADS.getCurrentThreadAllocatedBytes() - heapBefore;
    // The collector may meanwhile free what earlier work left behind.
    long kept = Math.max(0, Balboa.info().nativeBytesInUse() - nativeBefore);
    return new ScalingCost((double) nanos, (double) (heap + kept));
  }
}
