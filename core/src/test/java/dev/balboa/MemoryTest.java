package dev.balboa;

import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.zeros;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Loops that close nothing stay under 1 GB resident. Each runs in a JVM of its own. */
@EnabledOnOs(OS.LINUX)
@Execution(ExecutionMode.CONCURRENT)
@Tag("full")
class MemoryTest {
  @ParameterizedTest
  @CsvSource({
    "small, -XX:+UseG1GC",
    "large, -XX:+UseG1GC",
    "changing, -XX:+UseParallelGC",
    "scoped, -XX:+UseSerialGC",
    "threads, -XX:+UseZGC",
    "large, -XX:+UseZGC",
    "large, -XX:+UseShenandoahGC -XX:+DisableExplicitGC",
    "plans, -XX:+UseG1GC",
    "dropped, -XX:+UseG1GC",
    "aged, -XX:+DisableExplicitGC -Xmn2m -Dbalboa.memory.limit=400m"
  })
  @Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aLoopStaysUnderAGigabyte(String loop, String flags)
      throws IOException, InterruptedException {
    ProcessBuilder builder =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx256m",
            "--add-modules=jdk.incubator.vector",
            "--enable-native-access=ALL-UNNAMED",
            "-cp",
            System.getProperty("java.class.path"),
            Loops.class.getName(),
            loop);
    builder.environment().put("JDK_JAVA_OPTIONS", flags);
    Process child = builder.redirectErrorStream(true).start();
    List<String> output = child.inputReader().readAllLines();
    assertThat(child.waitFor()).as(output.toString()).isZero();
    assertThat(Long.parseLong(output.getLast().replaceAll("\\D", "")))
        .as("peak kB")
        .isLessThan(1_000_000);
  }

  static final class Loops {
    static volatile byte[] garbage;

    private Loops() {}

    public static void main(String[] args) throws IOException, InterruptedException {
      switch (args[0]) {
        case "small" -> count(16, 5_000_000);
        case "large" -> count(1 << 20, 5_000);
        case "scoped" -> scope(() -> count(1 << 20, 2_000));
        case "threads" -> startThreads();
        case "plans" -> compileManySizes();
        case "dropped" -> dropAModel();
        case "aged" -> dropAgedTensors();
        default -> growAndShrink();
      }
      Files.readAllLines(Path.of("/proc/self/status")).stream()
          .filter(line -> line.startsWith("VmHWM"))
          .forEach(System.out::println);
    }

    private static void count(long size, int steps) {
      Tensor x = zeros(size);
      Tensor y = ones(size);
      for (int step = 0; step < steps; step++) {
        x = x.add(y);
      }
      assertThat(List.of(x.min().item(), x.max().item())).containsOnly((double) steps);
    }

    /** A megabyte kept for each thread would be far over the limit. */
    private static void startThreads() throws InterruptedException {
      Tensor a = ones(64, 64);
      Tensor wide = ones(1 << 18);
      DoubleAdder total = new DoubleAdder();
      Runnable work = () -> total.add(a.matmul(a).getDouble(0, 0) + wide.neg().getDouble(0));
      for (int i = 0; i < 2_000; i++) {
        Thread platform = Thread.ofPlatform().start(work);
        Thread.ofVirtual().start(() -> scope(work)).join();
        platform.join();
      }
      assertThat(total.sum()).isEqualTo(4_000 * 63);
    }

    /** Each lives long enough to leave the young generation, so only a full collection finds it. */
    private static void dropAgedTensors() {
      Tensor[] recent = new Tensor[40];
      Tensor x = ones(1 << 20);
      for (int step = 0; step < 600; step++) {
        recent[step % recent.length] = x.add(step);
        WeakReference<Object> young = new WeakReference<>(new Object());
        while (step % 2 == 0 && !young.refersTo(null)) {
          garbage = new byte[1 << 16];
        }
      }
      assertThat(recent[0].getDouble(0)).isEqualTo(561);
    }

    /** Each trace derives 16 MB from the weights, and its plan holds them. */
    private static void compileManySizes() {
      Tensor weights = ones(2048, 2048);
      Function<Tensor, Tensor> layer = Balboa.jit((Tensor x) -> x.matmul(weights.mul(2)));
      for (int rows = 1; rows <= 64; rows++) {
        assertThat(layer.apply(ones(rows, 2048)).getDouble(0, 0)).isEqualTo(4096);
      }
    }

    /** Work in scopes takes no new memory, so it never gives a reason to collect. */
    private static void dropAModel() throws InterruptedException {
      List<Tensor> model = new ArrayList<>();
      while (model.size() < 10) {
        model.add(ones(1 << 22).add(model.size()));
      }
      System.gc();
      model.clear();
      while (Balboa.info().nativeBytesInUse() > 32 << 20) {
        assertThat(scope(() -> ones(1 << 16).sum().item())).isEqualTo(1 << 16);
        Thread.sleep(20);
      }
    }

    private static void growAndShrink() {
      Tensor y = ones(1 << 22);
      for (int step = 0; step < 5_000; step++) {
        Tensor part = y.get(Index.sliceTo(1 + (long) Math.pow(2, step * 0.0137 % 22)));
        assertThat(part.add(part).getDouble(-1)).isEqualTo(2);
      }
    }
  }
}
