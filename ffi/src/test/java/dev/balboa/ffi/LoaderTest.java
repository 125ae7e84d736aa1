package dev.balboa.ffi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A JVM loads oneDNN once, so most of these start one of their own. */
@NeedsOneDnn
class LoaderTest {
  private static final String LOADED = "oneDNN 3.";
  private static final String OPEN_MP = "libgomp.so.1";

  /** Unpacking takes a second, so most tests start from links to this library's files. */
  private static Path unpacked;

  @TempDir Path home;
  @TempDir Path temporary;

  @BeforeAll
  static void unpack(@TempDir Path folder) throws IOException {
    unpacked = Bundle.find("onednn").unpackInto(PrivateFolder.open(folder));
  }

  /** Fills a cache, and returns its copy of OpenMP, which a test may damage. */
  private static Path fill(Path cache) throws IOException {
    Path folder =
        PrivateFolder.open(cache).child(unpacked.getParent().getFileName().toString()).path();
    Files.createLink(folder.resolve(unpacked.getFileName()), unpacked);
    return Files.copy(unpacked.resolveSibling(OPEN_MP), folder.resolve(OPEN_MP));
  }

  private Path userCache() {
    return home.resolve(".cache/balboa");
  }

  private Path temporaryCache() {
    return temporary.resolve("balboa-" + Downcalls.callLibc("geteuid"));
  }

