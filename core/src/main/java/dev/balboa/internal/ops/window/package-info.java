/**
 * Ops that slide a window over channels-last data: convolution and pooling, and their gradients.
 */
package dev.balboa.internal.ops.window;
