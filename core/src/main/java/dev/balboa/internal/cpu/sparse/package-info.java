/** The kernels of sparse matrices. */
package dev.balboa.internal.cpu.sparse;
