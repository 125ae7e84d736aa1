package app;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@link Main} from the built jars, in a new JVM each time. */
@EnabledOnOs(value = OS.LINUX, architectures = "amd64")
class PackagingIT {
  private static final Path BUILD = Path.of(System.getProperty("build.folder"));
  private static final String VECTORS = "--add-modules=jdk.incubator.vector";
  private static final String NATIVE = "--enable-native-access=ALL-UNNAMED";
  private static final String NATIVE_MODULES =
      "--enable-native-access=dev.balboa.ffi,dev.balboa.kernels";
  private static final String INCUBATOR_WARNING =
      "WARNING: Using incubator modules: jdk.incubator.vector";

  /** Where x is 0, 1, 2, 3. */
  private static final List<String> RESULTS =
      List.of(
          "conv = 72.0",
          "jit = 12288.0",
          "grad = 12.0",
          "svd = 6.0",
          "fft = 6.0",
          "csv = 6.0",
          "safetensors = 6.0",
          "graph.pb = 14.0",
          "graph.pbtxt = 14.0",
          "graph.meta = 14.0");

  @TempDir Path folder;

  @Test
  void theJarsTakeAtMost50Megabytes() throws IOException {
    long bytes =
        Stream.of(jars().split(File.pathSeparator)).map(File::new).mapToLong(File::length).sum();
    assertThat(bytes).isBetween(1L, 50_000_000L);
  }

  @Test
  void runsWithNoFlagAndSaysOnceWhichToAdd() throws Exception {
    List<String> output = java("-cp", jars(), "app.Main");
    assertThat(output).containsAll(RESULTS).noneMatch(line -> line.contains("sun.misc.Unsafe"));
    assertThat(output)
        .filteredOn(line -> line.contains("Balboa is running scalar code"))
        .singleElement()
        .asString()
        .endsWith("--add-modules jdk.incubator.vector " + NATIVE);
  }

  @Test
  void runsOnTheModulePathAndNamesThePackageToOpen() throws Exception {
    List<String> output = java(VECTORS, NATIVE_MODULES, "-p", jars(), "-m", "app/app.Main");
    assertRanFast(output, 1);
    assertThat(output).anyMatch(line -> line.contains("opens app.closed to dev.balboa;"));
  }

  @Test
  void writesAndReadsGraphsBehindAnOldProtobuf() throws Exception {
    Path old = BUILD.resolve("protobuf-java-3.21.9.jar");
    assertThat(old).isRegularFile();
    assertRanFast(java(VECTORS, NATIVE, "-cp", old + File.pathSeparator + jars(), "app.Main"), 1);
  }

  @Test
  void aClosedClassLoaderGoesWithItsThreadsAndMemory() throws Exception {
    String tests = BUILD.resolve("test-classes").toString();
    // The JDK softly holds the last record type whose hashCode it has linked, whoever loaded it.
    String clearSoftReferences = "-XX:SoftRefLRUPolicyMSPerMB=0";
    assertThat(java(VECTORS, NATIVE, clearSoftReferences, "-cp", tests, "app.Redeployment", jars()))
        .containsAll(RESULTS)
        .contains("loader collected", "threads left: []", "model freed");
  }

  @Test
  void runsFromAShadedJar() throws Exception {
    assertRanFast(java(VECTORS, "-jar", BUILD.resolve("shaded.jar").toString()), 1);
  }

  @Test
  void runsInTwoClassLoadersAtOnce() throws Exception {
    String tests = BUILD.resolve("test-classes").toString();
    assertRanFast(java(VECTORS, NATIVE, "-cp", tests, "app.TwoLoaders", jars()), 2);
  }

  private static void assertRanFast(List<String> output, int times) {
    for (String result : RESULTS) {
      assertThat(output).filteredOn(result::equals).as("%s in %s", result, output).hasSize(times);
    }
    assertThat(output).filteredOn(line -> line.matches("Vectors +\\d+ bits")).hasSize(times);
    assertThat(output).filteredOn(line -> line.matches("Native +oneDNN 3.*")).hasSize(times);
    assertThat(output).filteredOn(line -> line.matches("LAPACK +OpenBLAS 0.*")).hasSize(times);
    assertThat(output).filteredOn(line -> line.contains("WARNING")).containsOnly(INCUBATOR_WARNING);
  }

  private static String jars() throws IOException {
    String dependencies = Files.readString(BUILD.resolve("dependencies.txt"));
    return BUILD.resolve("app.jar") + File.pathSeparator + dependencies;
  }

  private List<String> java(String... arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-Dbalboa.warmup=off"); // So short a program would never reach a vector loop.
    command.addAll(List.of(arguments));
    command.add(folder.toString());
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    // An empty cache, so that each run has to find the library in its own jars.
    builder.environment().put("XDG_CACHE_HOME", folder.toString());
    Process process = builder.start();
    List<String> output = process.inputReader().readAllLines();
    assertThat(process.waitFor()).as(String.join("\n", output)).isZero();
    return output;
  }
}
