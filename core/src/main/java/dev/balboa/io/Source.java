package dev.balboa.io;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/**
 * A file being read, or a part of one, as messages name it.
 *
 * @param name the file's path, and then the part
 */
record Source(String name) {
  private static final int LONGEST_QUOTE = 80;

  /** Refuses folders and pipes: the readers need a file's size, or read its start twice. */
  static Source of(Path file) throws IOException {
    Source source = new Source(file.toString());
    BasicFileAttributes kind = Files.readAttributes(file, BasicFileAttributes.class);
    if (!kind.isRegularFile()) {
      throw source.error(kind.isDirectory() ? "is a folder." : "is not a regular file.");
    }
    return source;
  }

  Source entry(String entry) {
    return new Source(name + ", entry " + quote(entry));
  }

  Source line(long line) {
    return new Source(name + ", line " + line);
  }

  IOException error(String problem) {
    return new IOException(name + ": " + problem);
  }

  IOException error(String problem, Exception cause) {
    return new IOException(name + ": " + problem, cause);
  }

  /** Returns a file's text for a message: short, and with nothing that a terminal would obey. */
  static String quote(String text) {
    String start = text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text;
    return '"' + start.replaceAll("\\p{Cc}", " ") + '"';
  }
}
