package dev.balboa.internal.files;

import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** Finds the further files that a model names, which must lie in its own folder. */
public final class SiblingFiles {
  private SiblingFiles() {}

  /**
   * Resolves a name that a file gave. It may be a link, as in the cache of a model hub.
   *
   * @param place where the name stood, for a message
   * @throws IOException if the name is absolute, or leads out of the folder
   */
  public static Path resolve(String place, Path folder, String name) throws IOException {
    String shown = name.replaceAll("\\p{Cc}", " ");
    try {
      Path relative = folder.getFileSystem().getPath(name);
      if (name.isEmpty() || relative.getRoot() != null || relative.normalize().startsWith("..")) {
        throw new IOException(
            "%s: the file \"%s\" lies outside the model's folder.".formatted(place, shown));
      }
      return folder.resolve(relative.normalize());
    } catch (InvalidPathException e) {
      throw new IOException("%s: \"%s\" is no file's name.".formatted(place, shown), e);
    }
  }
}
