package dev.balboa;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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

  /** These are one layer, since ops' rules are written in tensor calls. */
  private static final String INNER = "dev\\.balboa(\\.graph|\\.internal\\..*)?";

  private static final Map<String, Set<String>> USES = new TreeMap<>();

  @BeforeAll
  static void readSources() throws IOException {
    List<Path> roots;
    try (Stream<Path> found =
        Files.find(Path.of(".."), 5, (path, _) -> path.endsWith("src/main/java"))) {
      roots = found.toList();
    }
    for (Path root : roots) {
      try (Stream<Path> files = Files.walk(root)) {
        for (Path file : files.filter(path -> path.toString().endsWith(".java")).toList()) {
          read(COMMENT_OR_TEXT.matcher(Files.readString(file)).replaceAll(""));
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
  void noCycleLeavesTheInnerLayer() {
    assertThat(USES.keySet())
        .filteredOn(name -> reachedFrom(name).contains(name))
        .isNotEmpty()
        .allMatch(name -> name.matches(INNER));
  }

  /** Loaders may use all of the library. */
  @ParameterizedTest
  @ValueSource(strings = {"nn", "linalg", "fft", "io", "metrics", "tensorflow"})
  void theRestOfCoreDoesNotDependOn(String outer) {
    String own = "dev\\.balboa\\." + outer + "\\b.*";
    assertThat(usersOf(own))
        .filteredOn(name -> !name.matches(own))
        .noneMatch(name -> name.matches(INNER + "|dev\\.balboa\\.(nn|linalg|fft|io|metrics)\\b.*"));
  }

  @Test
  void eagerCodeKnowsNoProtobuf() {
    assertThat(usersOf(".*\\.relocated\\.protobuf.*|.*\\.internal\\.proto"))
        .isNotEmpty()
        .allMatch(name -> name.matches("dev\\.balboa\\.(tensorflow|internal\\.wire|stress)\\b.*"));
  }

  private static Set<String> usersOf(String pattern) {
    return USES.keySet().stream()
        .filter(name -> USES.get(name).stream().anyMatch(used -> used.matches(pattern)))
        .collect(toSet());
  }

  private static Set<String> reachedFrom(String start) {
    Set<String> reached = new HashSet<>();
    Deque<String> unvisited = new ArrayDeque<>(List.of(start));
    while (!unvisited.isEmpty()) {
      USES.getOrDefault(unvisited.pop(), Set.of()).stream()
          .filter(reached::add)
          .forEach(unvisited::push);
    }
    return reached;
  }
}
