/** Layer and batch normalisation. */
package dev.balboa.internal.ops.norm;
