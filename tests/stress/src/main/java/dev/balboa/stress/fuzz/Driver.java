package dev.balboa.stress.fuzz;

import dev.balboa.Balboa;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What Jazzer calls, by name. The working directory belongs to this fuzzer. */
public final class Driver {
  static final String CORPUS = "corpus";
  static final String DICTIONARY = "dictionary.txt";
  static final int LONGEST_INPUT = 1 << 15;

  private static @Nullable Target target;

  private Driver() {}

  /** Makes the target that the one argument names, and writes its seeds and its dictionary. */
  public static void fuzzerInitialize(String[] arguments) throws IOException {
    Meter.checkHooks();
    Target made = Subject.valueOf(arguments[0]).target();
    List<byte[]> seeds = made.seeds();
    for (int i = 0; i < seeds.size(); i++) {
      // A seed that is refused would leave the fuzzer outside the parser.
      made.accept(seeds.get(i));
      Files.write(Path.of(CORPUS, "seed" + i), seeds.get(i));
    }
    Files.write(
        Path.of(DICTIONARY),
        Stream.of(made.words().strip().split("\\s+", -1)).map(Driver::quoted).toList());
    target = made;
  }

  /** Tries one input, and throws if it shows a fault. */
  public static void fuzzerTestOneInput(byte[] input) {
    // The first use of a class or a kernel takes memory too, so a second try decides.
    String problem = excess(input) == null ? null : excess(input);
    if (problem != null) {
      throw new AssertionError(problem);
    }
  }

  private static @Nullable String excess(byte[] input) {
    Meter.reset();
    Balboa.scope(() -> {
      try {
        Objects.requireNonNull(target).accept(input.clone());
      } catch (IOException refusal) {
        Objects.requireNonNull(refusal.getMessage(), "a refusal must give its reason");
      }
    });
    return Meter.excess(input.length);
  }

  private static String quoted(String word) {
    byte[] bytes = word.getBytes(StandardCharsets.UTF_8);
    return '"' + HexFormat.of().withPrefix("\\x").formatHex(bytes) + '"';
  }
}
