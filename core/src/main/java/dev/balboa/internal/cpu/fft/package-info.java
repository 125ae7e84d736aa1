/** Fourier transforms. */
package dev.balboa.internal.cpu.fft;
