package dev.balboa.internal.storage;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How many native bytes the pool may hold. */
public final class MemoryLimit {
  private static final String PROPERTY = "balboa.memory.limit";
  private static final long UNSET = -1;

  /** Any machine that runs a JVM has room for this much. */
  private static final long SURELY_FITS = 16 << 20;

  /** For the JVM's code, classes and stacks, and for oneDNN. A sixteenth is set aside as well. */
  private static final long RESERVE = 128 << 20;

  private static volatile long chosen = UNSET;

  /** Asking loads the management classes, which a small program never needs. */
  private static final class Machine {
    /** The machine's memory, or the container's limit. */
    static final long BYTES =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
  }

  private MemoryLimit() {}

  /** Returns the limit. By default it shrinks as the heap grows. */
  public static long bytes() {
    return isChosen() ? chosen : leftOver(Machine.BYTES, Runtime.getRuntime().totalMemory());
  }

  /** Sets the limit, for the allocations from now on. */
  public static void set(long bytes) {
    chosen = bytes;
    NativePool.freeIdleBlocks();
  }

  /** Returns whether so many bytes are within the limit. */
  public static boolean allows(long bytes) {
    return (bytes <= SURELY_FITS && !isChosen()) || bytes <= bytes();
  }

  /**
   * Returns whether so many more bytes, kept only for speed, would leave half of the limit free.
   */
  public static boolean canSpare(long bytes) {
    return allows(2 * (NativePool.use().leasedBytes() + bytes));
  }

  /** Asks only about a chosen limit, which may have been lowered since a block was allocated. */
  static boolean forbids(long bytes) {
    long limit = chosen;
    return limit != UNSET && bytes > limit;
  }

  /** A heap that was given nearly all memory seldom uses it, so an eighth is always left. */
  static long leftOver(long machineBytes, long heapBytes) {
    return Math.max(machineBytes / 8, machineBytes - machineBytes / 16 - RESERVE - heapBytes);
  }

  /**
   * Reads the property here, as a class whose initialiser has refused it could not say so twice.
   */
  private static boolean isChosen() {
    String property = chosen == UNSET ? System.getProperty(PROPERTY) : null;
    if (property != null) {
      chosen = parse(property);
    }
    return chosen != UNSET;
  }

  /** Reads a size in the form of {@code -Xmx}. */
  static long parse(String text) {
    Matcher size =
        Pattern.compile("(\\d+(?:\\.\\d+)?) *(?:([kmgt])i?)?b?")
            .matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!size.matches()) {
      throw new IllegalArgumentException(
          "%s must be a size such as 512m or 4g, not \"%s\".".formatted(PROPERTY, text));
    }
    int power = size.group(2) == null ? 0 : 1 + "kmgt".indexOf(size.group(2));
    return (long) Math.scalb(Double.parseDouble(size.group(1)), 10 * power);
  }

  static OutOfMemoryError exceededBy(long bytes, long inUse) {
    return new OutOfMemoryError(
        "cannot allocate %s of native memory: %s are in use, and the limit is %s%s."
            .formatted(
                describe(bytes),
                describe(inUse),
                describe(bytes()),
                isChosen()
                    ? ", from " + PROPERTY + " or setNativeMemoryLimit"
                    : ", which is what the machine or container has beside the JVM"));
  }

  private static String describe(long bytes) {
    return String.format(Locale.ROOT, "%d bytes (%.1f MB)", bytes, bytes / 0x1p20);
  }
}
