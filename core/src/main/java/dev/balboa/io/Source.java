package dev.balboa.io;

import dev.balboa.internal.files.ReadLimits;
import java.io.IOException;
import java.nio.file.Path;

/**
 * A file being read, or a part of one, as messages name it.
 *
 * @param name the file's path, and then the part
 */
record Source(String name) {
  private static final int LONGEST_QUOTE = 80;

  /** Refuses anything but a regular file. */
  static Source of(Path file) throws IOException {
    ReadLimits.sizeOf(file);
    return new Source(file.toString());
  }

  Source entry(String entry) {
    return new Source(name + ", entry " + quote(entry));
  }

  Source line(long line) {
    return new Source(name + ", line " + line);
  }

  Source column(String column) {
    return new Source(name + ", column " + quote(column));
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
