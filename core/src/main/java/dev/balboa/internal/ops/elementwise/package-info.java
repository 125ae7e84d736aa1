/** Ops that compute each element from those at the same position. */
package dev.balboa.internal.ops.elementwise;
