package dev.balboa.ffi;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.zip.CRC32;

/**
 * A folder whose contents no other user can have written or can replace, so code may load from it.
 * Windows has no Unix owners and modes to check, but gives each user such a folder.
 */
final class PrivateFolder {
  private static final int ROOT = 0;
  private static final boolean WINDOWS = OperatingSystem.CURRENT == OperatingSystem.WINDOWS;
  private static final int USER = WINDOWS ? -1 : Downcalls.callLibc("geteuid");
  private static final int WRITABLE_BY_OTHERS = 0b000_010_010;
  private static final int STICKY = 0b1_000_000_000;
  private static final String PARTIAL = ".partial";

  private final Path path;

  private PrivateFolder(Path path) {
    this.path = path;
  }

  static PrivateFolder inUserCache() throws IOException {
    String variable = WINDOWS ? "LOCALAPPDATA" : "XDG_CACHE_HOME";
    Path cache = Path.of(Objects.requireNonNullElse(System.getenv(variable), ""));
    if (!cache.isAbsolute()) {
      cache = Path.of(System.getProperty("user.home"), ".cache");
    }
    if (!cache.isAbsolute()) { // user.home is "?" for a user that the system does not know.
      throw new IOException("the user has no home folder");
    }
    return open(cache.resolve("balboa"));
  }

  static PrivateFolder inTemporaryFolder() throws IOException {
    return open(Path.of(System.getProperty("java.io.tmpdir"), "balboa-" + USER));
  }

  /** Creates the folder if need be, and refuses it unless it is private. */
  static PrivateFolder open(Path folder) throws IOException {
    if (WINDOWS) {
      return new PrivateFolder(Files.createDirectories(folder));
    }
    Files.createDirectories(
        folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    // From here on no link is followed, so what is checked is what is used.
    Path real = folder.toRealPath();
    if (!isPrivate(real)) {
      throw new IOException("another user could write to " + real);
    }
    for (Path above = real.getParent(); above != null; above = above.getParent()) {
      if (!protectsEntries(above)) {
        throw new IOException("another user could replace what is in " + above);
      }
    }
    return new PrivateFolder(real);
  }

  Path path() {
    return path;
  }

  PrivateFolder child(String name) throws IOException {
    return open(path.resolve(name));
  }

  /** Whether this holds a private file of that name and {@link #checksum}. */
  boolean holds(String name, long checksum) throws IOException {
    Path file = path.resolve(name);
    return Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)
        && (WINDOWS || isPrivate(file))
        && checksum(file) == checksum;
  }

  /**
   * Writes a file atomically, so that several processes may do so at once. Contents that do not
   * have the checksum are refused.
   */
  void write(String name, InputStream contents, long checksum) throws IOException {
    deleteAbandoned();
    Path partial = Files.createTempFile(path, name, PARTIAL);
    try {
      // A stream, since an interrupt would close a channel.
      try (OutputStream out = new FileOutputStream(partial.toFile())) {
        contents.transferTo(out);
      }
      if (checksum(partial) != checksum) {
        throw new IOException("the source of " + name + " is damaged");
      }
      Files.move(partial, path.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(partial);
    }
  }

  /** Returns the CRC-32 of the rest of a stream. */
  static long checksum(InputStream in) throws IOException {
    CRC32 crc = new CRC32();
    byte[] buffer = new byte[1 << 16];
    for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
      crc.update(buffer, 0, count);
    }
    return crc.getValue();
  }

  private static long checksum(Path file) throws IOException {
    try (InputStream in = new FileInputStream(file.toFile())) {
      return checksum(in);
    }
  }

  /** Deletes what processes left that were killed as they wrote. */
  private void deleteAbandoned() throws IOException {
    long anHourAgo = Instant.now().minus(Duration.ofHours(1)).toEpochMilli();
    try (var partials = Files.newDirectoryStream(path, "*" + PARTIAL)) {
      for (Path partial : partials) {
        // Not Files.getLastModifiedTime, which throws if the writer has just finished.
        if (partial.toFile().lastModified() < anHourAgo) {
          Files.deleteIfExists(partial);
        }
      }
    }
  }

  private static boolean isPrivate(Path path) throws IOException {
    return attribute(path, "uid") == USER && (attribute(path, "mode") & WRITABLE_BY_OTHERS) == 0;
  }

  /** In a sticky folder such as /tmp, others may add entries but not rename ours. */
  private static boolean protectsEntries(Path folder) throws IOException {
    int owner = attribute(folder, "uid");
    int mode = attribute(folder, "mode");
    return (owner == USER || owner == ROOT)
        && ((mode & WRITABLE_BY_OTHERS) == 0 || (mode & STICKY) != 0);
  }

  private static int attribute(Path path, String name) throws IOException {
    return (int) Files.getAttribute(path, "unix:" + name, LinkOption.NOFOLLOW_LINKS);
  }
}
