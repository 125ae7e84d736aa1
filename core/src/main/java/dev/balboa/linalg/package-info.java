/** Linear algebra on stacks of matrices. Start at {@link dev.balboa.linalg.Linalg}. */
package dev.balboa.linalg;
