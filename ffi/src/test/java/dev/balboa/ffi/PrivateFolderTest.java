package dev.balboa.ffi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class PrivateFolderTest {
  private static final byte[] DIGITS = "123456789".getBytes(StandardCharsets.US_ASCII);

  /** The standard's check value. */
  private static final long CRC = 0xCBF43926L;

  @TempDir Path temporary;

  private static Path chmod(Path path, String mode) throws IOException {
    return Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
  }

  @Test
  void refusesAFolderThatOthersCanWriteToOrReplace() throws IOException {
    Path open = chmod(Files.createDirectory(temporary.resolve("open")), "rwxrwx---");
    Path link = Files.createSymbolicLink(temporary.resolve("link"), open);
    for (Path folder : List.of(open, open.resolve("inner"), link, link.resolve("inner"))) {
      assertThatThrownBy(() -> PrivateFolder.open(folder)).hasMessageContaining("another user");
    }
  }

  @Test
  void refusesAFolderOfAnotherUser() throws IOException {
    assumeTrue(Downcalls.callLibc("geteuid") == 0, "only root can give a folder away");
    Path theirs =
        Files.setAttribute(Files.createDirectory(temporary.resolve("theirs")), "unix:uid", 12345);
    for (Path folder : List.of(theirs, theirs.resolve("inner"))) {
      assertThatThrownBy(() -> PrivateFolder.open(folder)).hasMessageContaining("another user");
    }
  }

  @Test
  void holdsOnlyWholePrivateFiles() throws IOException {
    PrivateFolder folder = PrivateFolder.open(temporary);
    folder.write("file", new ByteArrayInputStream(DIGITS), CRC);
    assertThat(folder.holds("file", CRC)).isTrue();
    assertThat(folder.holds("file", CRC + 1)).isFalse();
    Files.createSymbolicLink(temporary.resolve("link"), temporary.resolve("file"));
    assertThat(folder.holds("link", CRC)).isFalse();
    chmod(temporary.resolve("file"), "rw-rw-rw-");
    assertThat(folder.holds("file", CRC)).isFalse();
  }

  @Test
  void aFailedWriteLeavesNothing() throws IOException {
    InputStream closed = InputStream.nullInputStream();
    closed.close();
    PrivateFolder folder = PrivateFolder.open(temporary);
    assertThatThrownBy(() -> folder.write("file", closed, 0)).isInstanceOf(IOException.class);
    assertThat(temporary).isEmptyDirectory();
  }

  @Test
  void aWriteDeletesWhatWasAbandonedButNotWhatIsBeingWritten() throws IOException {
    Path abandoned = Files.createFile(temporary.resolve("file1.partial"));
    Files.setLastModifiedTime(abandoned, FileTime.from(Instant.now().minus(Duration.ofDays(1))));
    Path growing = Files.createFile(temporary.resolve("file2.partial"));
    PrivateFolder.open(temporary).write("file", new ByteArrayInputStream(DIGITS), CRC);
    assertThat(abandoned).doesNotExist();
    assertThat(growing).exists();
  }
}
