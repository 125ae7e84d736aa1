package dev.balboa.plot;

import dev.balboa.internal.tensor.text.Words;
import java.io.Console;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * A progress bar, with the rate, the time left and a figure such as the loss. It writes to standard
 * error, and only in a terminal or the shell.
 *
 * {@snippet :
 * try (Progress progress = Progress.of(steps)) {
 *   for (int i = 0; i < steps; i++) {
 *     progress.step("loss", train());
 *   }
 * }
 * }
 */
public final class Progress implements AutoCloseable {
  private static final int BAR_WIDTH = 20;
  private static final int LONGEST_NAME = 16;
  private static final long REDRAW_NANOS = 100_000_000;

  private final long total;
  private final Consumer<String> output;
  private final LongSupplier clock;
  private final long start;
  private long lastDrawn;
  private int lastLength;
  private long done;
  private String name = "";
  private double figure;
  private boolean isClosed;

  Progress(long total, Consumer<String> output, LongSupplier clock) {
    this.total = total;
    this.output = output;
    this.clock = clock;
    this.start = clock.getAsLong();
    draw(start);
  }

  /** Starts a bar for so many steps. */
  @SuppressWarnings("SystemConsoleNull") // In Java 25 it is null again without a terminal.
  public static Progress of(long steps) {
    if (steps < 0) {
      throw new IllegalArgumentException(
          "Progress: the steps must not be negative, but are " + steps + ".");
    }
    Console console = System.console();
    // The shell's snippets run in a JVM of their own, which cannot see the terminal.
    boolean isWatched =
        Boolean.getBoolean("balboa.terminal") || (console != null && console.isTerminal());
    return new Progress(steps, isWatched ? Progress::show : _ -> {}, System::nanoTime);
  }

  private static void show(String text) {
    System.err.print(text);
    System.err.flush();
  }

  /** Counts a step as done. Any thread may. */
  public synchronized void step() {
    done++;
    long now = clock.getAsLong();
    if (now - lastDrawn >= REDRAW_NANOS && !isClosed) {
      draw(now);
    }
  }

  /** Counts a step as done, and shows a named figure from now on. */
  public synchronized void step(String name, double figure) {
    this.name = name;
    this.figure = figure;
    step();
  }

  /** Draws the bar a last time, and ends its line. */
  @Override
  public synchronized void close() {
    if (!isClosed) {
      isClosed = true;
      draw(clock.getAsLong());
      output.accept(System.lineSeparator());
    }
  }

  private void draw(long now) {
    int filled = done >= total ? BAR_WIDTH : (int) ((double) done / total * BAR_WIDTH);
    String line =
        "[%s%s] %s/%s%s%s"
            .formatted(
                "#".repeat(filled),
                ".".repeat(BAR_WIDTH - filled),
                done,
                total,
                pace((now - start) / 1e9),
                name.isEmpty()
                    ? ""
                    : String.format(
                        Locale.ROOT, ", %s %.4g", Words.oneLine(name, LONGEST_NAME), figure));
    output.accept("\r" + line + " ".repeat(Math.max(0, lastLength - line.length())));
    lastLength = line.length();
    lastDrawn = now;
  }

  private String pace(double seconds) {
    if (done == 0 || seconds <= 0) {
      return "";
    }
    double rate = done / seconds;
    String speed =
        rate >= 1
            ? String.format(Locale.ROOT, rate >= 100 ? "%.0f/s" : "%.1f/s", rate)
            : String.format(Locale.ROOT, "%.1f s each", 1 / rate);
    return ", "
        + speed
        + (isClosed || done >= total
            ? ", in " + clockText(seconds)
            : ", " + clockText((total - done) / rate) + " left");
  }

  private static String clockText(double seconds) {
    Duration time = Duration.ofSeconds(Math.round(seconds));
    return time.toHours() > 0
        ? String.format(
            Locale.ROOT, "%d:%02d:%02d", time.toHours(), time.toMinutesPart(), time.toSecondsPart())
        : String.format(Locale.ROOT, "%d:%02d", time.toMinutes(), time.toSecondsPart());
  }
}
