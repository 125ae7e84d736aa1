package dev.balboa.io;

import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.internal.storage.Scope;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Saves a whole tree as a safetensors file, and restores it. Tensors, variables, generators,
 * primitives, arrays of primitives, strings and enums are saved, each under its path.
 *
 * {@snippet :
 * record Training(Params params, List<Tensor> moments, Rng random, long step) {}
 *
 * Checkpoints.save(path, training);
 * Training resumed = Checkpoints.restore(path, freshTraining());
 * }
 */
public final class Checkpoints {
  static final String VERSION_KEY = "balboa.checkpoint";
  static final String VERSION = "1";

  /** Starts the metadata key of a string or an enum. */
  static final String TEXT = "balboa.text/";

  private Checkpoints() {}

  /**
   * Saves a tree.
   *
   * @throws IllegalArgumentException if it holds a graph or something that no tree can, or two keys
   *     of a map print alike
   */
  public static void save(Path file, Object tree) throws IOException {
    String op = "Checkpoints.save";
    Map<String, Tensor> tensors = new LinkedHashMap<>();
    Map<String, String> metadata = new LinkedHashMap<>();
    metadata.put(VERSION_KEY, VERSION);
    // A variable that the tree holds twice is read once, in case another thread assigns it.
    IdentityHashMap<Variable, Tensor> read = new IdentityHashMap<>();
    try (Scope _ = Scope.open()) {
      for (Map.Entry<String, Object> leaf : new CheckpointTree(op, tree).leaves().entrySet()) {
        String key = leaf.getKey();
        switch (leaf.getValue()) {
          case String text -> metadata.put(TEXT + key, text);
          case Enum<?> constant -> metadata.put(TEXT + key, constant.name());
          case Tensor tensor -> tensors.put(key, tensor);
          case Variable variable ->
              tensors.put(key, read.computeIfAbsent(variable, Variable::value));
          case Object primitive -> tensors.put(key, Primitives.toTensor(primitive));
        }
      }
      Safetensors.write(op, file, tensors, metadata);
    }
  }

  /**
   * Returns a tree like a template, with the file's values. The template's variables and generators
   * are assigned, and the result holds those same ones. If this throws, nothing has changed.
   *
   * <p>A safetensors file from elsewhere can be restored too, if its names are the template's
   * paths.
   *
   * @param template gives the structure, the types and the shapes. Its tensors' values are not
   *     read.
   * @throws IOException if the file is damaged or does not fit. The message lists the missing and
   *     extra keys and the wrong types and shapes.
   */
  @SuppressWarnings({"unchecked", "NullAway"}) // Only a null template is rebuilt as null.
  public static <T> T restore(Path file, T template) throws IOException {
    CheckpointTree tree = new CheckpointTree("Checkpoints.restore", template);
    Source source = Source.of(file);
    try (FileChannel in = FileChannel.open(file)) {
      SafetensorsHeader header = SafetensorsHeader.read(source, in);
      Restoration restoration = new Restoration(source, header, tree);
      restoration.checkFit();
      return (T) restoration.apply(Safetensors.read(source, in, header, header.entries().keySet()));
    }
  }
}
