/**
 * The small expression language in which the work on one element is written, once for all types.
 */
package dev.balboa.kernels.formula;
