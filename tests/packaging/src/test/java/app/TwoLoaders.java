package app;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Runs the program twice at once, each time in a class loader of its own, as a server would. */
final class TwoLoaders {
  private TwoLoaders() {}

  /** Takes the program's class path, and a folder to write files into. */
  public static void main(String[] args) throws Exception {
    List<URL> jars = new ArrayList<>();
    for (String jar : args[0].split(File.pathSeparator, -1)) {
      jars.add(Path.of(jar).toUri().toURL());
    }
    Callable<Object> program = () -> run(jars, Files.createTempDirectory(Path.of(args[1]), "app"));
    try (var threads = Executors.newFixedThreadPool(2)) {
      for (Future<Object> result : threads.invokeAll(List.of(program, program))) {
        result.get();
      }
    }
  }

  private static Object run(List<URL> jars, Path folder) throws Exception {
    try (var loader =
        new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      Object arguments = new String[] {folder.toString()};
      return loader.loadClass("app.Main").getMethod("main", String[].class).invoke(null, arguments);
    }
  }
}
