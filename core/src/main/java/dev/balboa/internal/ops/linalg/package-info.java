/**
 * The ops of linear algebra and their kernels. An op takes float32 or float64 matrices whose batch
 * axes already agree, and carries the name of the user's call.
 */
package dev.balboa.internal.ops.linalg;
