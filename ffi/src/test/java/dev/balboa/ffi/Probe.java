package dev.balboa.ffi;

import dev.balboa.ffi.Convolution.Pass;
import dev.balboa.ffi.Pooling.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/** Loads oneDNN in a JVM of its own, on an interrupted thread, and prints how it fared. */
final class Probe {
  private Probe() {}

  public static void main(String[] args) throws Exception {
    String cores = allowedCores();
    Thread.currentThread().interrupt();
    System.out.println(OneDnn.describe());
    if (!Thread.interrupted()) {
      throw new AssertionError("loading cleared the interrupt");
    }
    if (Boolean.getBoolean("probe.work")) {
      reportThreads();
      work();
      System.out.println("cores kept: " + allowedCores().equals(cores));
    }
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

  private static void work() {
    WindowAxis axis = Axes.same(16, 3);
    NaiveConvolution naive =
        new NaiveConvolution(new ConvolutionShape(4, 8, 8, 1, List.of(axis, axis)));
    Stream.of(Pass.values()).forEach(naive::check);
    int n = 256;
    try (Blocks blocks = new Blocks();
        Pooling pooling =
            Pooling.backward(Kind.MAX, new PoolingShape(8, 32, List.of(axis, axis)))) {
      long x = blocks.of(new float[n * n]);
      OneDnn.sgemm(false, false, n, n, n, x, n, x, n, 0, blocks.floats(n * n), n);
      pooling.runBackward(x, x, blocks.floats(n * n), blocks.bytes(pooling.scratchBytes()));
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
