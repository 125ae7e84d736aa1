package dev.balboa.ffi;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** Takes pages from the Linux kernel and gives them back. */
final class LinuxPages {
  static final long HUGE_PAGE = 2 << 20;

  private static final int PROT_READ_WRITE = 0x1 | 0x2;
  private static final long MAP_PRIVATE_ANONYMOUS = 0x2 | 0x20;
  private static final long MAP_FAILED = -1;
  private static final int MADV_DONTNEED = 4;
  private static final int MADV_HUGEPAGE = 14;
  private static final int MADV_NOHUGEPAGE = 15;

  /**
   * Linking a new signature takes a fresh JVM some 10 ms, so all four functions share mmap's. On
   * 64-bit Linux each argument has a register of its own, and a function ignores the extra ones.
   */
  private static final MethodHandle CALL =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(
                  JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

  private static final MemorySegment MMAP = Downcalls.libc("mmap");
  private static final MemorySegment MUNMAP = Downcalls.libc("munmap");
  private static final MemorySegment MADVISE = Downcalls.libc("madvise");
  private static final long PAGE = (int) call(Downcalls.libc("getpagesize"), 0, 0, 0);

  private LinuxPages() {}

  /** Maps a block that starts on a huge page. Returns 0 if the kernel refuses. */
  static long map(long bytes, long inUse) {
    long length = roundUp(bytes, PAGE);
    long start = call(MMAP, 0, length + HUGE_PAGE, PROT_READ_WRITE);
    if (start == MAP_FAILED) {
      return 0;
    }
    long address = roundUp(start, HUGE_PAGE);
    if (address > start) {
      unmap(start, address - start);
    }
    unmap(address + length, start + HUGE_PAGE - address);
    // A huge page becomes resident as a whole, so none may reach past what will be touched.
    advise(address, inUse & -HUGE_PAGE, MADV_HUGEPAGE);
    Unloading.releaseLater(MUNMAP, address, bytes);
    return address;
  }

  /** Frees a block that {@link #map} gave. */
  static void free(long address, long bytes) {
    Unloading.forget(address);
    unmap(address, bytes);
  }

  private static void unmap(long address, long bytes) {
    if ((int) call(MUNMAP, address, bytes, 0) != 0) {
      throw new IllegalStateException("Cannot unmap " + bytes + " bytes of native memory.");
    }
  }

  /** Drops the contents of the pages that lie wholly inside a block. */
  static void discard(long address, long bytes) {
    long start = roundUp(address, PAGE);
    long end = (address + bytes) & -PAGE;
    if (end > start) {
      advise(start, end - start, MADV_DONTNEED);
    }
  }

  static void useHugePages(long address, long bytes, boolean isWanted) {
    advise(address, bytes, isWanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  }

  private static void advise(long address, long length, int advice) {
    // A kernel without huge pages refuses, as does one asked to drop locked pages. No harm done.
    long _ = call(MADVISE, address, length, advice);
  }

  private static long call(MemorySegment function, long address, long length, long option) {
    try {
      return (long)
          CALL.invokeExact(function, address, length, option, MAP_PRIVATE_ANONYMOUS, -1L, 0L);
    } catch (Throwable e) {
      throw Downcalls.unchecked(e);
    }
  }

  private static long roundUp(long value, long powerOfTwo) {
    return (value + powerOfTwo - 1) & -powerOfTwo;
  }
}
