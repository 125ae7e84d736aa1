package dev.balboa.examples;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.balboa.layers.Rotary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The {@code config.json} of a checkpoint.
 *
 * @param file its path
 * @param values each value that is not null, by a JSON pointer such as {@code /rope_scaling/factor}
 */
record LlamaConfig(Path file, Map<String, String> values) {
  static LlamaConfig read(Path file) throws IOException {
    Map<String, String> values = new HashMap<>();
    try (JsonParser json = new JsonFactory().createParser(Files.readAllBytes(file))) {
      while (json.nextToken() != null) {
        if (json.currentToken().isScalarValue() && json.currentToken() != JsonToken.VALUE_NULL) {
          // Files spell the settings of rotary positions in two ways.
          values.put(
              json.getParsingContext()
                  .pathAsPointer()
                  .toString()
                  .replaceFirst("^/rope_(scaling|parameters)", ""),
              json.getText());
        }
      }
    }
    LlamaConfig config = new LlamaConfig(file, values);
    config.require("model_type", "llama", "mistral");
    config.require("hidden_act", "silu");
    config.require("rope_type", "default", "llama3");
    config.require("type", "default");
    return config;
  }

  /** Another value needs other arithmetic, and would give wrong logits here. */
  private void require(String key, String... known) throws IOException {
    String value = values.getOrDefault("/" + key, known[0]);
    if (!List.of(known).contains(value)) {
      throw new IOException(
          "%s: the %s is \"%s\", and this example knows only %s."
              .formatted(file, key, value, List.of(known)));
    }
  }

  double number(String key, double otherwise) throws IOException {
    try {
      return Double.parseDouble(values.getOrDefault("/" + key, String.valueOf(otherwise)));
    } catch (NumberFormatException e) {
      throw new IOException("%s: %s must be a number.".formatted(file, key), e);
    }
  }

  int size(String key) throws IOException {
    return size(key, 0);
  }

  int size(String key, int otherwise) throws IOException {
    double size = number(key, otherwise);
    if (!(size >= 1 && size == (int) size)) {
      throw new IOException("%s: needs a %s of 1 or more.".formatted(file, key));
    }
    return (int) size;
  }

  /** Returns the most tokens that the model may read at once. */
  int context() throws IOException {
    return Math.min(
        size("max_position_embeddings", 2048), size("sliding_window", Integer.MAX_VALUE));
  }

  /** Returns the tokens that end a text. */
  List<String> ends() {
    return values.keySet().stream()
        .filter(key -> key.startsWith("/eos_token_id"))
        .map(values::get)
        .toList();
  }

  /**
   * Llama 3 slows the pairs that turn only a few times within the context that it was first trained
   * on.
   */
  Rotary rotary(int depth) throws IOException {
    Rotary plain = Rotary.of(depth, number("rope_theta", 10_000));
    if (!"llama3".equals(values.get("/rope_type"))) {
      return plain;
    }
    double turns = size("original_max_position_embeddings") / (2 * Math.PI);
    double low = number("low_freq_factor", 1);
    double high = number("high_freq_factor", 4);
    double factor = number("factor", 8);
    return new Rotary(
        plain.frequencies().stream()
            .map(frequency -> {
              double kept = Math.clamp((frequency * turns - low) / (high - low), 0, 1);
              return frequency * (kept + (1 - kept) / factor);
            })
            .toList());
  }
}
