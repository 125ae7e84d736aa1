package dev.balboa.stress.huge;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Tensor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs each {@link Check}, and prints its time or its fault. */
@Command(
    name = "huge",
    description = "Check ops and files on more than 2^31 elements. Needs 10 GB of memory.")
public final class Huge implements Callable<Integer> {
  /** Room for the {@link Ramp} in float32, or for four in bytes, with their blocks rounded up. */
  private static final long MEMORY_LIMIT = 11L << 30;

  @Option(names = "--only", description = "Run only the checks whose names contain this pattern.")
  Pattern only = Pattern.compile("");

  @Option(names = "--folder", description = "Where files of 2.2 GB go (default: ${DEFAULT-VALUE}).")
  Path folder = Path.of(System.getProperty("java.io.tmpdir"));

  private int passed;
  private int failed;

  /** Creates the command. */
  public Huge() {}

  @Override
  public Integer call() {
    Balboa.setNativeMemoryLimit(MEMORY_LIMIT);
    runAll(ByteChecks.all(), () -> Ramp.of(DType.UINT8));
    runAll(new FileChecks(folder).all(), () -> Ramp.of(DType.UINT8));
    runAll(FloatChecks.all(), () -> Ramp.of(DType.FLOAT32));
    runAll(ViewChecks.all(), () -> Balboa.tensor(0.1f).broadcastTo(Ramp.ROWS, Ramp.COLUMNS));
    System.out.printf("%d checks passed and %d failed.%n", passed, failed);
    return failed == 0 && passed > 0 ? 0 : 1;
  }

  private void runAll(List<Check> checks, Supplier<Tensor> input) {
    List<Check> chosen = checks.stream().filter(c -> only.matcher(c.name()).find()).toList();
    if (!chosen.isEmpty()) {
      Balboa.scope(() -> {
        Tensor x = input.get();
        chosen.forEach(check -> Balboa.scope(() -> run(check, x)));
      });
    }
  }

  private void run(Check check, Tensor x) {
    long start = System.nanoTime();
    try {
      check.body().run(x);
      passed++;
      System.out.printf("%-32s %5.1f s%n", check.name(), (System.nanoTime() - start) / 1e9);
    } catch (IOException | RuntimeException | AssertionError | OutOfMemoryError fault) {
      failed++;
      System.out.printf("%-32s FAILED%n", check.name());
      fault.printStackTrace(System.out);
    }
  }
}
