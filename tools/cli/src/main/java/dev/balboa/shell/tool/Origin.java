package dev.balboa.shell.tool;

import java.util.stream.Stream;

/** Whose code a stack frame runs. */
enum Origin {
  SNIPPET,
  BALBOA,
  JDK,
  OTHER;

  static Origin of(String className) {
    if (className.startsWith("REPL.")) {
      return SNIPPET;
    }
    if (className.startsWith("dev.balboa.")) {
      return BALBOA;
    }
    return Stream.of("java.", "jdk.", "sun.").anyMatch(className::startsWith) ? JDK : OTHER;
  }
}
