package dev.balboa.tensorflow.wire;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.zeros;
import static org.assertj.core.api.Assertions.assertThat;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.testing.Tf;
import dev.balboa.testing.Values;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tensorflow.EagerSession;
import org.tensorflow.Operand;
import org.tensorflow.op.Ops;
import org.tensorflow.proto.DataType;

/** TensorFlow's RestoreV2, which checks every checksum, reads what we write. */
@Tag("full")
class BundleWriterTest {
  @TempDir Path folder;

  private final Map<String, Dense> tensors = new LinkedHashMap<>();

  @Test
  void tensorFlowRestoresEveryTypeAndLayout() throws IOException {
    for (DType type : Values.REAL_TYPES) {
      put(type.name(), tensor(new int[][] {{0, 1, 100}, {7, 0, 3}}).cast(type));
    }
    put("scalar", tensor(-2.5));
    put("empty", zeros(0, 3));
    put("several pieces", arange(300_001));
    put("transposed", arange(6).reshape(2, 3).transpose());
    put("tail", arange(10_000).get("9000:"));
    // By their UTF-8 bytes these sort the other way round than as Java strings, and after ASCII.
    put("\uFF21", tensor(1L));
    put("\uD83D\uDE00", tensor(2L));
    assertRestored();
    assertThat(folder.toFile().list())
        .containsExactlyInAnyOrder("variables.index", "variables.data-00000-of-00001");
  }

  @Test
  void tensorFlowFindsNamesInAnIndexOfManyBlocks() throws IOException {
    for (long i = 0; i < 100; i++) {
      put(i + "/layer".repeat(2000), tensor(i));
    }
    assertRestored();
  }

  private void put(String name, Tensor tensor) {
    tensors.put(name, (Dense) tensor);
  }

  private void assertRestored() throws IOException {
    Path prefix = folder.resolve("variables");
    BundleWriter.write(prefix, tensors);
    try (EagerSession session = EagerSession.create();
        Tf tf = new Tf()) {
      Ops ops = Ops.create(session);
      for (Map.Entry<String, Dense> named : tensors.entrySet()) {
        String name = named.getKey();
        Values expected = Values.of(named.getValue());
        DataType type = DataType.valueOf(DataTypes.toMessage(named.getValue().dtype()).name());
        Operand<?> restored =
            session
                .opBuilder("RestoreV2", "restore", ops.scope())
                .addInput(ops.constant(prefix.toString()).asOutput())
                .addInput(ops.array(name).asOutput())
                .addInput(ops.array("").asOutput())
                .setAttr("dtypes", new DataType[] {type})
                .build()
                .output(0);
        Values actual = tf.read(tf.cast(restored, DataType.DT_DOUBLE));
        assertThat(actual.shape()).as(name).isEqualTo(expected.shape());
        assertThat(actual.data()).as(name).isEqualTo(expected.data());
      }
    }
  }
}
