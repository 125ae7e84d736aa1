package dev.balboa.kernels;

import dev.balboa.kernels.codegen.Loop;

/**
 * Where the elements of a matrix lie.
 *
 * @param address the address of the first element
 * @param rowStride the bytes from one row to the next
 * @param columnStride the bytes from one column to the next
 */
public record Matrix(long address, long rowStride, long columnStride) {
  /** Returns the matrix that starts at an element of this one. */
  public Matrix from(long row, long column) {
    return new Matrix(address + row * rowStride + column * columnStride, rowStride, columnStride);
  }

  /** Returns the same elements with rows and columns exchanged. */
  public Matrix transposed() {
    return new Matrix(address, columnStride, rowStride);
  }

  /** Returns this matrix as an operand of two axes. */
  public Operand operand() {
    return new Operand(address, new long[] {rowStride, columnStride});
  }

  /** Returns the array in which a loop takes these operands. */
  static long[] tile(Matrix... operands) {
    long[] tile = new long[operands.length * Loop.FIELDS];
    for (int i = 0; i < operands.length; i++) {
      operands[i].describe(tile, i);
    }
    return tile;
  }

  /** Returns an operand of a loop's array. */
  static Matrix of(long[] tile, int operand) {
    int at = operand * Loop.FIELDS;
    return new Matrix(tile[at + Loop.ADDRESS], tile[at + Loop.ROW], tile[at + Loop.COLUMN]);
  }

  void describe(long[] tile, int operand) {
    tile[operand * Loop.FIELDS + Loop.ADDRESS] = address;
    tile[operand * Loop.FIELDS + Loop.ROW] = rowStride;
    tile[operand * Loop.FIELDS + Loop.COLUMN] = columnStride;
  }
}
