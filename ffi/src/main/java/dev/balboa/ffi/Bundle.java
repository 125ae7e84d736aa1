package dev.balboa.ffi;

import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;

/**
 * The libraries in a {@code balboa-onednn-PLATFORM} jar.
 *
 * @param files oneDNN, then the libraries that it needs
 */
record Bundle(ClassLoader source, String platform, String version, List<String> files) {

  /** Returns the bundle for this machine. */
  static Bundle find() throws IOException {
    return find(Bundle.class.getClassLoader());
  }

  static Bundle find(ClassLoader source) throws IOException {
    String platform = OperatingSystem.CURRENT.platform(System.getProperty("os.arch"));
    URL listing = source.getResource(folder(platform) + "bundle.properties");
    if (listing == null) {
      throw new IOException(artifact(platform) + " is not a dependency");
    }
    Properties properties = new Properties();
    try (InputStream in = connect(listing).getInputStream()) {
      properties.load(in);
    }
    return new Bundle(
        source,
        platform,
        properties.getProperty("version"),
        List.of(properties.getProperty("files").split(",")));
  }

  /**
   * Unpacks what is missing or damaged, and returns oneDNN's path. Every byte is checked, since a
   * damaged library would crash the JVM or compute something else.
   */
  Path unpackInto(PrivateFolder cache) throws IOException {
    PrivateFolder folder = cache.child("onednn-" + version + "-" + platform);
    for (String name : files) {
      URL file = source.getResource(folder(platform) + name);
      if (file == null) {
        throw new IOException(artifact(platform) + " lacks " + name);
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

  private static String folder(String platform) {
    return "dev/balboa/onednn/" + platform + "/";
  }

  private static String artifact(String platform) {
    return "dev.balboa:balboa-onednn-" + platform;
  }
}
