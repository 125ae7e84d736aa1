package dev.balboa.shell.tool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import jdk.jshell.JShell;
import org.junit.jupiter.api.Test;

class JavadocSourcesTest {
  @Test
  void tabFindsBalboasJavadoc() throws Exception {
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "--add-opens=jdk.jshell/jdk.jshell=ALL-UNNAMED",
                "-Dbalboa.home=../..",
                "-cp",
                System.getProperty("java.class.path"),
                Tab.class.getName())
            .redirectErrorStream(true)
            .start();

    assertThat(new String(child.getInputStream().readAllBytes(), UTF_8))
        .contains("Returns how tensors are printed.", "Draws a histogram");
    assertThat(child.waitFor()).isZero();
  }

  /** Runs in a JVM that has jshell's package opened. */
  static final class Tab {
    private Tab() {}

    static void main() {
      JavadocSources.install();
      try (JShell shell = JShell.builder().executionEngine("local").build()) {
        for (String call :
            List.of("dev.balboa.Balboa.printOptions(", "dev.balboa.plot.Plots.hist(")) {
          shell
              .sourceCodeAnalysis()
              .documentation(call, call.length(), true)
              .forEach(doc -> IO.println(doc.javadoc()));
        }
      }
    }
  }
}
