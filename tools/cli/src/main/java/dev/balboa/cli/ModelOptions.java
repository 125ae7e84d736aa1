package dev.balboa.cli;

import dev.balboa.graph.Graph;
import dev.balboa.onnx.OnnxFiles;
import dev.balboa.tensorflow.GraphFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that name a model. */
final class ModelOptions {
  @Parameters(
      index = "0",
      paramLabel = "MODEL",
      description = "An .onnx, .pb, .pbtxt or .meta file, or a SavedModel's folder.")
  Path path = Path.of("");

  @Option(
      names = "--tags",
      split = ",",
      paramLabel = "TAG",
      description = "Which graph of a SavedModel to take (default: the one for serving).")
  Set<String> tags = new HashSet<>();

  Graph read() throws IOException {
    if (Files.isRegularFile(path) && path.toString().toLowerCase(Locale.ROOT).endsWith(".onnx")) {
      return OnnxFiles.read(path);
    }
    return tags.isEmpty() ? GraphFiles.read(path) : GraphFiles.read(path, tags);
  }
}
