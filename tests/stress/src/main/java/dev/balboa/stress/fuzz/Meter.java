package dev.balboa.stress.fuzz;

import com.code_intelligence.jazzer.api.HookType;
import com.code_intelligence.jazzer.api.MethodHook;
import com.sun.management.ThreadMXBean;
import dev.balboa.Balboa;
import dev.balboa.Shape;
import java.lang.invoke.MethodHandle;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Counts the memory that an input takes, through hooks that Jazzer weaves into Balboa.
 *
 * <p>Parsing must take memory in proportion to the input. Running what was parsed need not, since a
 * small graph may rightly loop for ever or fill a huge tensor. So a run is broken off when it gets
 * large, and what it takes is not counted.
 */
@SuppressWarnings("unused") // Jazzer fixes the parameters of a hook.
public final class Meter {
  private static final String STORAGE = "dev.balboa.internal.storage.Storage";

  /** Twice what deflate can unpack from a byte. */
  private static final long BYTES_PER_BYTE = 2048;

  /** Room for buffers of a fixed size. */
  private static final long SPARE_HEAP = 16 << 20;

  private static final long SPARE_TENSOR_BYTES = 2 << 20;
  private static final long MOST_ELEMENTS = 1 << 16;
  private static final long MOST_STEPS = 2000;

  private static final ThreadMXBean THREADS =
      ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

  private static @Nullable Thread fuzzer;
  private static boolean running;
  private static long heapAtStart;
  private static long tensorBytes;
  private static long steps;

  /** Ends a run that has got large. As an error, it passes the interpreter's handlers. */
  private static final class TooLarge extends Error {
    private static final long serialVersionUID = 1;
  }

  private Meter() {}

  /** The hooks name their methods, so they would silently miss one that was renamed. */
  static void checkHooks() {
    reset();
    var _ = Balboa.tensor(new float[100]);
    if (tensorBytes == 0) {
      throw new AssertionError("the hooks no longer see a tensor's allocation");
    }
  }

  static void reset() {
    fuzzer = Thread.currentThread();
    heapAtStart = THREADS.getCurrentThreadAllocatedBytes();
    tensorBytes = 0;
  }

  /** Says what was too much for an input of some length since the reset, if anything was. */
  static @Nullable String excess(int length) {
    long heap = THREADS.getCurrentThreadAllocatedBytes() - heapAtStart;
    long share = BYTES_PER_BYTE * length;
    return heap > SPARE_HEAP + share || tensorBytes > SPARE_TENSOR_BYTES + share
        ? "%s bytes of input took %s of heap and %s in tensors".formatted(length, heap, tensorBytes)
        : null;
  }

  /** Runs what was parsed, as long as it stays small. */
  static void run(Runnable work) {
    long before = THREADS.getCurrentThreadAllocatedBytes();
    running = true;
    steps = 0;
    try {
      work.run();
    } catch (TooLarge _) {
      // That is no fault.
    } finally {
      running = false;
      heapAtStart += THREADS.getCurrentThreadAllocatedBytes() - before;
    }
  }

  /** Sees a tensor get its memory, on the heap or outside it. */
  @MethodHook(type = HookType.BEFORE, targetClassName = STORAGE, targetMethod = "allocate")
  @MethodHook(type = HookType.BEFORE, targetClassName = STORAGE, targetMethod = "unscoped")
  public static void allocating(MethodHandle method, Object self, Object[] arguments, int id) {
    long bytes = (Long) arguments[0];
    stopIf(bytes > MOST_ELEMENTS * Long.BYTES);
    if (!running && isFuzzer()) {
      tensorBytes += bytes;
    }
  }

  /** Sees a view or an empty tensor be made, which may be huge and take no memory. */
  @MethodHook(
      type = HookType.BEFORE,
      targetClassName = "dev.balboa.internal.tensor.Dense",
      targetMethod = "view")
  @MethodHook(
      type = HookType.BEFORE,
      targetClassName = "dev.balboa.internal.tensor.Dense",
      targetMethod = "byteSize")
  public static void shaping(MethodHandle method, Object self, Object[] arguments, int id) {
    for (Object argument : arguments) {
      if (running && argument instanceof Shape shape && shape.rank() >= 0) {
        long[] sizes = shape.toArray();
        stopIf(Arrays.stream(sizes).reduce(1, (a, b) -> a * Math.max(b, 1)) > MOST_ELEMENTS);
      }
    }
  }

  /** Sees a node of a graph run, or a function be called. */
  @MethodHook(
      type = HookType.BEFORE,
      targetClassName = "dev.balboa.tensorflow.builtins.Run",
      targetMethod = "countStep")
  @MethodHook(
      type = HookType.BEFORE,
      targetClassName = "dev.balboa.tensorflow.builtins.Run",
      targetMethod = "enter")
  public static void stepping(MethodHandle method, Object self, Object[] arguments, int id) {
    stopIf(++steps > MOST_STEPS);
  }

  private static void stopIf(boolean large) {
    if (large && running && isFuzzer()) {
      throw new TooLarge();
    }
  }

  private static boolean isFuzzer() {
    return Thread.currentThread().equals(fuzzer);
  }
}
