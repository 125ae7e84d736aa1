package dev.balboa.manual;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import jdk.jshell.EvalException;
import jdk.jshell.JShell;
import jdk.jshell.Snippet;
import jdk.jshell.SnippetEvent;
import jdk.jshell.SourceCodeAnalysis.CompletionInfo;

/**
 * Types the code of some pages into a jshell each, and prints what fails. It is a program of its
 * own because that code writes files into the working folder.
 */
final class PageRunner {
  /** A block marked {@code java fragment} is left out, as it needs more than the shell has. */
  private static final Pattern BLOCK = Pattern.compile("(?ms)^```java\\n(.*?)^```");

  /** The README has a transcript. That of the shell's page shows errors on purpose. */
  private static final Pattern TYPED = Pattern.compile("(?m)^jshell> (.*)");

  private PageRunner() {}

  /** Takes the shell's start-up file, and then the pages. */
  static void main(String[] paths) throws IOException {
    String startUp = Files.readString(Path.of(paths[0]));
    for (String page : List.of(paths).subList(1, paths.length)) {
      Pattern code = page.endsWith("README.md") ? TYPED : BLOCK;
      List<String> blocks =
          code.matcher(Files.readString(Path.of(page))).results().map(m -> m.group(1)).toList();
      if (!blocks.isEmpty()) {
        run(Path.of(page).getFileName().toString(), startUp, blocks);
      }
    }
  }

  private static void run(String page, String startUp, List<String> blocks) {
    try (JShell shell = JShell.builder().executionEngine("local").build()) {
      startUp.lines().filter(line -> line.startsWith("import ")).forEach(shell::eval);
      blocks.forEach(block -> type(shell, page, block));
      System.out.println("RAN " + page);
    }
  }

  private static void type(JShell shell, String page, String code) {
    for (String rest = code; !rest.isBlank(); ) {
      CompletionInfo next = shell.sourceCodeAnalysis().analyzeCompletion(rest);
      String snippet = next.source() == null ? rest : next.source();
      shell.eval(snippet).stream()
          .filter(event -> event.causeSnippet() == null)
          .forEach(event -> report(shell, page, event));
      rest = next.source() == null ? "" : next.remaining();
    }
  }

  private static void report(JShell shell, String page, SnippetEvent event) {
    if (event.exception() == null && event.status() == Snippet.Status.VALID) {
      return;
    }
    Object reason =
        event.exception() instanceof EvalException thrown
            ? thrown.getExceptionClassName() + ": " + thrown.getMessage()
            : shell.diagnostics(event.snippet()).map(d -> d.getMessage(Locale.ROOT)).toList();
    System.out.printf("FAILED in %s: %s%n  %s%n", page, event.snippet().source().strip(), reason);
  }
}
