package dev.balboa.internal.files;

import dev.balboa.ffi.Renames;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.Comparator;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Replaces a folder so that nobody sees part of the new one, and a failure leaves the old one. */
public final class AtomicFolders {
  private AtomicFolders() {}

  /** Writes a folder's content. */
  @FunctionalInterface
  public interface Content {
    /** Fills an empty folder. */
    void writeTo(Path folder) throws IOException;
  }

  /**
   * Fills a temporary folder beside the target, and renames it. Missing parents are made, a link is
   * written through, and a folder that is replaced keeps its permissions.
   *
   * <p>No rename replaces a folder that has content, so the two exchange their names. Where the
   * system cannot do that, the old one first steps aside, and a crash at that moment leaves both
   * whole, as {@code .balboa-*.old} and {@code .balboa-*.tmp}.
   *
   * @param isReplaced tells, by its path within the folder, whether a file belongs to the old
   *     content. All others stay.
   */
  public static void write(Path folder, Predicate<Path> isReplaced, Content content)
      throws IOException {
    boolean replacing = Files.exists(folder);
    if (replacing && !Files.isDirectory(folder)) {
      throw new IOException(folder + ": is not a folder");
    }
    Path target = replacing ? folder.toRealPath() : folder.toAbsolutePath();
    String hidden = ".balboa-" + UUID.randomUUID();
    Path fresh = Files.createDirectories(target.resolveSibling(hidden + ".tmp"));
    try {
      if (replacing) {
        copyPermissions(target, fresh);
      }
      content.writeTo(fresh);
      if (!replacing) {
        Files.move(fresh, target, StandardCopyOption.ATOMIC_MOVE);
        return;
      }
      carryOver(target, fresh, path -> isReplaced.test(target.relativize(path)));
      if (!Renames.exchange(fresh, target)) {
        replaceInTwoSteps(fresh, target, target.resolveSibling(hidden + ".old"));
      }
    } finally {
      // After an exchange, this is the old folder.
      if (Files.exists(fresh)) {
        delete(fresh);
      }
    }
  }

  /**
   * Gives a new folder the entries of an old one that are not replaced, and leaves the old whole.
   */
  private static void carryOver(Path old, Path fresh, Predicate<Path> isReplaced)
      throws IOException {
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(old)) {
      for (Path entry : entries) {
        Path copy = fresh.resolve(entry.getFileName());
        if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
          carryOver(entry, Files.createDirectories(copy), isReplaced);
          copyPermissions(entry, copy);
        } else if (!isReplaced.test(entry)) {
          linkOrCopy(entry, copy);
        }
      }
    }
  }

  /** A hard link takes no time, and keeps the file the same one for whoever has it open. */
  private static void linkOrCopy(Path file, Path copy) throws IOException {
    if (Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
      try {
        Files.createLink(copy, file);
        return;
      } catch (UnsupportedOperationException | FileSystemException _) {
        // This file system has no hard links.
      }
    }
    Files.copy(file, copy, LinkOption.NOFOLLOW_LINKS, StandardCopyOption.COPY_ATTRIBUTES);
  }

  static void replaceInTwoSteps(Path fresh, Path target, Path old) throws IOException {
    Files.move(target, old, StandardCopyOption.ATOMIC_MOVE);
    try {
      Files.move(fresh, target, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException failure) {
      Files.move(old, target, StandardCopyOption.ATOMIC_MOVE);
      throw failure;
    }
    delete(old);
  }

  private static void copyPermissions(Path from, Path to) throws IOException {
    PosixFileAttributeView view = Files.getFileAttributeView(from, PosixFileAttributeView.class);
    // Where the mount fixes permissions they are equal already, and setting them would fail.
    if (view != null
        && !view.readAttributes().permissions().equals(Files.getPosixFilePermissions(to))) {
      Files.setPosixFilePermissions(to, view.readAttributes().permissions());
    }
  }

  /** Deletes a folder with its content. Of a link in it, only the link goes. */
  private static void delete(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }
}
