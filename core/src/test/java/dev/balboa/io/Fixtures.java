package dev.balboa.io;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.function.Executable;

/** The files that make_files.py writes, and a check of messages. */
final class Fixtures {
  private Fixtures() {}

  static Path file(String name) {
    return Path.of("src/test/resources/dev/balboa/io", name);
  }

  /** Checks that a read fails with a message that names the file and holds some phrases. */
  static void refused(Path file, Executable read, String... phrases) {
    String message = String.valueOf(assertThrows(IOException.class, read).getMessage());
    assertTrue(message.startsWith(file.toString()), message);
    for (String phrase : phrases) {
      assertTrue(message.substring(file.toString().length()).contains(phrase), message);
    }
  }
}
