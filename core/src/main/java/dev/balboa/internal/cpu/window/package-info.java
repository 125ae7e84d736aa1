/** Convolution and pooling of channels-last data. */
package dev.balboa.internal.cpu.window;