  private ProcessBuilder probe(String... flags) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of(
            "--enable-native-access=ALL-UNNAMED",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            // A compiler thread that ends while the probe lists threads would fail it.
            "-XX:-UseDynamicNumberOfCompilerThreads",
            "-Djdk.virtualThreadScheduler.maxPoolSize=1",
            "-Duser.language=en",
            "-Duser.home=" + home,
            "-Djava.io.tmpdir=" + temporary,
            "-cp",
            System.getProperty("java.class.path")));
    command.addAll(List.of(flags));
    command.add(Probe.class.getName());
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().clear();
    builder.environment().put("OMP_NUM_THREADS", "4");
    builder.environment().put("OMP_PROC_BIND", "true");
    return builder;
  }

  private static String output(Process process) throws Exception {
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  private String run(String... flags) throws Exception {
    return output(probe(flags).start());
  }

  /** Runs the probe in a mount namespace of its own, where the home folder has a mount option. */
  private String runWithHomeMounted(String option) throws Exception {
    String mount =
        "mount --bind \"$0\" \"$0\" && mount -o remount,bind,%s \"$0\"".formatted(option);
    Process trial =
        new ProcessBuilder("sh", "-c", "unshare -rm sh -c '" + mount + "' \"$0\"", home.toString())
            .start();
    assumeTrue(trial.waitFor() == 0, "this user cannot mount");
    ProcessBuilder probe = probe();
    probe.environment().put("PATH", System.getenv("PATH"));
    probe
        .command()
        .addAll(0, List.of("unshare", "-rm", "sh", "-c", mount + " && exec \"$@\"", "" + home));
    return output(probe.start());
  }

  private static List<Path> filesUnder(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(Files::isRegularFile).sorted().toList();
    }
  }

  @Test
  void startsNoThreadTiesNoneToACoreAndRestoresOpenMp() throws Exception {
    fill(userCache());
    assertThat(run("-Dprobe.work=true"))
        .startsWith(LOADED)
        .contains("threads: 1\n", "carriers: 1\n", "restored: 4\n", "cores kept: true\n");
  }

  @Test
  void unpacksFromTwoProcessesAtOnce() throws Exception {
    for (Process process : List.of(probe().start(), probe().start())) {
      assertThat(output(process)).startsWith(LOADED);
    }
    assertThat(filesUnder(home))
        .map(file -> file.getFileName().toString())
        .containsExactly("libdnnl.so.3", OPEN_MP);
    assertThat(temporary).isEmptyDirectory();
  }

  @Test
  void mendsACorruptLibraryBeforeLoadingIt() throws Exception {
    Path openMp = fill(userCache());
    byte[] whole = Files.readAllBytes(openMp);
    byte[] corrupt = whole.clone();
    Arrays.fill(corrupt, 4096, corrupt.length, (byte) 0);
    Files.write(openMp, corrupt);
    assertThat(run()).startsWith(LOADED);
    assertArrayEquals(whole, Files.readAllBytes(openMp));
    assertThat(Files.isSameFile(openMp.resolveSibling("libdnnl.so.3"), unpacked)).isTrue();
  }

  @Test
  void passesOverACacheThatOthersCanWriteTo() throws Exception {
    Path planted = Files.writeString(fill(userCache()), "planted");
    Files.setPosixFilePermissions(userCache(), PosixFilePermissions.fromString("rwxrwxrwx"));
    Path needed = fill(temporaryCache());
    Files.delete(needed);
    assertThat(run()).startsWith(LOADED);
    assertThat(planted).hasContent("planted");
    assertThat(needed).exists();
  }

  @ParameterizedTest
  @CsvSource({"ro, true, false", "ro, false, true", "noexec, true, true"})
  void turnsToTheTemporaryFolderOnlyIfTheCacheCannotServe(
      String option, boolean whole, boolean turns) throws Exception {
    Path openMp = fill(userCache());
    if (!whole) {
      Files.delete(openMp);
    }
    // In the namespace the user is root.
    Path needed = fill(temporary.resolve("balboa-0"));
    Files.delete(needed);
    assertThat(runWithHomeMounted(option)).startsWith(LOADED);
    assertThat(Files.exists(needed)).isEqualTo(turns);
  }

  @Test
  void loadsANamedLibraryWithoutUnpacking() throws Exception {
    assertThat(run("-Dbalboa.onednn.path=" + unpacked)).startsWith(LOADED);
    assertThat(home).isEmptyDirectory();

    Path other = unpacked.resolveSibling(OPEN_MP);
    assertThat(run("-Dbalboa.onednn.path=" + other))
        .containsOnlyOnce("WARNING")
        .contains("is not oneDNN");
  }

  @Test
  void turnsOffThePrimitiveCacheOfItsOwnCopyAlone() throws Exception {
    fill(userCache());
    assertThat(run("-Dprobe.cache=" + unpacked.getFileName())).contains("cache: 0\n");
    assertThat(run("-Dprobe.cache=" + unpacked.getFileName(), "-Dbalboa.onednn.path=" + unpacked))
        .contains("cache: 1024\n");
  }

  @Test
  void refusesTheBundleOnAnOldMacOs() throws IOException {
    Bundle.checkMacOsVersion("15.0");
    Bundle.checkMacOsVersion("26");
    assertThatThrownBy(() -> Bundle.checkMacOsVersion("14.7.1"))
        .hasMessageContainingAll("macOS 15", "14.7.1");
  }

  @Test
  void saysWhyALibraryFailed() throws Exception {
    Path file = temporary.resolve("libdnnl.so.3");
    assertThatThrownBy(() -> SharedLibrary.open(file)).hasMessage(file + " is not a file");
    Files.writeString(file, "text ".repeat(100));
    assertThat(run("-Dbalboa.onednn.path=" + file))
        .containsOnlyOnce("WARNING")
        .contains("invalid ELF header");
    try (InputStream library = Files.newInputStream(unpacked)) {
      Files.write(file, library.readNBytes(1 << 20));
    }
    assertThat(run("-Dbalboa.onednn.path=" + file))
        .containsOnlyOnce("WARNING")
        .contains(file + " is truncated");
  }

  @Test
  void namesALibraryThatOneDnnNeedsAndLacks() throws Exception {
    // A copy of OpenMP that asks for a C library which no system has.
    String library = Files.readString(unpacked.resolveSibling(OPEN_MP), ISO_8859_1);
    Path needy = temporary.resolve("libneedy.so");
    Files.writeString(needy, library.replace("libc.so.6", "libq.so.0"), ISO_8859_1);
    assertThat(run("-Dbalboa.onednn.path=" + needy))
        .containsOnlyOnce("WARNING")
        .contains("libq.so.0");
  }

  @Test
  void withoutABundleUsesTheSystemLibraryOrNamesTheMissingJar() throws Exception {
    assertThat(run("-Dos.arch=other"))
        .satisfiesAnyOf(
            output -> assertThat(output).startsWith(LOADED),
            output ->
                assertThat(output)
                    .containsOnlyOnce("WARNING")
                    .contains("balboa-onednn-linux-other", "on the system"));
    assertThat(filesUnder(home)).isEmpty();
  }

  @Test
  void staysOffWhenToldToAndOnAnUnknownSystem() throws Exception {
    assertThat(run("-Dbalboa.onednn=off")).isEqualTo("oneDNN is off: -Dbalboa.onednn=off is set\n");
    assertThat(run("-Dos.name=AIX")).containsOnlyOnce("WARNING").contains("not built for AIX");
    assertThat(home).isEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource({"Windows 11, amd64, windows-x86_64", "Mac OS X, x86_64, macosx-x86_64"})
  void namesTheJarThatAnotherSystemNeeds(String system, String architecture, String platform)
      throws Exception {
    assertThat(run("-Dos.name=" + system, "-Dos.arch=" + architecture))
        .containsOnlyOnce("WARNING")
        .contains("dev.balboa:balboa-onednn-" + platform + " is not a dependency");
    assertThat(home).isEmptyDirectory();
  }

  /** Not in a JVM of its own, since the JDK's linker believes {@code os.arch} and would crash. */
  @Test
  void namesArmPlatformsAsUpstreamDoes() {
    assertThat(OperatingSystem.named("Linux").platform("aarch64")).isEqualTo("linux-arm64");
    assertThat(OperatingSystem.named("Mac OS X").platform("aarch64")).isEqualTo("macosx-arm64");
  }

  @Test
  void loadsInASecondClassLoader() throws Exception {
    assertThat(OneDnn.describe()).startsWith(LOADED);
    List<URL> urls = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      urls.add(Path.of(entry).toUri().toURL());
    }
    try (var loader =
        new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      Object description =
          loader.loadClass(OneDnn.class.getName()).getMethod("describe").invoke(null);
      assertThat(description).isEqualTo(OneDnn.describe());
    }
  }
}
