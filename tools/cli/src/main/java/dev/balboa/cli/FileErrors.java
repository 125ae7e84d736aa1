package dev.balboa.cli;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;

/** Words for a failure with a file. The JDK's own exceptions have no message but the path. */
public final class FileErrors {
  private FileErrors() {}

  /** Returns a message that names the file and the cause. */
  public static String describe(IOException failure) {
    return switch (failure) {
      case NoSuchFileException e -> e.getFile() + ": no such file or folder.";
      case AccessDeniedException e -> e.getFile() + ": permission denied.";
      case FileAlreadyExistsException e -> e.getFile() + ": is a file, where a folder is needed.";
      default -> Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    };
  }
}
