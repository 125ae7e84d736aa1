package dev.balboa.internal.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.balboa.ffi.Renames;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class AtomicFoldersTest {
  @TempDir Path parent;

  @Test
  void aFailureLeavesTheOldFolderAndNothingElse() throws IOException {
    Path folder = parent.resolve("model/1");
    AtomicFolders.write(folder, _ -> true, fresh -> Files.writeString(fresh.resolve("a"), "old"));
    assertThatIOException()
        .isThrownBy(() ->
            AtomicFolders.write(
                folder,
                _ -> true,
                fresh -> {
                  Files.writeString(fresh.resolve("a"), "new");
                  throw new IOException("full");
                }))
        .withMessage("full");
    assertThat(folder.resolve("a")).hasContent("old");
    assertThat(parent.resolve("model").toFile().list()).containsExactly("1");
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void replacesThroughALinkAndSparesWhatLinksInsidePointTo() throws IOException {
    Path spared = Files.createDirectory(parent.resolve("spared"));
    Files.writeString(spared.resolve("a"), "kept");
    Path folder = Files.createDirectory(parent.resolve("real"));
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
    Files.createSymbolicLink(folder.resolve("inner"), spared);
    Path link = Files.createSymbolicLink(parent.resolve("link"), folder);

    AtomicFolders.write(link, _ -> true, fresh -> Files.writeString(fresh.resolve("b"), "new"));

    assertThat(link).isSymbolicLink();
    assertThat(folder.toFile().list()).containsExactly("b");
    assertThat(Files.getPosixFilePermissions(folder)).hasSize(3);
    assertThat(spared.resolve("a")).hasContent("kept");
    assertThat(parent.toFile().list()).containsExactlyInAnyOrder("spared", "real", "link");
  }

  /** What another thread can see at some moment is what a kill at that moment would leave. */
  @Test
  @EnabledOnOs({OS.LINUX, OS.MAC})
  void theFolderIsNeverMissing() throws IOException, InterruptedException {
    Path folder = Files.createDirectory(parent.resolve("model"));
    AtomicBoolean missed = new AtomicBoolean();
    Thread watcher =
        Thread.ofPlatform()
            .start(() -> {
              while (!Thread.interrupted()) {
                missed.compareAndSet(false, !Files.exists(folder));
              }
            });
    try {
      for (int i = 0; i < 300; i++) {
        AtomicFolders.write(folder, _ -> true, fresh -> Files.createFile(fresh.resolve("a")));
      }
    } finally {
      watcher.interrupt();
      watcher.join();
    }
    assertThat(missed).isFalse();
    assertThat(parent.toFile().list()).containsExactly("model");
  }

  @Test
  void replacesAFolderWhereNamesCannotBeExchanged() throws IOException {
    try (FileSystem zip =
        FileSystems.newFileSystem(parent.resolve("a.zip"), Map.of("create", "true"))) {
      Path old = Files.createDirectory(zip.getPath("/old"));
      assertThat(Renames.exchange(old, Files.createDirectory(zip.getPath("/new")))).isFalse();
    }
    Path folder = Files.createDirectory(parent.resolve("model"));
    Path fresh = Files.createDirectory(parent.resolve("fresh"));
    Files.createFile(folder.resolve("a"));
    Files.createFile(fresh.resolve("b"));
    AtomicFolders.replaceInTwoSteps(fresh, folder, parent.resolve("aside"));
    assertThat(folder.toFile().list()).containsExactly("b");
    assertThat(parent.toFile().list()).containsExactlyInAnyOrder("model", "a.zip");
  }
}
