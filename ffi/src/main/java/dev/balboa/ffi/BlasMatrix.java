package dev.balboa.ffi;

import java.lang.foreign.MemorySegment;

/**
 * A matrix as BLAS takes it: dense one way, with lines that do not overlap.
 *
 * @param address that of its first element
 * @param elementSize 4 for floats, or 8 for doubles
 * @param rows its rows
 * @param columns its columns
 * @param leading the elements from the start of one dense line to that of the next
 * @param byColumns whether those lines are its columns
 */
public record BlasMatrix(
    long address, int elementSize, int rows, int columns, int leading, boolean byColumns) {
  /** Returns the bytes from its first element to the end of its last. */
  public long extent() {
    long lines = byColumns ? columns : rows;
    return lines == 0 ? 0 : ((lines - 1) * leading + (byColumns ? rows : columns)) * elementSize;
  }

  /** Returns the same elements with rows and columns exchanged. */
  public BlasMatrix transposed() {
    return new BlasMatrix(address, elementSize, columns, rows, leading, !byColumns);
  }

  MemorySegment start() {
    return MemorySegment.ofAddress(address);
  }

  boolean isSingle() {
    return elementSize == Float.BYTES;
  }
}
