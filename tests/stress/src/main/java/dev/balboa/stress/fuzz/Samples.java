package dev.balboa.stress.fuzz;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.cond;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.variable;
import static dev.balboa.Balboa.whileLoop;
import static dev.balboa.Balboa.zeros;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.Variable;
import dev.balboa.graph.CollectionKey;
import dev.balboa.graph.Graph;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** What seeds are made of, and the file through which inputs reach the readers. */
final class Samples {
  /** Numbers at which a size, an offset or a product overflows. */
  static final String LIMITS =
      """
      -1 0 64 65 65536 1048576 2147483647 2147483648 -2147483648 4294967296 4611686018427387904
      9223372036854775807 -9223372036854775808 9223372036854775808
      """;

  private static final Path FILE = Path.of("input");

  /** Writes a file. */
  @FunctionalInterface
  interface Writer {
    void write(Path file) throws IOException;
  }

  private Samples() {}

  /** Returns small tensors by name, of every type that both NumPy and safetensors have. */
  static Map<String, Tensor> tensors() {
    Map<String, Tensor> tensors = new LinkedHashMap<>();
    for (DType type : DType.values()) {
      if (type != DType.BFLOAT16 && type != DType.COMPLEX128) {
        tensors.put(type.toString(), arange(6).reshape(2, 3).cast(type));
      }
    }
    tensors.put("scalar", tensor(1.5));
    tensors.put("empty", zeros(0, 3));
    return tensors;
  }

  /** Returns a graph with variables and a collection. */
  static Graph stateful() {
    Variable w = variable("w", tensor(new float[] {2, 3}));
    Variable calls = variable("calls", tensor(0L));
    Variable flags = variable("flags", tensor(new boolean[] {true, false}));
    return graphOf(x -> {
      calls.assignAdd(tensor(1L));
      CollectionKey.strings("labels").add("cat");
      return x.mul(w.value()).mul(flags.value());
    });
  }

  /** Returns a graph with a branch in a loop. */
  static Graph looping() {
    return graphOf(
        x -> whileLoop(s -> s.sum().lt(20), s -> cond(s.sum().lt(9), () -> s.add(s), s::exp), x));
  }

  static Graph graphOf(Function<Tensor, Tensor> function) {
    return trace(function, placeholder("x", DType.FLOAT32, -1, 2)).graph();
  }

  /** Returns what a writer puts in a file. */
  static byte[] written(Writer writer) throws IOException {
    writer.write(FILE);
    return Files.readAllBytes(FILE);
  }

  static List<byte[]> utf8(String... texts) {
    return new ArrayList<>(
        Stream.of(texts).map(text -> text.getBytes(StandardCharsets.UTF_8)).toList());
  }

  /** Returns a file that holds an input. */
  static Path file(byte[] input) {
    return put(FILE, input);
  }

  /** Fills a file. A failure here must not pass for the reader's refusal. */
  static Path put(Path file, byte[] input) {
    try {
      Files.deleteIfExists(file); // Some file systems flush a file that is written over.
      return Files.write(file, input);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads every element, so that a view of the wrong memory shows. */
  static void touch(Tensor tensor) {
    Meter.run(() -> {
      var _ = tensor.copy().toString();
    });
  }
}
