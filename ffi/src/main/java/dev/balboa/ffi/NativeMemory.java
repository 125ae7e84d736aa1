package dev.balboa.ffi;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** Allocates blocks outside the Java heap. It does not need oneDNN. */
public final class NativeMemory {
  private static final long ALIGNMENT = 64;
  private static final boolean LINUX = OperatingSystem.CURRENT == OperatingSystem.LINUX;

  private NativeMemory() {}

  /**
   * Returns the address of a new block, 64-byte aligned and not zeroed. On Linux a block of 2 MB or
   * more starts on a huge page.
   *
   * @throws OutOfMemoryError if the system has no such block to give
   */
  public static long allocate(long bytes) {
    return allocate(bytes, bytes);
  }

  /** As {@link #allocate(long)}, for a block of which only the first so many bytes may get used. */
  public static long allocate(long bytes, long inUse) {
    if (bytes < 0) {
      throw new IllegalArgumentException("Cannot allocate a negative size: " + bytes + " bytes.");
    }
    long address = 0;
    if (bytes <= Long.MAX_VALUE / 2) { // Leaves room to round up.
      address = isMapped(bytes) ? LinuxPages.map(bytes, inUse) : Malloc.allocate(bytes);
    }
    if (address == 0) {
      throw new OutOfMemoryError(
          "cannot allocate " + inUse + " bytes of native memory: the system refuses.");
    }
    return address;
  }

  /** Frees a block, given the size that it was allocated with. */
  public static void free(long address, long bytes) {
    if (isMapped(bytes)) {
      LinuxPages.free(address, bytes);
      return;
    }
    discard(address, bytes); // malloc keeps freed pages resident.
    Malloc.free(address);
  }

  /**
   * On Linux, gives back the pages that lie wholly inside a part of a block. The part can be
   * written again.
   */
  public static void discard(long address, long bytes) {
    if (LINUX) {
      LinuxPages.discard(address, bytes);
    }
  }

  /**
   * On Linux, says whether a block of 2 MB or more should get huge pages from now on, as it does at
   * first.
   */
  public static void useHugePages(long address, long bytes, boolean isWanted) {
    if (isMapped(bytes)) {
      LinuxPages.useHugePages(address, bytes, isWanted);
    }
  }

  private static boolean isMapped(long bytes) {
    return LINUX && bytes >= LinuxPages.HUGE_PAGE;
  }

  /** Aligns by hand, since Windows has no aligned_alloc. malloc's pointer precedes the block. */
  private static final class Malloc {
    private static final MethodHandle MALLOC =
        Downcalls.libc("malloc", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));

    private static final MemorySegment FREE = Downcalls.libc("free");

    static long allocate(long bytes) {
      try {
        long start = (long) MALLOC.invokeExact(bytes + ALIGNMENT);
        if (start == 0) {
          return 0;
        }
        long address = (start + ALIGNMENT) & -ALIGNMENT;
        header(address).set(JAVA_LONG, 0, start);
        Unloading.releaseLater(FREE, start, bytes);
        return address;
      } catch (Throwable e) {
        throw Downcalls.unchecked(e);
      }
    }

    static void free(long address) {
      long start = header(address).get(JAVA_LONG, 0);
      Unloading.forget(start);
      try {
        Free.HANDLE.invokeExact(start);
      } catch (Throwable e) {
        throw Downcalls.unchecked(e);
      }
    }

    private static MemorySegment header(long address) {
      return MemorySegment.ofAddress(address - Long.BYTES).reinterpret(Long.BYTES);
    }
  }

  /** Linking takes milliseconds, and a short program never frees. */
  private static final class Free {
    static final MethodHandle HANDLE = Downcalls.libc("free", FunctionDescriptor.ofVoid(JAVA_LONG));
  }
}
