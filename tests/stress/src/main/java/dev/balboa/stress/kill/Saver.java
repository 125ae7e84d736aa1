package dev.balboa.stress.kill;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;

/** The process that gets killed. It saves in every way at once, over and over. */
final class Saver {
  private Saver() {}

  /**
   * Saves in the folder that the argument names, and prints a way's name after each of its saves.
   */
  static void main(String[] args) throws IOException {
    Thread.setDefaultUncaughtExceptionHandler((_, failure) -> {
      System.err.println(failure);
      System.exit(1);
    });
    for (Way way : Way.values()) {
      Thread.ofPlatform().daemon().start(() -> keepSaving(way, Path.of(args[0])));
    }
    // The input ends with the parent, which this process must not outlive.
    System.in.readAllBytes();
  }

  private static void keepSaving(Way way, Path folder) {
    try {
      for (long number = 1; ; number++) {
        way.save(folder, number);
        System.out.println(way);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
