package dev.balboa;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the table of NumPy names against our classes. */
class NumPyNamesTest {
  private static final Path PAGE = Path.of("../docs/numpy.md");
  private static final List<String> PACKAGES =
      Stream.of("", "linalg.", "fft.", "io.").map(name -> "dev.balboa." + name).toList();

  @Test
  void everyMethodThatItNamesExists() throws IOException {
    List<MatchResult> names =
        Pattern.compile("`([A-Z]\\w+)\\.([a-z]\\w*)`")
            .matcher(Files.readString(PAGE))
            .results()
            .toList();
    assertThat(names).hasSizeGreaterThan(150);
    for (MatchResult name : names) {
      assertThat(methodsOf(name.group(1))).as(name.group()).contains(name.group(2));
    }
  }

  private static Stream<String> methodsOf(String simpleName) {
    return PACKAGES.stream()
        .map(prefix -> Class.forName(Tensor.class.getModule(), prefix + simpleName))
        .filter(Objects::nonNull)
        .flatMap(type -> Stream.of(type.getMethods()))
        .map(Method::getName);
  }
}
