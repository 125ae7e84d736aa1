package dev.balboa.kernels.codegen;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.PackedMatmul;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.machine.Cpu;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.SlowLoops;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ProductLoopTest {
  private static final int TILE_ROWS = 6;

  /** Multiplies until C2 has compiled the tile's loop. */
  static final class Products {
    private static final int SIZE = 96;
    private static final long DEADLINE = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
    private static final long ZEROS = Memory.permanent(SIZE * SIZE * Long.BYTES);

    public static void main(String[] arguments) {
      Element type = Element.valueOf(arguments[0]);
      multiplyUntil(type, /* waits= */ true);
      multiplyUntil(type, /* waits= */ false);
    }

    private static void multiplyUntil(Element type, boolean waits) {
      Matrix zeros = new Matrix(ZEROS, (long) SIZE * type.size(), type.size());
      while (SlowLoops.names().contains("matmul") != waits) {
        PackedMatmul.of(type).run(SIZE, SIZE, SIZE, zeros, zeros, zeros, false);
        if (System.nanoTime() - DEADLINE > 0) {
          throw new IllegalStateException("the loop was not compiled");
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT64", "INT32"})
  void theInliningCutoffCannotFallWithinTheReadOfAScalar(Element type) throws Exception {
    assumeTrue(Cpu.VECTOR_BITS >= 256);
    String inlining = inliningOfTheLoop(type);

    assertThat(inlining.lines())
        .filteredOn(line -> line.matches(".*SegmentImpl::get .*late inline succeeded.*"))
        .hasSizeGreaterThanOrEqualTo(TILE_ROWS);
  }

  private static String inliningOfTheLoop(Element type) throws Exception {
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-modules=jdk.incubator.vector",
                "--enable-native-access=ALL-UNNAMED",
                "-Xbatch", // Or the JVM would end while C2 is still printing.
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:CompileCommand=PrintInlining,*.Product*::run",
                "-cp",
                System.getProperty("java.class.path"),
                Products.class.getName(),
                type.name())
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }
}
