package dev.balboa.kernels.formula;

/**
 * Where a scalar lies in a loop's operands.
 *
 * @param operand which of them holds it
 * @param offset how many bytes from that operand's address
 * @param isFixed whether that operand stays where it is from turn to turn
 */
public record Place(int operand, long offset, boolean isFixed) {}
