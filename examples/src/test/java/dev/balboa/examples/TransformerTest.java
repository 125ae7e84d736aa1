package dev.balboa.examples;

import static dev.balboa.Balboa.rng;
import static dev.balboa.Index.slice;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.balboa.Balboa;
import dev.balboa.Rng;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.Trees;
import dev.balboa.io.Safetensors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TransformerTest {
  /** After "a" or "b" comes a letter that only the context tells. One character is two chars. */
  private static final String VERSE = "abba \u00e9\ud83d\ude00\n";

  @TempDir Path folder;

  private String text(String name, String characters) throws IOException {
    return Files.writeString(folder.resolve(name), characters).toString();
  }

  private Run run(String checkpoint, String... args) {
    List<String> all = new ArrayList<>(List.of("transformer", "--heads=2", "--context=8"));
    all.add("--checkpoint=" + folder.resolve(checkpoint));
    all.addAll(List.of(args));
    return Run.of(all.toArray(String[]::new));
  }

  @Test
  void learnsATextAndThenSamplesWithoutIt() throws IOException {
    Run trained = run("model", text("verse.txt", VERSE.repeat(50)), "--steps=120");
    assertThat(trained.numbersAfter("step 120:")[0]).isLessThan(0.2);
    Run sampled = run("model", "--steps=0", "--prompt=abba", "--length=20", "--temperature=0");
    assertThat(sampled.text()).contains("at step 120", VERSE.repeat(3));
  }

  @Test
  void resumesExactlyAsIfNeverStopped() {
    Run straight = run("straight", "--steps=12", "--length=20");
    assertThat(run("stopped", "--steps=5", "--length=0").status()).isZero();
    Run resumed = run("stopped", "--steps=12", "--length=20");
    assertThat(resumed.text()).contains("at step 5");
    assertThat(resumed.numbersAfter("step 12:")).isEqualTo(straight.numbersAfter("step 12:"));
    assertThat(folder.resolve("stopped")).hasSameBinaryContentAs(folder.resolve("straight"));
  }

  @Test
  void goesOnFromACheckpointOfTheFirstRelease() throws IOException {
    Path file =
        Files.copy(
            Path.of("src/test/resources/transformer_version1.safetensors"), folder.resolve("old"));
    Run sampled =
        Run.of(
            "transformer",
            "--checkpoint=" + file,
            "--steps=0",
            "--prompt=two",
            "--length=30",
            "--temperature=0");
    assertThat(sampled.text()).contains("at step 60", "two is threeeeeee is threeeee is ");
    assertThat(
            Run.of("transformer", "--checkpoint=" + file, "--steps=61", "--length=0")
                .numbersAfter("step 61:")[0])
        .isLessThan(1.2);
  }

  @Test
  void theCacheGivesTheLogitsOfAWholePass() {
    Rng random = rng(1);
    // Larger weights than training starts with, so that attention matters.
    TransformerModel model =
        Trees.map(
            w -> random.normal(0, 0.5, w.shape()),
            TransformerModel.random(random, new TransformerModel.Sizes(2, 2, 6), 9));
    Tensor tokens = random.integers(0, 9, Shape.of(14));
    TransformerDecoder decoder = new TransformerDecoder(model);
    for (int i = 0; i < 14; i++) {
      int oldest = Math.max(0, i / 3 - 1) * 3; // A full cache of 6 drops its older 3.
      Tensor whole = model.logits(tokens.get(slice(oldest, i + 1)).expandDims(0)).get("0, -1");
      assertArrayEquals(
          whole.toFloatArray(), decoder.read(tokens.getLong(i)).toFloatArray(), 1e-4f);
    }
  }

  @Test
  void refusesWhatDoesNotFitTheCheckpoint() throws IOException {
    String verse = text("verse.txt", VERSE.repeat(50));
    assertThat(run("model", verse, "--steps=1", "--length=0").status()).isZero();
    run("model", text("other.txt", VERSE.repeat(51)))
        .assertFailsWith("not trained on", "other.txt");
    run("model", "--steps=2").assertFailsWith("not trained on the built-in sums");
    run("model", verse, "--layers=3").assertFailsWith("--layers must be 2");
    run("model", verse, "--prompt=zebra").assertFailsWith("the text lacks: erz");
    run("verse.txt").assertFailsWith("verse.txt");
    assertThat(Files.readString(Path.of(verse))).isEqualTo(VERSE.repeat(50));
  }

  @Test
  void namesWhatIsWrongWithAFile() throws IOException {
    run("model", text("short.txt", "abc")).assertFailsWith("has 3 characters", "needs 90");
    Path latin = Files.write(folder.resolve("latin.txt"), new byte[] {'a', (byte) 0xe9, 'b'});
    run("model", latin.toString()).assertFailsWith("latin.txt: is not UTF-8");
    run("model", "--steps=0").assertFailsWith("no model to sample from");
    Safetensors.write(folder.resolve("foreign"), Map.of("w", Balboa.ones(2)));
    run("foreign").assertFailsWith("not a checkpoint of this example");
  }
}
