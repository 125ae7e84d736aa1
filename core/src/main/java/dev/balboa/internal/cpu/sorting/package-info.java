/** Drivers of the kernels that sort, search and count. */
package dev.balboa.internal.cpu.sorting;
