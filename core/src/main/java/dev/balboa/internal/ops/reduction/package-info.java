/** Reductions, running totals, variances and softmax. */
package dev.balboa.internal.ops.reduction;
