package dev.balboa;

import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.zeros;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.DoubleAdder;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Loops that close nothing stay under 1 GB resident. Each runs in a JVM of its own. */
@EnabledOnOs(OS.LINUX)
@Execution(ExecutionMode.CONCURRENT)
class MemoryTest {
  @ParameterizedTest
  @CsvSource({
    "small, -XX:+UseG1GC",
    "large, -XX:+UseG1GC",
    "changing, -XX:+UseParallelGC",
    "scoped, -XX:+UseSerialGC",
    "threads, -XX:+UseZGC",
    "aged, -XX:+DisableExplicitGC -Xmn2m -Dbalboa.memory.limit=400m"
  })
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

    private static void growAndShrink() {
      Tensor y = ones(1 << 22);
      for (int step = 0; step < 5_000; step++) {
        Tensor part = y.get(Index.sliceTo(1 + (long) Math.pow(2, step * 0.0137 % 22)));
        assertThat(part.add(part).getDouble(-1)).isEqualTo(2);
      }
    }
  }
}
