/** Drives the kernels, and chooses between Java and oneDNN. It knows nothing of gradients. */
package dev.balboa.internal.cpu;
