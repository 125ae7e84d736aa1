package dev.balboa.ffi;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.FunctionDescriptor;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps oneDNN on the calling thread. oneDNN asks OpenMP how many threads to use, both when it
 * creates a primitive and when it runs one. OpenMP keeps that number for each system thread, or on
 * Windows for the process.
 */
final class OneThread {
  // A sequential build of oneDNN has no OpenMP, and always answers 1.
  private static final MethodHandle GET_THREADS =
      Downcalls.find(OneDnn.symbols(), "omp_get_max_threads", FunctionDescriptor.of(JAVA_INT))
          .orElseGet(() -> MethodHandles.constant(int.class, 1));
  private static final MethodHandle SET_THREADS =
      Downcalls.find(OneDnn.symbols(), "omp_set_num_threads", FunctionDescriptor.ofVoid(JAVA_INT))
          .orElseGet(() -> MethodHandles.empty(MethodType.methodType(void.class, int.class)));

  private static final @Nullable SharedThreadCount SHARED =
      OperatingSystem.CURRENT == OperatingSystem.WINDOWS
          ? new SharedThreadCount(OneThread::getThreads, OneThread::setThreads)
          : null;

  private OneThread() {}

  static void run(Runnable task) {
    if (Thread.currentThread().isVirtual()) {
      CarrierPin.run(() -> runLimited(task));
    } else {
      runLimited(task);
    }
  }

  static <T> T call(Supplier<T> task) {
    List<T> result = new ArrayList<>(1);
    run(() -> result.add(task.get()));
    return result.getFirst();
  }

  private static void runLimited(Runnable task) {
    int before = limit();
    try {
      task.run();
    } finally {
      restore(before);
    }
  }

  /** Sets the count to 1, and returns what to pass to {@link #restore}. */
  static int limit() {
    if (SHARED != null) {
      SHARED.enter();
      return 1;
    }
    int before = getThreads();
    setThreads(1);
    return before;
  }

  /** Other native libraries in the process may share this OpenMP runtime. */
  static void restore(int threads) {
    if (SHARED != null) {
      SHARED.leave();
    } else {
      setThreads(threads);
    }
  }

  private static int getThreads() {
    try {
      return (int) GET_THREADS.invokeExact();
    } catch (Throwable e) {
      throw Downcalls.unchecked(e);
    }
  }

  private static void setThreads(int threads) {
    try {
      SET_THREADS.invokeExact(threads);
    } catch (Throwable e) {
      throw Downcalls.unchecked(e);
    }
  }
}
