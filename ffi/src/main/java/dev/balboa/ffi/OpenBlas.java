package dev.balboa.ffi;

import dev.balboa.ffi.bindings.Blas;
import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.IntSupplier;

/**
 * The bundled OpenBLAS, loaded on first use. It always runs on the calling thread alone, since its
 * own threads would spin beside ours, and its threaded routines overflow Java's stacks.
 *
 * <p>{@code -Dbalboa.openblas=off} turns it off. The system's is never used: the thread count of
 * that one is not ours to set.
 */
public final class OpenBlas {
  private static final Loader.Outcome OUTCOME = load();

  /**
   * Each caller takes a buffer from a table, and the library ends the process when that is full.
   */
  private static final Semaphore CALLERS = new Semaphore(48);

  private static final int NO_WORKING_MEMORY = -1010;

  private OpenBlas() {}

  /**
   * Returns whether {@link Lapack} and {@link Cblas} can be used. Another library that binds to our
   * copy by name may give it threads, and then they cannot.
   */
  public static boolean isAvailable() {
    return OUTCOME.symbols() != null && Blas.openblas_get_num_threads() == 1;
  }

  /** Returns the library's version and the processor that its kernels are for, or why it is off. */
  public static String describe() {
    if (OUTCOME.symbols() == null) {
      return OUTCOME.description();
    }
    String version = Blas.openblas_get_config().getString(0).split(" ", 3)[1];
    return isAvailable()
        ? "OpenBLAS %s (%s)".formatted(version, Blas.openblas_get_corename().getString(0))
        : "OpenBLAS is off: another library has set its thread count";
  }

  /** Returns the symbols of the open library, for the bindings. */
  public static SymbolLookup symbols() {
    return Objects.requireNonNull(OUTCOME.symbols(), OUTCOME.description());
  }

  /** Makes a call, and returns its status, which is positive if the matrix was at fault. */
  static int call(IntSupplier routine) {
    CALLERS.acquireUninterruptibly();
    try {
      int status = routine.getAsInt();
      if (status == NO_WORKING_MEMORY) {
        throw new OutOfMemoryError("LAPACK could not get its working memory.");
      } else if (status < 0) {
        throw new IllegalStateException("LAPACK refused its argument " + -status + ".");
      }
      return status;
    } finally {
      CALLERS.release();
    }
  }

  private static Loader.Outcome load() {
    if ("off".equalsIgnoreCase(System.getProperty("balboa.openblas"))) {
      return new Loader.Outcome(null, "OpenBLAS is off: -Dbalboa.openblas=off is set");
    }
    try {
      return new Loader.Outcome(withoutThreads(open(Bundle.find("openblas"))), "");
    } catch (IOException | RuntimeException | LinkageError e) {
      String description =
          "OpenBLAS is off: " + (e.getClass() == IOException.class ? e.getMessage() : e);
      System.getLogger("dev.balboa")
          .log(System.Logger.Level.WARNING, description + ". Java kernels will do its work.");
      return new Loader.Outcome(null, description);
    }
  }

  private static SymbolLookup open(Bundle bundle) throws IOException {
    try {
      return SharedLibrary.open(bundle.prepareIn(PrivateFolder.inUserCache()));
    } catch (IOException | LinkageError e) {
      if (OperatingSystem.CURRENT == OperatingSystem.WINDOWS) {
        throw e;
      }
      // A home folder may be missing, read-only or mounted noexec.
      return SharedLibrary.open(bundle.prepareIn(PrivateFolder.inTemporaryFolder()));
    }
  }

  /** Loading starts a thread for each core. The bindings cannot be used until this has returned. */
  private static SymbolLookup withoutThreads(SymbolLookup library) {
    try {
      Downcalls.find(
              library, "openblas_set_num_threads", FunctionDescriptor.ofVoid(ValueLayout.JAVA_INT))
          .orElseThrow()
          .invokeExact(1);
      Optional<MethodHandle> shutDown =
          Downcalls.find(
              library, "blas_thread_shutdown_", FunctionDescriptor.of(ValueLayout.JAVA_INT));
      if (shutDown.isPresent()) {
        int _ = (int) shutDown.get().invokeExact();
      }
      return library;
    } catch (Throwable e) {
      throw Downcalls.unchecked(e);
    }
  }
}
