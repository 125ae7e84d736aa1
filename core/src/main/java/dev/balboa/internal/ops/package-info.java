/** The primitive ops by family, each with its shape, gradient and batching rules. */
package dev.balboa.internal.ops;
