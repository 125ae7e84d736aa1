package dev.balboa.io;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.jit;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.testing.Expect.within;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.balboa.Tensor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Shards, and files that are read as they are used. */
class PublishedWeightsTest {
  private static final Tensor LARGE = arange(5000).cast(FLOAT32);

  @TempDir Path folder;

  private Path index(String map) throws IOException {
    Safetensors.write(folder.resolve("one"), Map.of("a", LARGE, "c", tensor(true)));
    Safetensors.write(folder.resolve("two"), Map.of("b", LARGE.neg()));
    return Files.writeString(
        folder.resolve("model.safetensors.index.json"),
        "{\"metadata\": {\"total_size\": 1}, \"weight_map\": {" + map.replace('\'', '"') + "}}");
  }

  @Test
  void anIndexGivesEveryShardsTensors() throws IOException {
    Path index = index("'a': 'one', 'b': 'two', 'c': 'one'");
    for (Map<String, Tensor> tensors : List.of(Safetensors.read(index), Safetensors.open(index))) {
      assertThat(tensors.keySet()).containsExactly("a", "b", "c");
      within(0, LARGE.neg(), tensors.get("b"));
      assertThat(tensors.get("c").getBoolean()).isTrue();
    }
    assertThat(Safetensors.read(index, List.of("b"))).containsOnlyKeys("b");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "'a': '../one' | outside",
        "'a': '/one' | outside",
        "'a': 'three' | missing",
        "'a': 'two' | no entry",
        "'a': 1 | name",
        "'a' | JSON"
      })
  void aBadIndexIsRefused(String map, String phrase) {
    assertThatIOException()
        .isThrownBy(() -> Safetensors.read(index(map)))
        .withMessageContaining(phrase);
  }

  @Test
  void anOpenFileMayBeReplacedOrDeleted() throws IOException {
    Path file = folder.resolve("a");
    Safetensors.write(file, Map.of("a", LARGE, "b", LARGE));
    Map<String, Tensor> tensors = scope(() -> open(file));
    Safetensors.write(file, Map.of("a", LARGE.neg()));
    within(0, LARGE.add(1), jit((Tensor x) -> x.add(1)).apply(tensors.get("a")));
    Files.delete(file);
    within(0, LARGE, tensors.get("b"));
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 99_999})
  void oneThatIsWrittenOverGivesAnErrorAndChangesNoTensor(int bytes) throws IOException {
    Path file = folder.resolve("a");
    Safetensors.write(file, Map.of("a", LARGE, "b", LARGE));
    Map<String, Tensor> tensors = open(file);
    within(0, LARGE, tensors.get("a"));
    Files.write(file, new byte[bytes]);
    within(0, LARGE, tensors.get("a"));
    assertThatExceptionOfType(UncheckedIOException.class)
        .isThrownBy(() -> tensors.get("b").sum())
        .withMessageContaining("after it was opened");
  }

  private static Map<String, Tensor> open(Path file) {
    try {
      return Safetensors.open(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
