package dev.balboa.testing;

import dev.balboa.GraphValue;
import dev.balboa.io.Npy;
import dev.balboa.tensorflow.GraphFiles;
import dev.balboa.tensorflow.GraphSummary;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The SavedModels that {@code make_served.py} writes. Each case has {@code model}, and npy files
 * under {@code in} and {@code out}.
 */
public final class ServedModels {
  private ServedModels() {}

  /** Unpacks every case into a folder, and returns their folders. */
  public static List<Path> unpack(Path folder) throws IOException {
    try (FileSystem zip =
            FileSystems.newFileSystem(Path.of("src/test/resources/dev/balboa/loading/served.zip"));
        Stream<Path> entries = Files.walk(zip.getPath("/"))) {
      for (Path entry : entries.skip(1).toList()) {
        Files.copy(entry, folder.resolve(entry.toString().substring(1)));
      }
    }
    return list(folder);
  }

  /** Returns the ops that the models have. It unpacks them into a folder. */
  public static Set<String> ops(Path folder) throws IOException {
    Set<String> ops = new HashSet<>();
    for (Path served : unpack(folder)) {
      ops.addAll(GraphSummary.of(GraphFiles.read(served.resolve("model"))).opCounts().keySet());
    }
    return ops;
  }

  /** Reads a folder's npy files by their names. */
  public static Map<String, GraphValue> values(Path folder) throws IOException {
    Map<String, GraphValue> values = new HashMap<>();
    for (Path file : list(folder)) {
      values.put(file.getFileName().toString().replace(".npy", ""), Npy.readValue(file));
    }
    return values;
  }

  private static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.sorted().toList();
    }
  }
}
