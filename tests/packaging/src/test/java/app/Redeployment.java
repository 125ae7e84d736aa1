package app;

import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;

/** Runs the program in a class loader, closes that as a server would, and says what is left. */
final class Redeployment {
  private static final int MOST_SECONDS = 60;

  /** The program keeps 256 MB in a static field. */
  private static final long FREED_KILOBYTES = 200 << 10;

  private Redeployment() {}

  /** Takes the program's class path, and a folder to write files into. */
  public static void main(String[] args) throws Exception {
    WeakReference<ClassLoader> loader = deploy(args[0], args[1]);
    long before = residentKilobytes();
    if (eventually(() -> loader.refersTo(null))) {
      IO.println("loader collected");
    }
    IO.println(
        "threads left: "
            + Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith("balboa") && !name.equals("balboa-janitor"))
                .toList());
    if (eventually(() -> before - residentKilobytes() > FREED_KILOBYTES)) {
      IO.println("model freed");
    }
  }

  private static WeakReference<ClassLoader> deploy(String classPath, String folder)
      throws Exception {
    List<URL> jars = new ArrayList<>();
    for (String jar : classPath.split(File.pathSeparator, -1)) {
      jars.add(Path.of(jar).toUri().toURL());
    }
    try (var loader =
            new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        var virtual = Executors.newVirtualThreadPerTaskExecutor()) {
      Class<?> program = loader.loadClass("app.Main");
      Object arguments = new String[] {folder};
      program.getMethod("main", String[].class).invoke(null, arguments);
      virtual.submit(() -> program.getMethod("loadModel").invoke(null)).get();
      return new WeakReference<>(loader);
    }
  }

  private static boolean eventually(Callable<Boolean> condition) throws Exception {
    for (int second = 0; second < MOST_SECONDS && !condition.call(); second++) {
      System.gc();
      Thread.sleep(1000);
    }
    return condition.call();
  }

  private static long residentKilobytes() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/status")).stream()
        .filter(line -> line.startsWith("RssAnon"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
        .sum();
  }
}
