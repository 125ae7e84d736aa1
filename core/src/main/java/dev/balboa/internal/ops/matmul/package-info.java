/** The matrix product, and the convolution of vectors. */
package dev.balboa.internal.ops.matmul;
