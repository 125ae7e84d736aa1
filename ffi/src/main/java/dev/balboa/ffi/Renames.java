package dev.balboa.ffi;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.charset.Charset;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.Optional;

/** The one kind of rename that Java lacks. */
public final class Renames {
  /** Linux calls it RENAME_EXCHANGE, and macOS RENAME_SWAP. */
  private static final int EXCHANGE = 2;

  /** The folder from which a relative path would start. Ours are absolute. */
  private static final int NO_FOLDER = -1;

  private static final Optional<MethodHandle> RENAME =
      Downcalls.find(
          Linker.nativeLinker().defaultLookup(),
          OperatingSystem.CURRENT == OperatingSystem.MACOS ? "renameatx_np" : "renameat2",
          FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT, ADDRESS, JAVA_INT));

  private Renames() {}

  /**
   * Gives two files or folders each other's names, in one step. Returns false, with nothing
   * changed, if that fails. It always does on Windows, and on most network file systems.
   */
  public static boolean exchange(Path a, Path b) {
    if (RENAME.isEmpty() || !hasNativeName(a) || !hasNativeName(b)) {
      return false;
    }
    try (Arena arena = Arena.ofConfined()) {
      MethodHandle rename = RENAME.get();
      return (int)
              rename.invokeExact(NO_FOLDER, name(a, arena), NO_FOLDER, name(b, arena), EXCHANGE)
          == 0;
    } catch (Throwable e) {
      throw Downcalls.unchecked(e);
    }
  }

  /** A path inside a zip file, or one that Java could not decode, might name some other file. */
  private static boolean hasNativeName(Path path) {
    return path.getFileSystem().equals(FileSystems.getDefault())
        && path.toAbsolutePath().toString().indexOf('\ufffd') < 0;
  }

  private static MemorySegment name(Path path, Arena arena) {
    Charset ofFileNames = Charset.forName(System.getProperty("sun.jnu.encoding"));
    return arena.allocateFrom(JAVA_BYTE, (path.toAbsolutePath() + "\0").getBytes(ofFileNames));
  }
}
