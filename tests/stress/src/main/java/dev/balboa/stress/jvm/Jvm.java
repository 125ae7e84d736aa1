package dev.balboa.stress.jvm;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Starts further JVMs on this one's class path. */
public final class Jvm {
  private static final List<String> BALBOA_FLAGS =
      List.of(
          "--add-modules=jdk.incubator.vector",
          "--enable-native-access=ALL-UNNAMED",
          "--sun-misc-unsafe-memory-access=allow");

  private Jvm() {}

  /** Returns the command that runs {@code main} with Balboa's flags and then {@code flags}. */
  public static ProcessBuilder command(List<String> flags, Class<?> main, String... args) {
    List<String> words = new ArrayList<>();
    words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    words.addAll(BALBOA_FLAGS);
    words.addAll(flags);
    words.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    words.addAll(List.of(args));
    return new ProcessBuilder(words);
  }
}
