package dev.balboa.kernels.machine;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;

/**
 * Reads and writes by address for the generated loops, which checked mode watches a call at a time.
 * All other code goes through {@link Memory}.
 *
 * <p>The assertions make each method too long for C1 to inline, though not for C2. A loop that C1
 * has compiled then calls code that C2 compiled long ago. With a segment access inlined and
 * profiled, it would take several times as long to compile, and to run.
 */
public final class Unchecked {
  /**
   * All of memory. A loop over a constant segment stays fast whatever other kinds of segment the
   * JVM has seen, where a loop over a segment argument becomes 30 times slower.
   */
  @SuppressWarnings("restricted")
  public static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  /**
   * The bits that an address can have. Masking with it proves to C2 that an access lies within
   * {@link #ALL}, so it drops the range check, which in a short loop costs more than the work.
   */
  public static final long ADDRESS_BITS = (1L << 60) - 1;

  /** The byte order of every element. */
  public static final ByteOrder ORDER = ByteOrder.nativeOrder();

  private Unchecked() {}

  /** Reads a byte. */
  public static byte getByte(long address) {
    assert (address & ~ADDRESS_BITS) == 0 : "no such address: " + address;
    return ALL.get(JAVA_BYTE, address & ADDRESS_BITS);
  }

  /** Reads a short. */
  public static short getShort(long address) {
    assert (address & ~ADDRESS_BITS) == 0 : "no such address: " + address;
    return ALL.get(JAVA_SHORT_UNALIGNED, address & ADDRESS_BITS);
  }

  /** Reads an int. */
  public static int getInt(long address) {
    assert (address & ~ADDRESS_BITS) == 0 : "no such address: " + address;
    return ALL.get(JAVA_INT_UNALIGNED, address & ADDRESS_BITS);
  }

  /** Reads a long. */
  public static long getLong(long address) {
    assert (address & ~ADDRESS_BITS) == 0 : "no such address: " + address;
    return ALL.get(JAVA_LONG_UNALIGNED, address & ADDRESS_BITS);
  }

  /** Reads a float. */
  public static float getFloat(long address) {
    assert (address & ~ADDRESS_BITS) == 0 : "no such address: " + address;
    return ALL.get(JAVA_FLOAT_UNALIGNED, address & ADDRESS_BITS);
  }

  /** Reads a double. */
  public static double getDouble(long address) {
    assert (address & ~ADDRESS_BITS) == 0 : "no such address: " + address;
    return ALL.get(JAVA_DOUBLE_UNALIGNED, address & ADDRESS_BITS);
  }

  /** Writes a byte. */
  public static void setByte(long address, byte value) {
    assert (address & ~ADDRESS_BITS) == 0 : "no such address: " + address;
    ALL.set(JAVA_BYTE, address & ADDRESS_BITS, value);
  }

  /** Writes a short. */
  public static void setShort(long address, short value) {
    assert (address & ~ADDRESS_BITS) == 0 : "no such address: " + address;
    ALL.set(JAVA_SHORT_UNALIGNED, address & ADDRESS_BITS, value);
  }

  /** Writes an int. */
  public static void setInt(long address, int value) {
    assert (address & ~ADDRESS_BITS) == 0 : "no such address: " + address;
    ALL.set(JAVA_INT_UNALIGNED, address & ADDRESS_BITS, value);
  }

  /** Writes a long. */
  public static void setLong(long address, long value) {
    assert (address & ~ADDRESS_BITS) == 0 : "no such address: " + address;
    ALL.set(JAVA_LONG_UNALIGNED, address & ADDRESS_BITS, value);
  }

  /** Writes a float. */
  public static void setFloat(long address, float value) {
    assert (address & ~ADDRESS_BITS) == 0 : "no such address: " + address;
    ALL.set(JAVA_FLOAT_UNALIGNED, address & ADDRESS_BITS, value);
  }

  /** Writes a double. */
  public static void setDouble(long address, double value) {
    assert (address & ~ADDRESS_BITS) == 0 : "no such address: " + address;
    ALL.set(JAVA_DOUBLE_UNALIGNED, address & ADDRESS_BITS, value);
  }
}
