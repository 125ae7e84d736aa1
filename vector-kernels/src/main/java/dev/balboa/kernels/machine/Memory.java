package dev.balboa.kernels.machine;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Reads and writes by address. In checked mode, {@link Bounds} sees each access first. */
public final class Memory {
  private static final Arena WHILE_LOADED = Arena.ofAuto();

  private Memory() {}

  /** Returns the address of so many zero bytes, which last as long as this class. */
  public static long permanent(long bytes) {
    long address = WHILE_LOADED.allocate(bytes + Bounds.GUARD_BYTES, 64).address();
    Bounds.open(address, bytes);
    clear(address, bytes);
    return address;
  }

  /** Reads a byte. */
  public static byte getByte(long address) {
    return Unchecked.getByte(Bounds.check(address, Byte.BYTES));
  }

  /** Reads an int. */
  public static int getInt(long address) {
    return Unchecked.getInt(Bounds.check(address, Integer.BYTES));
  }

  /** Reads a long. */
  public static long getLong(long address) {
    return Unchecked.getLong(Bounds.check(address, Long.BYTES));
  }

  /** Reads a float. */
  public static float getFloat(long address) {
    return Unchecked.getFloat(Bounds.check(address, Float.BYTES));
  }

  /** Reads a double. */
  public static double getDouble(long address) {
    return Unchecked.getDouble(Bounds.check(address, Double.BYTES));
  }

  /** Writes an int. */
  public static void setInt(long address, int value) {
    Unchecked.setInt(Bounds.check(address, Integer.BYTES), value);
  }

  /** Writes a long. */
  public static void setLong(long address, long value) {
    Unchecked.setLong(Bounds.check(address, Long.BYTES), value);
  }

  /** Writes a float. */
  public static void setFloat(long address, float value) {
    Unchecked.setFloat(Bounds.check(address, Float.BYTES), value);
  }

  /** Writes a double. */
  public static void setDouble(long address, double value) {
    Unchecked.setDouble(Bounds.check(address, Double.BYTES), value);
  }

  /** Reads an element of 1, 2, 4 or 8 bytes, zero-extended. */
  public static long getBits(long address, int size) {
    Bounds.check(address, size);
    return switch (size) {
      case 1 -> Byte.toUnsignedLong(Unchecked.getByte(address));
      case 2 -> Short.toUnsignedLong(Unchecked.getShort(address));
      case 4 -> Integer.toUnsignedLong(Unchecked.getInt(address));
      default -> Unchecked.getLong(address);
    };
  }

  /** Writes the low 1, 2, 4 or 8 bytes of a value. */
  public static void setBits(long address, int size, long bits) {
    Bounds.check(address, size);
    switch (size) {
      case 1 -> Unchecked.setByte(address, (byte) bits);
      case 2 -> Unchecked.setShort(address, (short) bits);
      case 4 -> Unchecked.setInt(address, (int) bits);
      default -> Unchecked.setLong(address, bits);
    }
  }

  /** Returns some bytes as a segment, which does not keep them alive. */
  public static MemorySegment segment(long address, long bytes) {
    return Unchecked.ALL.asSlice(Bounds.check(address, bytes), bytes);
  }

  /** Copies bytes. The ranges may overlap. */
  public static void copy(long from, long to, long bytes) {
    MemorySegment.copy(
        Unchecked.ALL, Bounds.check(from, bytes), Unchecked.ALL, Bounds.check(to, bytes), bytes);
  }

  /** Copies part of an array to an address. */
  public static void copy(byte[] from, int start, long to, int bytes) {
    MemorySegment.copy(from, start, Unchecked.ALL, JAVA_BYTE, Bounds.check(to, bytes), bytes);
  }

  /** Fills an array from an address. */
  public static void copy(long from, byte[] to) {
    MemorySegment.copy(Unchecked.ALL, JAVA_BYTE, Bounds.check(from, to.length), to, 0, to.length);
  }

  /** Copies so many longs from an address to the start of an array. */
  public static void copy(long from, long[] to, int count) {
    MemorySegment.copy(
        Unchecked.ALL,
        ValueLayout.JAVA_LONG_UNALIGNED,
        Bounds.check(from, (long) count * Long.BYTES),
        to,
        0,
        count);
  }

  /** Copies the first so many longs of an array to an address. */
  public static void copy(long[] from, long to, int count) {
    MemorySegment.copy(
        from,
        0,
        Unchecked.ALL,
        ValueLayout.JAVA_LONG_UNALIGNED,
        Bounds.check(to, (long) count * Long.BYTES),
        count);
  }

  /** Copies so many elements from an address to a place in an array of the layout's type. */
  public static void copy(long from, ValueLayout layout, Object to, int start, int count) {
    long address = Bounds.check(from, count * layout.byteSize());
    MemorySegment.copy(Unchecked.ALL, layout, address, to, start, count);
  }

  /** Copies so many elements from a place in an array of the layout's type to an address. */
  public static void copy(Object from, int start, long to, ValueLayout layout, int count) {
    long address = Bounds.check(to, count * layout.byteSize());
    MemorySegment.copy(from, start, Unchecked.ALL, layout, address, count);
  }

  /** Sets bytes to zero. */
  public static void clear(long address, long bytes) {
    segment(address, bytes).fill((byte) 0);
  }
}
