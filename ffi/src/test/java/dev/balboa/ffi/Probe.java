package dev.balboa.ffi;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.balboa.ffi.Convolution.Pass;
import dev.balboa.ffi.Pooling.Kind;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.function.LongUnaryOperator;

/** Loads oneDNN in a JVM of its own, on an interrupted thread, and prints how it fared. */
final class Probe {
  private Probe() {}

  public static void main(String[] args) throws Throwable {
    String cores = allowedCores();
    Thread.currentThread().interrupt();
    System.out.println(OneDnn.describe());
    if (!Thread.interrupted()) {
      throw new AssertionError("loading cleared the interrupt");
    }
    if (System.getProperty("probe.cache") != null) {
      System.out.println("cache: " + cacheCapacity(System.getProperty("probe.cache")));
    }
    if (Boolean.getBoolean("probe.work")) {
      reportThreads();
      work();
      System.out.println("cores kept: " + allowedCores().equals(cores));
    }
  }

  /** Asks the library of some name, which is already open. */
  @SuppressWarnings("restricted")
  private static int cacheCapacity(String library) throws Throwable {
    MemorySegment getter =
        SharedLibrary.open(library).findOrThrow("dnnl_get_primitive_cache_capacity");
    MemorySegment capacity = Arena.ofAuto().allocate(JAVA_INT);
    Linker.nativeLinker()
        .downcallHandle(getter, FunctionDescriptor.ofVoid(ADDRESS))
        .invokeExact(capacity);
    return capacity.get(JAVA_INT, 0);
  }

  private static String allowedCores() throws IOException {
    return Files.readAllLines(Path.of("/proc/thread-self/status")).stream()
        .filter(line -> line.startsWith("Cpus_allowed_list"))
        .findFirst()
        .orElseThrow();
  }

  private static void reportThreads() throws Exception {
    // A new system thread inherits its creator's name, so any that OpenMP starts is counted here.
    try (var platform =
            Executors.newSingleThreadExecutor(Thread.ofPlatform().name("probe").factory());
        var virtual = Executors.newVirtualThreadPerTaskExecutor()) {
      platform.submit(Probe::work).get();
      virtual.submit(Probe::work).get();
      System.out.println("threads: " + threadsNamed("probe"));
      System.out.println("carriers: " + threadsNamed("ForkJoinPool"));
      System.out.println("restored: " + platform.submit(OneThread::limit).get());
    }
  }

  /** Calls that are large enough for oneDNN to share among threads, if it were let. */
  private static void work() {
    List<WindowAxis> axes = List.of(Axes.same(16, 3), Axes.same(16, 3));
    int n = 256;
    try (Arena arena = Arena.ofConfined()) {
      LongUnaryOperator block = bytes -> arena.allocate(bytes, 64).address();
      long x = block.applyAsLong((long) Float.BYTES * n * n);
      long y = block.applyAsLong((long) Float.BYTES * n * n);
      OneDnn.sgemm(false, false, n, n, n, x, n, x, n, 0, y, n);
      for (Pass pass : Pass.values()) {
        try (Convolution convolution =
            Convolution.of(pass, new ConvolutionShape(4, 16, 16, 1, axes))) {
          long packed = block.applyAsLong(convolution.packedFilterBytes());
          convolution.packFilter(x, packed);
          convolution.run(x, packed, y, block.applyAsLong(convolution.scratchBytes()));
        }
      }
      try (Pooling pooling = Pooling.backward(Kind.MAX, new PoolingShape(8, 32, axes))) {
        pooling.runBackward(x, x, y, block.applyAsLong(pooling.scratchBytes()));
      }
    }
  }

  private static int threadsNamed(String prefix) throws IOException {
    int count = 0;
    try (var tasks = Files.newDirectoryStream(Path.of("/proc/self/task"))) {
      for (Path task : tasks) {
        count += Files.readString(task.resolve("comm")).startsWith(prefix) ? 1 : 0;
      }
    }
    return count;
  }
}
