/** Layers of neural networks, as functions of tensors. Channels always come last. */
package dev.balboa.nn;
