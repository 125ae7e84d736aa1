package dev.balboa.io;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.balboa.Tensor;
import dev.balboa.internal.files.SiblingFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The JSON file that says which of some safetensors files holds each tensor.
 *
 * @param source the index, for messages
 * @param shardOf each tensor's file, in the index's order
 */
record ShardIndex(Source source, Map<String, Path> shardOf) {
  /** Reads some of one shard's tensors. */
  @FunctionalInterface
  interface Reader {
    Map<String, Tensor> read(Path shard, Collection<String> names) throws IOException;
  }

  static boolean isOne(Path file) {
    return file.toString().toLowerCase(Locale.ROOT).endsWith(".json");
  }

  static ShardIndex read(Path file) throws IOException {
    Source source = Source.of(file);
    try (InputStream in = Files.newInputStream(file);
        JsonParser json = SafetensorsHeader.JSON.createParser(in)) {
      if (json.nextToken() == JsonToken.START_OBJECT) {
        while (json.nextToken() == JsonToken.FIELD_NAME) {
          if (json.nextToken() == JsonToken.START_OBJECT
              && json.currentName().equals("weight_map")) {
            return new ShardIndex(source, weightMap(source, file, json));
          }
          json.skipChildren();
        }
      }
      throw source.error("is no index of safetensors shards: it has no weight_map.");
    } catch (JsonProcessingException e) {
      throw source.error("its JSON is damaged: " + Source.quote(e.getOriginalMessage()), e);
    }
  }

  private static Map<String, Path> weightMap(Source source, Path file, JsonParser json)
      throws IOException {
    Map<String, Path> shardOf = new LinkedHashMap<>();
    while (json.nextToken() == JsonToken.FIELD_NAME) {
      if (json.nextToken() != JsonToken.VALUE_STRING) {
        throw source.entry(json.currentName()).error("should have a file's name.");
      }
      shardOf.put(
          json.currentName(),
          SiblingFiles.resolve(source.entry(json.currentName()).name(), file, "", json.getText()));
      Limits.requireFew(source, shardOf.size());
    }
    return shardOf;
  }

  /** Reads some tensors, in the order given, opening each shard once. */
  Map<String, Tensor> read(Collection<String> names, Reader reader) throws IOException {
    Map<Path, List<String>> byShard = new LinkedHashMap<>();
    Entries.pick(source, shardOf, names)
        .forEach((name, shard) -> byShard.computeIfAbsent(shard, _ -> new ArrayList<>()).add(name));
    for (Path shard : byShard.keySet()) {
      if (!Files.exists(shard)) {
        throw source.error(
            "its shard %s is missing."
                .formatted(Source.quote(String.valueOf(shard.getFileName()))));
      }
    }
    Map<String, Tensor> tensors = new HashMap<>();
    for (Map.Entry<Path, List<String>> shard : byShard.entrySet()) {
      tensors.putAll(reader.read(shard.getKey(), shard.getValue()));
    }
    return Entries.pick(source, tensors, names);
  }
}
