package dev.balboa.shell.tool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class EchoTest {
  private static String echo(String typed, String feedback) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    new Echo(new PrintStream(bytes, true, UTF_8), () -> typed).print(feedback);
    return bytes.toString(UTF_8);
  }

  @Test
  void aSemicolonSilencesAValueAndNothingElse() {
    assertThat(echo("var a = 1; // one", "a ==>\n1\n")).isEmpty();
    assertThat(echo("var a = \";\"", "a ==>\n\";\"\n")).isNotEmpty();
    assertThat(echo("int f() { return g(); };", "|  f cannot be used until g is declared\n"))
        .isNotEmpty();
  }

  @Test
  void collectionsAreShortenedAndTensorsAreNot() {
    String numbers = "123, ".repeat(1000);
    for (String start : List.of("[", "{", "\"", "int[1000] { ")) {
      assertThat(echo("x", "x ==>\n" + start + numbers))
          .hasSizeBetween(950, 1100)
          .contains("123, ... (IO.println");
    }
    assertThat(echo("x", "x ==>\nint64 [1000]\n[" + numbers)).endsWith(numbers);
  }
}
