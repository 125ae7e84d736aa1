package dev.balboa.examples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.balboa.Tensor;
import dev.balboa.io.Npy;
import dev.balboa.io.Npz;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code make_llama.py} saves the model, and what the transformers package makes of it. */
class LlamaTest {
  private static final Path MODEL = Path.of("src/test/resources/llama");

  @TempDir Path folder;

  @Test
  void itGivesTheTokensAndLogitsOfTransformers() throws IOException {
    Map<String, Tensor> expected = Npz.read(MODEL.resolve("expected.npz"));
    Run run =
        Run.of(
            "llama",
            MODEL.toString(),
            "1,17",
            "5",
            "--length=9",
            "--logits=" + folder.resolve("a.npy"));
    assertArrayEquals(expected.get("ids").get("3:").toDoubleArray(), run.numbersAfter("ids"));
    assertArrayEquals(
        expected.get("logits").get("2:-1").toFloatArray(),
        Npy.read(folder.resolve("a.npy")).toFloatArray(),
        1e-4f);
  }

  @Test
  void whatItCannotRunIsNamed() throws IOException {
    Run.of("llama", MODEL.toString(), "40").assertFailsWith("from 0 to 39");
    Run.of("llama", folder.toString(), "1").assertFailsWith("config.json");
    Files.writeString(folder.resolve("config.json"), "{\"rope_scaling\": {\"type\": \"yarn\"}}");
    Run.of("llama", folder.toString(), "1").assertFailsWith("yarn");
  }
}
