package dev.balboa.shell.tool;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import jdk.jshell.tool.JavaShellToolBuilder;

/**
 * jshell's command-line tool. Its API does not say what was typed, as it adds a missing semicolon
 * itself, so this reads the tool's history. That takes {@code --add-opens
 * jdk.jshell/jdk.internal.jshell.tool=ALL-UNNAMED}.
 */
final class Tool {
  private final Object tool;
  private final Field input;
  private final Method history;

  Tool() throws ReflectiveOperationException {
    JavaShellToolBuilder builder =
        JavaShellToolBuilder.builder()
            .out(new Echo(System.out, this::lastTyped), System.out, System.out);
    tool = builder.getClass().getMethod("rawTool").invoke(builder);
    input = tool.getClass().getDeclaredField("input");
    input.setAccessible(true);
    history = input.getType().getMethod("history", boolean.class);
    history.setAccessible(true);
  }

  /** Runs it, and returns its exit code. */
  int start(String[] arguments) throws ReflectiveOperationException {
    return (int)
        tool.getClass().getMethod("start", String[].class).invoke(tool, (Object) arguments);
  }

  private String lastTyped() {
    try {
      return history.invoke(input.get(tool), true) instanceof List<?> lines && !lines.isEmpty()
          ? lines.getLast().toString()
          : "";
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.toString(), e);
    }
  }
}
