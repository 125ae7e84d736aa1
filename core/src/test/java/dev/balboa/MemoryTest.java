package dev.balboa;

import static dev.balboa.Balboa.ones;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.zeros;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Loops that close nothing stay under 1 GB resident. Each runs in a JVM of its own. */
@EnabledOnOs(OS.LINUX)
class MemoryTest {
  @ParameterizedTest
  @ValueSource(strings = {"small", "large", "changing", "scoped"})
  void aLoopStaysUnderAGigabyte(String loop) throws IOException, InterruptedException {
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "--add-modules=jdk.incubator.vector",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Loops.class.getName(),
                loop)
            .redirectErrorStream(true)
            .start();
    List<String> output = child.inputReader().readAllLines();
    assertThat(child.waitFor()).as(output.toString()).isZero();
    assertThat(Long.parseLong(output.getLast().replaceAll("\\D", "")))
        .as("peak kB")
        .isLessThan(1_000_000);
  }

  static final class Loops {
    private Loops() {}

    public static void main(String[] args) throws IOException {
      switch (args[0]) {
        case "small" -> count(16, 5_000_000);
        case "large" -> count(1 << 20, 5_000);
        case "scoped" -> scope(() -> count(1 << 20, 2_000));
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

    private static void growAndShrink() {
      Tensor y = ones(1 << 22);
      for (int step = 0; step < 5_000; step++) {
        Tensor part = y.get(Index.sliceTo(1 + (long) Math.pow(2, step * 0.0137 % 22)));
        assertThat(part.add(part).getDouble(-1)).isEqualTo(2);
      }
    }
  }
}
