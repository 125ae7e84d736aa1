package dev.balboa.ffi;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.invoke.MethodHandle;

/** Takes pages from the Linux kernel and gives them back. */
final class LinuxPages {
  static final long HUGE_PAGE = 2 << 20;

  private static final int PROT_READ_WRITE = 0x1 | 0x2;
  private static final int MAP_PRIVATE_ANONYMOUS = 0x2 | 0x20;
  private static final long MAP_FAILED = -1;
  private static final int MADV_DONTNEED = 4;
  private static final int MADV_HUGEPAGE = 14;

  private static final long PAGE = Downcalls.callLibc("getpagesize");
  private static final MethodHandle MMAP =
      Downcalls.libc(
          "mmap",
          FunctionDescriptor.of(
              JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG));
  private static final MethodHandle MUNMAP =
      Downcalls.libc("munmap", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG));
  private static final MethodHandle MADVISE =
      Downcalls.libc("madvise", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT));

  private LinuxPages() {}

  /** Maps a block that starts on a huge page. Returns 0 if the kernel refuses. */
  static long map(long bytes, long inUse) {
    long length = roundUp(bytes, PAGE);
    long start = mapAnywhere(length + HUGE_PAGE);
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
    return address;
  }

  static void unmap(long address, long bytes) {
    int status;
    try {
      status = (int) MUNMAP.invokeExact(address, bytes);
    } catch (Throwable e) {
      throw Downcalls.unchecked(e);
    }
    if (status != 0) {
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

  private static long mapAnywhere(long length) {
    try {
      return (long) MMAP.invokeExact(0L, length, PROT_READ_WRITE, MAP_PRIVATE_ANONYMOUS, -1, 0L);
    } catch (Throwable e) {
      throw Downcalls.unchecked(e);
    }
  }

  private static void advise(long address, long length, int advice) {
    try {
      // A kernel without huge pages refuses, as does one asked to drop locked pages. No harm done.
      int _ = (int) MADVISE.invokeExact(address, length, advice);
    } catch (Throwable e) {
      throw Downcalls.unchecked(e);
    }
  }

  private static long roundUp(long value, long powerOfTwo) {
    return (value + powerOfTwo - 1) & -powerOfTwo;
  }
}
