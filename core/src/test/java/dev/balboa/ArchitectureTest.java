package dev.balboa;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Which packages may depend on which, in every module. It reads the sources, since most modules are
 * built after this one.
 */
class ArchitectureTest {
  private static final Pattern PACKAGE = Pattern.compile("(?m)^package ([\\w.]+);");
  private static final Pattern COMMENT_OR_TEXT =
      Pattern.compile("(?s)/\\*.*?\\*/|//[^\\n]*|\"\"\".*?\"\"\"|\"[^\"\\n]*\"");

  /** A qualified name, in an import or in code. */
  private static final Pattern USE = Pattern.compile("(dev\\.balboa(?:\\.[a-z]\\w*)*)\\.[A-Z*]");

  /**
   * The layers of core, from the bottom. Each may import only those before it. All may name the
   * public types of {@code dev.balboa} and {@code dev.balboa.graph}, since rules are written in
   * tensor calls.
   */
  private static final List<String> LAYERS =
      List.of(
          "internal.storage",
          "internal.tensor",
          "internal.files",
          "internal.serial",
          "internal.cpu",
          "internal.ops",
          "internal.transform",
          "internal.jit",
          "internal.loading",
          "linalg",
          "fft",
          "sparse",
          "optimize",
          "integrate",
          "signal",
          "stats",
          "nn",
          "layers",
          "data",
          "metrics",
          "io",
          "tensorflow",
          "onnx");

  private static final String FACADE = "dev\\.balboa(\\.graph)?";
  private static final String INTERNAL = "dev\\.balboa\\.internal\\..*";

  private static final Map<String, Set<String>> USES = new TreeMap<>();
  private static final List<Path> NAMED_IN_TEXT = new ArrayList<>();

  @BeforeAll
  static void readSources() throws IOException {
    List<Path> roots;
    try (Stream<Path> found =
        Files.find(Path.of(".."), 6, (path, _) -> path.endsWith("src/main/java"))) {
      roots = found.toList();
    }
    for (Path root : roots) {
      try (Stream<Path> files = Files.walk(root)) {
        for (Path file : files.filter(path -> path.toString().endsWith(".java")).toList()) {
          String source = Files.readString(file);
          read(COMMENT_OR_TEXT.matcher(source).replaceAll(""));
          if (root.startsWith("../core") && source.contains("\"dev.balboa.")) {
            NAMED_IN_TEXT.add(file);
          }
        }
      }
    }
    assertThat(USES).containsKeys("dev.balboa", "dev.balboa.ffi", "dev.balboa.examples");
  }

  private static void read(String code) {
    Matcher own = PACKAGE.matcher(code);
    // jextract's output is part of ffi, which it asks for the library's name.
    if (own.find() && !own.group(1).equals("dev.balboa.ffi.bindings")) {
      Set<String> uses = USES.computeIfAbsent(own.group(1), _ -> new TreeSet<>());
      USE.matcher(code).results().forEach(use -> uses.add(use.group(1)));
      uses.remove(own.group(1));
    }
  }

  @Test
  void everyInternalPackageLiesInALayer() {
    assertThat(USES.keySet())
        .filteredOn(name -> name.matches(INTERNAL))
        .isNotEmpty()
        .allMatch(name -> layerOf(name) >= 0);
  }

  @Test
  void aLayerImportsOnlyThoseBelowIt() {
    USES.forEach((name, used) -> {
      if (layerOf(name) >= 0) {
        assertThat(used)
            .as("imports of " + name)
            .allMatch(other -> layerOf(other) <= layerOf(name));
      }
    });
  }

  @Test
  void noLayerReachesAnotherByItsName() {
    assertThat(NAMED_IN_TEXT).isEmpty();
  }

  @Test
  void noCycleLeavesALayer() {
    for (String name : USES.keySet()) {
      assertThat(reachedFrom(name))
          .filteredOn(other -> reachedFrom(other).contains(name))
          .as("packages in a cycle with " + name)
          .allMatch(other -> name.matches(INTERNAL) && layerOf(other) == layerOf(name));
    }
  }

  @Test
  void onlyTheCpuLayerComputesWithNativeCode() {
    // Storage allocates through ffi, files renames folders, and the facade reports what is in use.
    assertThat(usersOf("dev\\.balboa\\.ffi"))
        .filteredOn(name -> layerOf(name) >= 0)
        .isNotEmpty()
        .allMatch(name -> name.matches("dev\\.balboa\\.internal\\.(cpu.*|storage|files)"));
  }

  @Test
  void eagerCodeKnowsNoProtobuf() {
    assertThat(usersOf(".*\\.relocated\\.proto.*"))
        .isNotEmpty()
        .allMatch(name -> name.matches("dev\\.balboa\\.(tensorflow|onnx|stress)\\b.*"));
  }

  /** Returns the position of a package's layer, or -1 if it is in none. */
  private static int layerOf(String name) {
    return IntStream.range(0, LAYERS.size())
        .filter(i -> (name + ".").startsWith("dev.balboa." + LAYERS.get(i) + "."))
        .findAny()
        .orElse(-1);
  }

  private static Set<String> usersOf(String pattern) {
    return USES.keySet().stream()
        .filter(name -> USES.get(name).stream().anyMatch(used -> used.matches(pattern)))
        .collect(toSet());
  }

  /** Follows imports, but not those of the facade, which ties all layers together. */
  private static Set<String> reachedFrom(String start) {
    Set<String> reached = new HashSet<>();
    Deque<String> unvisited = new ArrayDeque<>(List.of(start));
    while (!unvisited.isEmpty()) {
      USES.getOrDefault(unvisited.pop(), Set.of()).stream()
          .filter(name -> !name.matches(FACADE) && reached.add(name))
          .forEach(unvisited::push);
    }
    return reached;
  }
}
