package dev.balboa.shell.tool;

import java.lang.reflect.InaccessibleObjectException;
import java.util.Arrays;
import java.util.stream.Stream;
import jdk.jshell.tool.JavaShellToolBuilder;

/** What {@code ./balboa shell} runs. */
public final class Shell {
  private Shell() {}

  /** Takes jshell's own arguments. */
  public static void main(String[] args) throws Exception {
    // Indexing the JDK's sources need not delay the first prompt.
    Thread.ofPlatform().daemon().start(JavadocSources::install);
    Stream<String> engine = Stream.of("--execution", EngineProvider.NAME);
    String[] all = Stream.concat(engine, Arrays.stream(args)).toArray(String[]::new);
    Tool tool;
    try {
      tool = new Tool();
    } catch (ReflectiveOperationException | InaccessibleObjectException e) {
      System.err.println("balboa: this jshell will show every value, and whole: " + e);
      System.exit(JavaShellToolBuilder.builder().start(all));
      return;
    }
    System.exit(tool.start(all));
  }
}
