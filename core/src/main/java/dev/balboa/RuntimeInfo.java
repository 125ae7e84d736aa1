package dev.balboa;

import dev.balboa.ffi.OneDnn;
import dev.balboa.ffi.OpenBlas;
import dev.balboa.internal.storage.MemoryLimit;
import dev.balboa.internal.storage.PoolUse;
import dev.balboa.kernels.machine.Cpu;
import dev.balboa.kernels.machine.SlowLoops;
import dev.balboa.kernels.machine.Workers;
import java.util.List;
import java.util.Locale;

/**
 * How Balboa runs in this JVM, and the memory that it held when {@link Balboa#info} was called.
 *
 * <pre>
 * jshell&gt; IO.println(info())
 * Java     25.0.3 on Linux amd64
 * Vectors  256 bits
 * Loops    still scalar: exp float32, sum of runs
 * Threads  2
 * Native   oneDNN 3.13.0 (avx2)
 * LAPACK   OpenBLAS 0.3.34 (Haswell)
 * Memory   native: 4.0 MB in use, 0.0 MB idle, limit 22529.0 MB; heap: 12.5 MB in use of 6144.0 MB
 * </pre>
 */
public final class RuntimeInfo {
  private final int threads = Workers.count();
  private final List<String> slowLoops = SlowLoops.names();
  private final PoolUse pool = PoolUse.now();
  private final long nativeLimit = MemoryLimit.bytes();
  private final long heapBytes =
      Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();

  RuntimeInfo() {}

  /** Returns the width of the kernels' vectors in bits, or 0 if they run as scalar code. */
  public int vectorBits() {
    return Cpu.VECTOR_BITS;
  }

  /**
   * Returns the names of the loops that have been in use for a while, and still run as scalar code.
   * The JVM usually compiles their vector forms within a second or two.
   */
  public List<String> slowLoops() {
    return slowLoops;
  }

  /** Returns how many threads work on one call; see {@link Balboa#threadCount}. */
  public int threadCount() {
    return threads;
  }

  /** Returns whether oneDNN runs float32 products, convolution and pooling. */
  public boolean usesOneDnn() {
    return OneDnn.isAvailable();
  }

  /** Returns oneDNN's version and instruction set, or why it is off. */
  public String oneDnn() {
    return OneDnn.describe();
  }

  /** Returns the version of the OpenBLAS that runs the factorisations, or why it is off. */
  public String lapack() {
    return OpenBlas.describe();
  }

  /**
   * Returns the native bytes that tensors hold, with unreachable ones that are not yet collected.
   * Tensors of up to 4 KB are on the Java heap, and do not count.
   */
  public long nativeBytesInUse() {
    return pool.leasedBytes();
  }

  /** Returns the native bytes that are kept for reuse, for a few seconds. */
  public long nativeBytesIdle() {
    return pool.idleBytes();
  }

  /** Returns a report of a few lines, for people to read. */
  @Override
  public String toString() {
    return """
    Java     %s on %s %s
    Vectors  %s
    Loops    %s
    Threads  %s
    Native   %s
    LAPACK   %s
    Memory   native: %s in use, %s idle, limit %s; heap: %s in use of %s\
    """
        .formatted(
            System.getProperty("java.version"),
            System.getProperty("os.name"),
            System.getProperty("os.arch"),
            Cpu.describeVectors(),
            slowLoops.isEmpty()
                ? "none waits for the compiler"
                : "still scalar: " + String.join(", ", slowLoops),
            threads,
            oneDnn(),
            lapack(),
            megabytes(nativeBytesInUse()),
            megabytes(nativeBytesIdle()),
            megabytes(nativeLimit),
            megabytes(heapBytes),
            megabytes(Runtime.getRuntime().maxMemory()));
  }

  private static String megabytes(long bytes) {
    return String.format(Locale.ROOT, "%.1f MB", bytes / 0x1p20);
  }
}
