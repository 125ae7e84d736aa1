package dev.balboa.examples;

import dev.balboa.Tensor;
import dev.balboa.io.Checkpoints;
import dev.balboa.io.Safetensors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Restores a checkpoint of the example, whether it names its weights by layers or, as release 0.1.0
 * does, one by one.
 */
final class TransformerCheckpoint {
  private static final Map<String, String> LAYER_OF =
      Map.ofEntries(
          Map.entry("tokens", "tokens"),
          Map.entry("positions", "positions"),
          Map.entry("norm", "norm"),
          Map.entry("toLogits", "toLogits"),
          Map.entry("attentionNorm", "norm1"),
          Map.entry("toQueries", "selfAttn/qProj"),
          Map.entry("toKeys", "selfAttn/kProj"),
          Map.entry("toValues", "selfAttn/vProj"),
          Map.entry("fromHeads", "selfAttn/outProj"),
          Map.entry("hiddenNorm", "norm2"),
          Map.entry("toHidden", "mlp/upProj"),
          Map.entry("fromHidden", "mlp/downProj"));

  private TransformerCheckpoint() {}

  static TransformerTraining restore(Path file, TransformerTraining template) throws IOException {
    Map<String, Tensor> saved = Safetensors.read(file);
    if (!saved.containsKey("state/params/tokens")) {
      return Checkpoints.restore(file, template);
    }
    Map<String, Tensor> renamed = new LinkedHashMap<>();
    saved.forEach((key, tensor) -> renamed.put(byLayer(key), tensor));
    Path copy = Files.createTempFile("transformer", ".safetensors");
    try {
      Safetensors.write(copy, renamed, Safetensors.metadata(file));
      return Checkpoints.restore(copy, template);
    } finally {
      Files.delete(copy);
    }
  }

  private static String byLayer(String key) {
    int last = key.lastIndexOf('/') + 1;
    String layer = LAYER_OF.get(key.substring(last));
    return layer == null ? key : key.substring(0, last) + layer + "/weight";
  }
}
