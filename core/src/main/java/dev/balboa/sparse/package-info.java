/** Sparse matrices and their solvers. Start at {@link dev.balboa.sparse.SparseMatrix}. */
package dev.balboa.sparse;
