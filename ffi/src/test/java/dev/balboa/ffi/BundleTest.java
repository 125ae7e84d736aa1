package dev.balboa.ffi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Unpacks small stand-ins for the jar. */
@NeedsOneDnn
class BundleTest {
  private static final String FOLDER = "dev/balboa/onednn/linux-x86_64/";
  private static final String CODE = "machine code";

  @TempDir Path sources;
  @TempDir Path cache;

  private static Map<String, String> entries(String listed) {
    return Map.of("bundle.properties", "version=1\nfiles=" + listed, "library", CODE);
  }

  private Path jar(String listed) throws IOException {
    Path jar = sources.resolve("bundle.jar");
    try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(jar))) {
      out.setLevel(Deflater.NO_COMPRESSION);
      for (var entry : entries(listed).entrySet()) {
        out.putNextEntry(new ZipEntry(FOLDER + entry.getKey()));
        out.write(entry.getValue().getBytes(ISO_8859_1));
      }
    }
    return jar;
  }

  private Path unpack(Path source) throws IOException {
    try (var loader = new URLClassLoader(new URL[] {source.toUri().toURL()}, null)) {
      return Bundle.find("onednn", loader).unpackInto(PrivateFolder.open(cache));
    }
  }

  @Test
  void mendsAMissingTruncatedOrCorruptFileFromAJarOrAFolder() throws IOException {
    Path folder = Files.createDirectories(sources.resolve(FOLDER));
    for (var entry : entries("library").entrySet()) {
      Files.writeString(folder.resolve(entry.getKey()), entry.getValue());
    }
    for (Path source : new Path[] {jar("library"), sources}) {
      Path library = unpack(source);
      for (String damaged : new String[] {"", "machine", "machine coda"}) {
        Files.writeString(library, damaged);
        assertThat(unpack(source)).hasContent(CODE);
      }
      Files.delete(library);
      assertThat(unpack(source)).hasContent(CODE);
    }
  }

  @Test
  void replacesAFileThatAnotherUserCouldChangeEvenIfItIsWhole() throws IOException {
    Path jar = jar("library");
    Path library = unpack(jar);
    Files.setPosixFilePermissions(library, PosixFilePermissions.fromString("rw-rw-rw-"));
    assertThat(Files.getPosixFilePermissions(unpack(jar)))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));

    Files.createSymbolicLink(library, Files.move(library, sources.resolve("elsewhere")));
    assertThat(Files.isSymbolicLink(unpack(jar))).isFalse();
  }

  @Test
  void namesALibraryThatTheJarLacks() {
    assertThatThrownBy(() -> unpack(jar("library,needed")))
        .hasMessage("dev.balboa:balboa-onednn-linux-x86_64 lacks needed");
  }

  @Test
  void unpacksNothingFromADamagedJar() throws IOException {
    Path jar = jar("library");
    Files.writeString(
        jar, Files.readString(jar, ISO_8859_1).replace(CODE, "machine coda"), ISO_8859_1);
    assertThatThrownBy(() -> unpack(jar)).hasMessage("the source of library is damaged");
    assertThat(cache.resolve("onednn-1-linux-x86_64")).isEmptyDirectory();
  }
}
