package dev.balboa.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The README and the pages under docs. */
@Execution(ExecutionMode.CONCURRENT)
class ManualTest {
  private static final Path ROOT = Path.of("../..").toAbsolutePath().normalize();
  private static final Path README = ROOT.resolve("README.md");
  private static final Pattern LINK = Pattern.compile("]\\(([\\w./-]+)(#[\\w-]+)?\\)");

  private static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
      return Stream.concat(Stream.of(README), docs.sorted()).toList();
    }
  }

  @Test
  void theirCodeCompilesAndRuns(@TempDir Path folder) throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "--enable-native-access=ALL-UNNAMED"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.add(PageRunner.class.getName());
    command.add(ROOT.resolve("tools/cli/src/main/jshell/startup.jsh").toString());
    pages().forEach(page -> command.add(page.toString()));
    Process runner =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    String output = runner.inputReader().readAllAsString();
    assertThat(runner.waitFor()).as(output).isZero();
    assertThat(output).contains("RAN README.md", "RAN tour.md").doesNotContain("FAILED");
  }

  @Test
  void theirLinksLeadSomewhereAndTheReadmeListsThemAll() throws IOException {
    for (Path page : pages()) {
      LINK.matcher(Files.readString(page))
          .results()
          .forEach(
              link -> assertThat(page.resolveSibling(link.group(1))).as("in " + page).exists());
    }
    assertThat(Files.readString(README))
        .contains(pages().stream().skip(1).map(page -> "docs/" + page.getFileName()).toList());
  }
}
