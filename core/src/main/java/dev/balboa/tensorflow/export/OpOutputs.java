package dev.balboa.tensorflow.export;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The outputs of TensorFlow's ops: the names by which a function's body refers to them, and their
 * types. The resource has a line for each op, with a {@code name:type:default:count} for each
 * output. A line is parsed when it is first needed.
 */
public final class OpOutputs {
  private static final String TABLE = load();
  private static final Map<String, List<Output>> PARSED = new ConcurrentHashMap<>();

  private OpOutputs() {}

  /**
   * One output, or one list of them.
   *
   * @param name its name
   * @param typeAttribute the attribute that gives its type or types, or empty
   * @param type the name of its DataType where no attribute gives one, or empty
   * @param countAttribute the attribute that gives the list's length or types, or empty
   */
  public record Output(String name, String typeAttribute, String type, String countAttribute) {}

  /** Returns the names of all of TensorFlow's ops. */
  public static Stream<String> ops() {
    return TABLE.strip().lines().map(line -> line.substring(0, line.indexOf('=')));
  }

  /** Returns an op's outputs, or null if TensorFlow has no such op. */
  public static @Nullable List<Output> of(String op) {
    return PARSED.computeIfAbsent(op, OpOutputs::parse);
  }

  /** Returns {@code name:index} for an output of an op that gives one list, or no list. */
  static String of(String op, int port) {
    List<Output> outputs = Objects.requireNonNull(of(op), op);
    return outputs.size() == 1
        ? outputs.getFirst().name() + ":" + port
        : outputs.get(port).name() + ":0";
  }

  private static @Nullable List<Output> parse(String op) {
    int start = TABLE.indexOf("\n" + op + "=");
    if (start < 0) {
      return null;
    }
    List<Output> outputs = new ArrayList<>();
    String line = TABLE.substring(start + op.length() + 2, TABLE.indexOf('\n', start + 1));
    for (String output : line.isEmpty() ? new String[0] : line.split(" ", -1)) {
      String[] parts = output.split(":", -1);
      outputs.add(new Output(parts[0], parts[1], parts[2], parts[3]));
    }
    return List.copyOf(outputs);
  }

  private static String load() {
    try (InputStream table = OpOutputs.class.getResourceAsStream("op-outputs.txt")) {
      return "\n" + new String(table.readAllBytes(), StandardCharsets.UTF_8).replace("\r", "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
