package dev.balboa.ffi;

import dev.balboa.ffi.bindings.Dnnl;
import dev.balboa.ffi.bindings.dnnl_version_t;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds and opens oneDNN: the file that the user names, else the bundled one, else the system's.
 */
final class Loader {
  private static final String NAME = OperatingSystem.oneDnnName();

  /** The symbols are null when oneDNN is off, and the description then says why. */
  record Outcome(@Nullable SymbolLookup symbols, String description) {}

  private interface Source {
    SymbolLookup open() throws IOException;
  }

  /** A copy in Balboa's own cache, which no other library in the process has reason to open. */
  private record Bundled(Source unpacked) implements Source {
    @Override
    public SymbolLookup open() throws IOException {
      return unpacked.open();
    }
  }

  private Loader() {}

  /** Never throws: without oneDNN, Java kernels do the work. */
  static Outcome load() {
    if ("off".equalsIgnoreCase(System.getProperty("balboa.onednn"))) {
      return new Outcome(null, "oneDNN is off: -Dbalboa.onednn=off is set");
    }
    if (OperatingSystem.CURRENT == OperatingSystem.OTHER) {
      return failed("it is not built for " + System.getProperty("os.name"));
    }
    List<String> reasons = new ArrayList<>();
    for (Source source : sources()) {
      try {
        return start(withOpenMp(source.open()), source instanceof Bundled);
      } catch (IOException | RuntimeException | LinkageError e) {
        reasons.add(e.getClass() == IOException.class ? e.getMessage() : e.toString());
      }
    }
    return failed(String.join("; ", reasons.stream().distinct().toList()));
  }

  private static List<Source> sources() {
    String named = System.getProperty("balboa.onednn.path");
    if (named != null) {
      return List.of(() -> openFile(Path.of(named)));
    }
    Source cached =
        new Bundled(() -> openFile(Bundle.find("onednn").prepareIn(PrivateFolder.inUserCache())));
    // A home folder may be missing, read-only or mounted noexec.
    Source temporary =
        new Bundled(
            () -> openFile(Bundle.find("onednn").prepareIn(PrivateFolder.inTemporaryFolder())));
    // Only Linux has a safe place to look for the system's: Windows tries the working folder.
    return switch (OperatingSystem.CURRENT) {
      case LINUX -> List.of(cached, temporary, () -> SharedLibrary.open(NAME));
      case MACOS -> List.of(cached, temporary);
      case WINDOWS, OTHER -> List.of(cached);
    };
  }

  /** Windows finds only a library's own symbols, and not those of the libraries that it uses. */
  private static SymbolLookup withOpenMp(SymbolLookup library) throws IOException {
    return OperatingSystem.CURRENT == OperatingSystem.WINDOWS
        ? library.or(SharedLibrary.open("vcomp140.dll"))
        : library;
  }

  private static SymbolLookup openFile(Path file) throws IOException {
    SymbolLookup library = SharedLibrary.open(file);
    Optional<Long> entry = library.find("dnnl_version").map(MemorySegment::address);
    if (entry.isEmpty()) {
      throw new IOException(file + " is not oneDNN");
    }
    if (entry.get() != SharedLibrary.open(NAME).findOrThrow("dnnl_version").address()) {
      throw new IOException(file + " is not the " + NAME + " that this process uses");
    }
    return library;
  }

  private static Outcome start(SymbolLookup library, boolean isOurs) throws IOException {
    MemorySegment version = Dnnl.dnnl_version();
    if (dnnl_version_t.major(version) != 3) {
      throw new IOException("it is version " + dnnl_version_t.major(version) + ", not 3");
    }
    int runtime = dnnl_version_t.cpu_runtime(version);
    boolean openMp =
        runtime == Dnnl.DNNL_RUNTIME_OMP() && library.find("omp_set_num_threads").isPresent();
    if (!openMp && runtime != Dnnl.DNNL_RUNTIME_SEQ()) {
      throw new IOException("only its OpenMP and sequential builds can be kept to one thread");
    }
    if (isOurs) {
      // Its own cache would keep alive what ours has evicted. Another's library may depend on it.
      Status.check(Dnnl.dnnl_set_primitive_cache_capacity(0), "turn off its cache");
    }
    linkInBackground();
    String instructions = Dnnl.dnnl_cpu_isa2str(Dnnl.dnnl_get_effective_cpu_isa()).getString(0);
    return new Outcome(
        library,
        "oneDNN %s.%s.%s (%s)"
            .formatted(
                dnnl_version_t.major(version),
                dnnl_version_t.minor(version),
                dnnl_version_t.patch(version),
                instructions.replace("cpu_isa_", "")));
  }

  /**
   * A first convolution needs twenty functions, and linking them takes longer than running it. This
   * runs no code of oneDNN's, so the JVM may exit at any point of it.
   */
  private static void linkInBackground() {
    Thread.ofPlatform()
        .name("balboa-linker")
        .daemon()
        .inheritInheritableThreadLocals(false)
        .start(Loader::link);
  }

  private static void link() {
    try {
      for (Class<?> function : Dnnl.class.getDeclaredClasses()) {
        Class.forName(function.getName(), true, function.getClassLoader());
      }
    } catch (ClassNotFoundException | LinkageError _) {
      // Whoever calls that function will meet the same error, and can say what it was for.
    }
  }

  private static Outcome failed(String reason) {
    String description = "oneDNN is off: " + reason;
    System.getLogger("dev.balboa")
        .log(System.Logger.Level.WARNING, description + ". Java kernels will do its work.");
    return new Outcome(null, description);
  }
}
