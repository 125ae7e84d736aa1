package dev.balboa.loaders;

import static dev.balboa.loaders.OpRow.floats;
import static dev.balboa.loaders.OpRow.op;
import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.DType;
import dev.balboa.tensorflow.OpLoader;
import dev.balboa.testing.ServedModels;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds each loader against TensorFlow. {@code -Dops=REGEX} picks some ops. */
@Tag("full")
class LoaderTableTest {
  private static final List<OpRow> ROWS =
      Stream.of(
              List.of(op("Identity", floats(2, 3).cast(DType.INT16))),
              MathLoaderRows.all(),
              ComplexLoaderRows.all(),
              NetworkLoaderRows.all())
          .flatMap(List::stream)
          .toList();

  static Stream<OpRow> rows() {
    return ROWS.stream().filter(row -> row.op().matches(System.getProperty("ops", ".*")));
  }

  @ParameterizedTest
  @MethodSource("rows")
  void agreesWithTensorFlow(OpRow row) throws IOException {
    row.check();
  }

  @Test
  void everyLoaderHasARowOrAServedModel(@TempDir Path folder) throws IOException {
    Set<String> tried = ServedModels.ops(folder);
    ROWS.forEach(row -> tried.add(row.op()));
    List<String> loaded =
        OpLoader.supportedOps().stream()
            .filter(op -> OpLoader.find(op).isPresent() && !op.startsWith("Test"))
            // TensorFlow has no CPU kernel for these.
            .filter(op -> !op.endsWith("FFTND"))
            .toList();
    assertThat(loaded.stream().filter(op -> !tried.contains(op))).isEmpty();
  }
}
