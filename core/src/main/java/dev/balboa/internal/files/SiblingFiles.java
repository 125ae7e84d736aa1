package dev.balboa.internal.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Objects;

/** Finds the further files that a model names, which must lie in its own folder. */
public final class SiblingFiles {
  private SiblingFiles() {}

  /**
   * Resolves a name that a model's file gave. A link must stay in the folder too, or lead to where
   * the model's file itself does, as in the cache of a model hub.
   *
   * @param place where the name stood, for a message
   * @param subfolder where such files lie, from the model's folder, or empty
   * @throws IOException if the name is absolute, or leads out
   */
  public static Path resolve(String place, Path modelFile, String subfolder, String name)
      throws IOException {
    String shown = name.replaceAll("\\p{Cc}", " ");
    try {
      Path folder = modelFile.toAbsolutePath().resolveSibling(".").toRealPath();
      Path relative = folder.getFileSystem().getPath(name).normalize();
      Path file = folder.resolve(subfolder).resolve(relative);
      if (name.isEmpty()
          || relative.getRoot() != null
          || relative.startsWith("..")
          || (Files.exists(file) && !isInside(file.toRealPath(), folder, modelFile))) {
        throw new IOException(
            "%s: the file \"%s\" lies outside the model's folder.".formatted(place, shown));
      }
      return file;
    } catch (InvalidPathException e) {
      throw new IOException("%s: \"%s\" is no file's name.".formatted(place, shown), e);
    }
  }

  private static boolean isInside(Path real, Path folder, Path modelFile) throws IOException {
    return real.startsWith(folder)
        || Objects.equals(real.getParent(), modelFile.toRealPath().getParent());
  }
}
