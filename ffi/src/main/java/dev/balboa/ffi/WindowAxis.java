package dev.balboa.ffi;

/**
 * How a window slides along one spatial axis. The input may have trailing cells that no window
 * reaches.
 *
 * @param input the number of input cells
 * @param output the number of windows
 * @param size the number of cells that a window reads
 * @param stride the distance from one window to the next
 * @param dilation the distance between a window's cells; 1 is dense
 * @param padBefore how far before the input the first window starts
 */
public record WindowAxis(
    long input, long output, long size, long stride, long dilation, long padBefore) {}
