package dev.balboa.ffi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class PrivateFolderTest {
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
    folder.write("file", new ByteArrayInputStream(new byte[5]));
    assertThat(folder.holds("file", 5)).isTrue();
    assertThat(folder.holds("file", 6)).isFalse();
    Files.createSymbolicLink(temporary.resolve("link"), temporary.resolve("file"));
    assertThat(folder.holds("link", 5)).isFalse();
    chmod(temporary.resolve("file"), "rw-rw-rw-");
    assertThat(folder.holds("file", 5)).isFalse();
  }

  @Test
  void aFailedWriteLeavesNothing() throws IOException {
    InputStream closed = InputStream.nullInputStream();
    closed.close();
    PrivateFolder folder = PrivateFolder.open(temporary);
    assertThatThrownBy(() -> folder.write("file", closed)).isInstanceOf(IOException.class);
    assertThat(temporary).isEmptyDirectory();
  }
}
