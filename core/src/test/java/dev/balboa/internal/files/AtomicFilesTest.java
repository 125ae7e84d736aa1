package dev.balboa.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class AtomicFilesTest {
  @TempDir Path folder;

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void keepsThePermissionsOfTheFileThatItReplaces() throws IOException {
    for (String mode : List.of("rw-------", "rw-rw-rw-")) {
      Path file = Files.writeString(folder.resolve("a"), "old");
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(mode));
      AtomicFiles.write(file, out -> out.write(UTF_8.encode("new")));
      assertEquals("new", Files.readString(file));
      assertEquals(mode, PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
    }
  }

  @Test
  void leavesTheOldFileAndNoOtherAfterAFailure() throws IOException {
    Path file = Files.writeString(folder.resolve("a"), "old");
    AtomicFiles.Content failing =
        out -> {
          out.write(UTF_8.encode("half"));
          throw new IOException("the disk is full");
        };
    assertThrows(IOException.class, () -> AtomicFiles.write(file, failing));
    assertEquals("old", Files.readString(file));
    try (Stream<Path> files = Files.list(folder)) {
      assertEquals(List.of(file), files.toList());
    }
  }
}
