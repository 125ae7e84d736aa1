/** Ops that make, reshape, join, pad and check tensors. */
package dev.balboa.internal.ops.array;
