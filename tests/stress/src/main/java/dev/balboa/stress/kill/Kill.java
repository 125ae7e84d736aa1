package dev.balboa.stress.kill;

import dev.balboa.stress.jvm.Jvm;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Starts {@link Saver}s, kills each at a random moment, and reads what it has left. */
@Command(
    name = "kill",
    description =
        "Kill JVMs while they save in every format. Fails unless each file is the old one or the"
            + " new one, whole.")
public final class Kill implements Callable<Integer> {
  private static final long LONGEST_WAIT = TimeUnit.MILLISECONDS.toNanos(500);

  @Option(names = "--kills", description = "How many JVMs. By default, ${DEFAULT-VALUE}.")
  int kills = 40;

  private final List<String> faults = new ArrayList<>();
  private long saves;
  private long interrupted;

  Kill() {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    for (int i = 0; i < kills; i++) {
      Path folder = Files.createTempDirectory("balboa-kill");
      try {
        check(folder, saveAndKill(folder));
      } finally {
        delete(folder);
      }
    }
    faults.forEach(System.out::println);
    System.out.printf(
        "%s kills, %s files and folders read, %s saves finished, %s broken off: %s faults%n",
        kills, kills * Way.values().length, saves, interrupted, faults.size());
    return faults.isEmpty() ? 0 : 1;
  }

  /** Returns how many saves of each way the child had finished, which is at least one. */
  private Map<Way, Long> saveAndKill(Path folder) throws IOException, InterruptedException {
    Process child =
        Jvm.command(List.of("-XX:TieredStopAtLevel=1"), Saver.class, folder.toString())
            .redirectErrorStream(true)
            .start();
    Map<Way, Long> finished = new EnumMap<>(Way.class);
    StringBuilder complaints = new StringBuilder();
    try (BufferedReader lines = child.inputReader()) {
      boolean killed = false;
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        if (line.matches("[A-Z_]+")) {
          finished.merge(Way.valueOf(line), 1L, Long::sum);
        } else {
          complaints.append('\n').append(line);
        }
        if (!killed && finished.size() == Way.values().length) {
          watch(folder);
          killed = child.isAlive() && child.toHandle().destroyForcibly(); // Its output stays open.
        }
      }
      if (!killed) {
        throw new IOException("the saver ended by itself:" + complaints);
      }
    } finally {
      child.destroyForcibly().waitFor();
    }
    return finished;
  }

  /**
   * Waits for a random time. A gap between two renames is too short for a kill to hit, so this also
   * looks for a moment at which one would have left nothing.
   */
  private void watch(Path folder) {
    Set<Way> missed = EnumSet.noneOf(Way.class);
    long end = System.nanoTime() + ThreadLocalRandom.current().nextLong(LONGEST_WAIT);
    while (System.nanoTime() < end) {
      Stream.of(Way.values()).filter(way -> !Files.exists(way.fileIn(folder))).forEach(missed::add);
    }
    missed.forEach(way -> faults.add(way + ": was missing for a moment"));
  }

  private void check(Path folder, Map<Way, Long> finished) throws IOException {
    finished.forEach((way, count) -> {
      saves += count;
      try {
        long found = way.savedNumber(folder);
        if (found != count && found != count + 1) {
          faults.add("%s: holds save %s, but %s had finished".formatted(way, found, count));
        }
      } catch (IOException damage) {
        faults.add(way + ": " + damage);
      }
    });
    try (Stream<Path> files = Files.list(folder)) {
      interrupted += files.filter(file -> file.toString().endsWith(".tmp")).count();
    }
  }

  private static void delete(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }
}
