package dev.balboa.io;

import static dev.balboa.Balboa.nativeMemoryLimit;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.setNativeMemoryLimit;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.variable;
import static dev.balboa.Balboa.zeros;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.sun.management.ThreadMXBean;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.tensorflow.GraphFiles;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated // The limit holds for the whole JVM.
class ReadersMemoryTest {
  @TempDir Path folder;

  @Test
  void everyReaderRefusesDataPastTheLimitOnNativeMemory() throws IOException {
    Tensor large = zeros(DType.FLOAT64, 40_000);
    Variable w = variable(large);
    Npy.write(folder.resolve("npy"), large);
    Npz.writeCompressed(folder.resolve("npz"), Map.of("a", large));
    Checkpoints.save(folder.resolve("safetensors"), large);
    Files.writeString(folder.resolve("csv"), "0,0\n".repeat(20_000));
    GraphFiles.writeSavedModel(
        trace((Tensor x) -> x.add(w.value()), placeholder("x", DType.FLOAT64)).graph(),
        folder.resolve("model"));
    ByteArrayOutputStream serialised = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(serialised)) {
      out.writeObject(large);
    }
    List<ThrowingCallable> reads =
        List.of(
            () -> Npy.read(folder.resolve("npy")),
            () -> Npz.read(folder.resolve("npz")),
            () -> Safetensors.read(folder.resolve("safetensors")),
            () -> Checkpoints.restore(folder.resolve("safetensors"), large),
            () -> Csv.read(folder.resolve("csv")),
            () -> GraphFiles.read(folder.resolve("model")),
            () ->
                new ObjectInputStream(new ByteArrayInputStream(serialised.toByteArray()))
                    .readObject());

    long usual = nativeMemoryLimit();
    setNativeMemoryLimit(200_000);
    try {
      for (ThrowingCallable read : reads) {
        assertThatIOException()
            .isThrownBy(read)
            .withMessageContaining("the limit on native memory is 200000");
      }
    } finally {
      setNativeMemoryLimit(usual);
    }
  }

  /** The reader keeps several rows for each separator that it tries. */
  @Test
  void aCopyOfAWideCsvRowTakesAFewBytesACell() {
    int width = 200_000;
    CsvCells row = new CsvCells(',');
    for (int cell = 0; cell < width; cell++) {
      row.handleField(cell, new char[] {'1'}, 0, 1, false);
    }
    ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
    long before = threads.getCurrentThreadAllocatedBytes();
    List<String> texts = row.texts();
    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(10L * width);
    assertThat(texts.getLast()).isEqualTo("1");
    assertThat(texts.size()).isEqualTo(width);
  }
}
