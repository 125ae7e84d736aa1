/**
 * What iterative solvers share: trees as vectors, the check of convergence, and gradients by the
 * implicit function theorem.
 */
package dev.balboa.internal.transform.solving;
