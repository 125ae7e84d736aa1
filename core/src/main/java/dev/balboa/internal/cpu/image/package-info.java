/** Bilinear sampling and non-maximum suppression. */
package dev.balboa.internal.cpu.image;
