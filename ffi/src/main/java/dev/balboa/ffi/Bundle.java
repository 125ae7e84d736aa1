package dev.balboa.ffi;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.SymbolLookup;
import java.net.JarURLConnection;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;

/**
 * The libraries in a {@code balboa-LIBRARY-PLATFORM} jar.
 *
 * @param library {@code onednn} or {@code openblas}
 * @param files that library, then the libraries that it needs
 */
record Bundle(
    ClassLoader source, String library, String platform, String version, List<String> files) {
  /** The bundled libraries were built for this version of macOS, and use what it added. */
  private static final int OLDEST_MACOS = 15;

  /** Returns the bundle for this machine. */
  static Bundle find(String library) throws IOException {
    return find(library, Bundle.class.getClassLoader());
  }

  static Bundle find(String library, ClassLoader source) throws IOException {
    String platform = OperatingSystem.CURRENT.platform(System.getProperty("os.arch"));
    URL listing = source.getResource(folder(library, platform) + "bundle.properties");
    if (listing == null) {
      throw new IOException(artifact(library, platform) + " is not a dependency");
    }
    Properties properties = new Properties();
    try (InputStream in = connect(listing).getInputStream()) {
      properties.load(in);
    }
    return new Bundle(
        source,
        library,
        platform,
        properties.getProperty("version"),
        List.of(properties.getProperty("files").split(",")));
  }

  /**
   * Unpacks what is missing or damaged, and returns the library's path. Every byte is checked,
   * since a damaged library would crash the JVM or compute something else.
   */
  Path unpackInto(PrivateFolder cache) throws IOException {
    PrivateFolder folder = cache.child(library + "-" + version + "-" + platform);
    for (String name : files) {
      URL file = source.getResource(folder(library, platform) + name);
      if (file == null) {
        throw new IOException(artifact(library, platform) + " lacks " + name);
      }
      long checksum = checksum(file);
      if (!folder.holds(name, checksum)) {
        try (InputStream in = connect(file).getInputStream()) {
          folder.write(name, in, checksum);
        }
      }
    }
    return folder.path().resolve(files.getFirst());
  }

  /** Unpacks the files, and returns the library's path once the system could open it. */
  Path prepareIn(PrivateFolder cache) throws IOException {
    if (OperatingSystem.CURRENT != OperatingSystem.MACOS) {
      return unpackInto(cache);
    }
    checkMacOsVersion(System.getProperty("os.version"));
    Path file = unpackInto(cache);
    // Those builds do not look in their own folder, but take a library that is already open.
    for (String needed : files.subList(1, files.size())) {
      SymbolLookup _ = SharedLibrary.open(file.resolveSibling(needed));
    }
    return file;
  }

  /** A jar lists each entry's checksum, though Java does not hold the entry to it. */
  private static long checksum(URL file) throws IOException {
    URLConnection connection = connect(file);
    try (InputStream in = connection.getInputStream()) {
      return connection instanceof JarURLConnection jar
          ? jar.getJarEntry().getCrc()
          : PrivateFolder.checksum(in);
    }
  }

  /** A cached connection would keep the jar open after its class loader has been closed. */
  private static URLConnection connect(URL file) throws IOException {
    URLConnection connection = file.openConnection();
    connection.setUseCaches(false);
    return connection;
  }

  private static String folder(String library, String platform) {
    return "dev/balboa/" + library + "/" + platform + "/";
  }

  private static String artifact(String library, String platform) {
    return "dev.balboa:balboa-" + library + "-" + platform;
  }

  /** An older macOS may open the library, and end the process at the first missing function. */
  static void checkMacOsVersion(String version) throws IOException {
    if (Integer.parseInt(version.split("\\.", 2)[0]) < OLDEST_MACOS) {
      throw new IOException(
          "the bundled library needs macOS %s, and this is %s".formatted(OLDEST_MACOS, version));
    }
  }
}
