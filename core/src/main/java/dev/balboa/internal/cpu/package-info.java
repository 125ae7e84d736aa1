/**
 * Drives the kernels, and chooses between Java and a native library. It knows nothing of gradients.
 */
package dev.balboa.internal.cpu;
