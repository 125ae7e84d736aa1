package dev.balboa.kernels;

import java.util.Arrays;

/**
 * Where the elements of one array lie.
 *
 * @param address the address of the first element
 * @param strides the bytes from one element to the next along each axis; 0 repeats an element
 */
@SuppressWarnings("ArrayRecordComponent") // Made for one call, and never compared.
public record Operand(long address, long[] strides) {
  /** Returns the operand for elements that lie in row-major order without gaps. */
  public static Operand dense(long address, long[] sizes, int elementSize) {
    long[] strides = new long[sizes.length];
    long stride = elementSize;
    for (int axis = sizes.length - 1; axis >= 0; axis--) {
      strides[axis] = stride;
      stride *= sizes[axis];
    }
    return new Operand(address, strides);
  }

  /** Returns the operand that starts some steps further along an axis. */
  public Operand skip(int axis, long steps) {
    return new Operand(address + steps * strides[axis], strides);
  }

  /** Returns the operand at a position along the first axis, without that axis. */
  public Operand row(long position) {
    return new Operand(
        address + position * strides[0], Arrays.copyOfRange(strides, 1, strides.length));
  }

  /** Returns the address at a row-major position among the first few axes. */
  public long addressAt(long[] sizes, int axes, long position) {
    long at = address;
    long rest = position;
    for (int axis = axes - 1; axis >= 0; axis--) {
      at += rest % sizes[axis] * strides[axis];
      rest /= sizes[axis];
    }
    return at;
  }
}
