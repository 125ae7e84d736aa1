package dev.balboa.shell.tool;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Shows jshell where Balboa's sources are, so that Tab finds their Javadoc. It has no option for
 * that, and reads only the JDK's, so this sets a private field. That takes {@code --add-opens
 * jdk.jshell/jdk.jshell=ALL-UNNAMED}.
 */
final class JavadocSources {
  private static final List<String> MODULES = List.of("core", "tools/plot", "tools/cli");

  private JavadocSources() {}

  /** Uses the checkout that the property {@code balboa.home} names. */
  static void install() {
    try {
      List<Path> roots = new ArrayList<>(jdkRoots());
      Path home = Path.of(System.getProperty("balboa.home", "."));
      MODULES.forEach(module -> roots.add(home.resolve(module, "src", "main", "java")));
      Field field =
          Class.forName("jdk.jshell.SourceCodeAnalysisImpl")
              .getDeclaredField("availableSourcesOverride");
      field.setAccessible(true);
      field.set(null, roots);
    } catch (IOException | ReflectiveOperationException | InaccessibleObjectException e) {
      System.err.println("balboa: Tab will show no Javadoc for Balboa: " + e);
    }
  }

  /** The field replaces jshell's own list. The archive stays open for as long as the shell. */
  private static List<Path> jdkRoots() throws IOException {
    Path archive = Path.of(System.getProperty("java.home"), "lib", "src.zip");
    if (!Files.isReadable(archive)) {
      return List.of();
    }
    try (Stream<Path> modules = Files.list(FileSystems.newFileSystem(archive).getPath("/"))) {
      return modules.toList();
    }
  }
}
