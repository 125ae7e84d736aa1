/** The discrete Fourier transform along the last axis, as an op, and its kernels. */
package dev.balboa.internal.ops.fft;
