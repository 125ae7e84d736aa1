/** The ops of sparse matrices. */
package dev.balboa.internal.ops.sparse;
