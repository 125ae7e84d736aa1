package dev.balboa.stress.fuzz;

import java.io.IOException;
import java.util.Locale;

/** What can be fuzzed. */
enum Subject {
  NPY,
  NPZ,
  SAFETENSORS,
  CSV,
  CHECKPOINT,
  INDEX,
  EINSUM,
  GRAPH,
  BUNDLE,
  SERIAL,
  EXAMPLE,
  MEDIA,
  ONNX;

  Target target() throws IOException {
    return switch (this) {
      case NPY -> new NpyTarget();
      case NPZ -> new NpzTarget();
      case SAFETENSORS -> new SafetensorsTarget();
      case CSV -> new CsvTarget();
      case CHECKPOINT -> new CheckpointTarget();
      case INDEX -> new IndexTarget();
      case EINSUM -> new EinsumTarget();
      case GRAPH -> new GraphTarget();
      case BUNDLE -> new BundleTarget();
      case SERIAL -> new SerialTarget();
      case EXAMPLE -> StringInputTarget.ofExamples();
      case ONNX -> new OnnxTarget();
      case MEDIA -> StringInputTarget.ofMedia();
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
